// The settings as flags.
import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { parseSettings } from "../core/job/check-settings.ts";
import { describeError } from "../core/job/errors.ts";
import { MAX_WORKERS } from "../core/job/limits.ts";
import { type Flag, SETTINGS, type Settings } from "../core/job/settings.ts";

const UNITS = "KMGT";
/** The help's headings, by the first setting under each. */
const HEADINGS: Readonly<Record<string, string>> = { delimiter: "Reading the input:", select: "Shaping the output:" };

function readBytes(text: string): number {
  const [, digits, unit] = /^(\d+)(?:([KMGT])i?B?)?$/i.exec(text) ?? [];
  if (digits === undefined) throw new InvalidArgumentError("It must be a number of bytes, such as 4096 or 64M.");
  return Number(digits) * 1024 ** (unit === undefined ? 0 : UNITS.indexOf(unit.toUpperCase()) + 1);
}

export function readInteger(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

function readJobs(text: string): number {
  const jobs = readInteger(text);
  if (jobs < 1 || jobs > MAX_WORKERS) throw new InvalidArgumentError(`It must be from 1 to ${MAX_WORKERS}.`);
  return jobs;
}

export const jobsOption = (): Option =>
  new Option("-j, --jobs <n>", "worker threads (default: one for each core, as memory allows)").argParser(readJobs);

export const gather = (text: string, previous: readonly string[] = []): string[] => [...previous, text];

function readPair(text: string, previous: object = {}): object {
  const at = text.lastIndexOf("=");
  if (at < 1) throw new InvalidArgumentError("It must look like NAME=TYPE, such as age=int32.");
  return { ...previous, [text.slice(0, at)]: text.slice(at + 1) };
}

function readJsonFile(path: string): unknown {
  try {
    // TextDecoder drops the byte-order mark that Windows editors write.
    return JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    const reason = error instanceof SyntaxError ? "It is not JSON" : "It cannot be read";
    throw new InvalidArgumentError(`${reason}: ${describeError(error)}`);
  }
}

function optionFor({ flag, help, reads }: Flag): Option {
  const option = new Option(flag, help);
  switch (reads) {
    case "list":
      return option.argParser((text, previous: string[] = []) => [...previous, ...text.split(",")]);
    case "repeated":
      return option.argParser(gather);
    case "pairs":
      return option.argParser(readPair);
    case "integer":
      return option.argParser(readInteger);
    case "bytes":
      return option.argParser(readBytes);
    case "json file":
      return option.argParser(readJsonFile);
    case undefined:
      return option;
  }
}

/** Gives `command` a flag for each setting, and returns the function that gathers them once it has parsed. */
export function addSettingFlags(command: Command, flags: Readonly<Record<string, Flag>> = SETTINGS): () => Settings {
  const options = new Map<string, Option>();
  for (const [name, flag] of Object.entries(flags)) {
    const option = optionFor(flag);
    options.set(name, option);
    const heading = HEADINGS[name];
    if (heading && flags === SETTINGS) command.optionsGroup(heading);
    command.addOption(option);
    if (flag.negation) command.option(...flag.negation);
  }
  return () =>
    parseSettings(
      Object.fromEntries([...options].map(([name, option]) => [name, command.getOptionValue(option.attributeName())])),
      (name) => options.get(name)?.long ?? name,
    );
}

/** Gives a command that reads outputs its argument, and the flags that say which columns the table has. */
export function addOutputsArgument(command: Command): () => Settings {
  const { select, partitions, sourceColumn } = SETTINGS;
  const help = "make a column of every folder such as day=1 (default: of those below a folder that is given)";
  command.argument("<outputs...>", "files that tsv2h5 wrote, or folders of them, as one table: paths or s3:// URLs");
  return addSettingFlags(command, { select, partitions: { ...partitions, help }, sourceColumn });
}
