import { type Command, InvalidArgumentError, Option } from "commander";
import { CASES } from "./cases.ts";
import { parseSize } from "./generate.ts";

export function someOf(flag: string, known: readonly string[]): Option {
  return new Option(`${flag} <a,b>`, `some of ${known.join(", ")}; or none`).default(known, "all").argParser((text) => {
    const chosen = text === "none" ? [] : text.split(",");
    if (chosen.every((name) => known.includes(name))) return chosen;
    throw new InvalidArgumentError(`Choose from ${known.join(", ")}.`);
  });
}

export function count(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

/** Adds the options that choose the inputs and the rounds. */
export function withSharedOptions(command: Command): Command {
  return command
    .addOption(someOf("--shapes", CASES))
    .option("--size <bytes>", "of each input, such as 50M", parseSize, 1e9)
    .option("--runs <n>", "rounds of paired runs", count, 5)
    .option("--file <path>", "a TSV to repeat to size, as the shape file");
}
