// Quick by default. `FUZZ_SECONDS=600 FUZZ_SEED=7 npx vitest run fuzz` runs for longer.
import { expect, test } from "vitest";
import { Random } from "../../../bench/shapes/random.ts";
import { asLatin1 } from "../../../core/input/rows/syntax.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { compare } from "./oracle.ts";

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
const seed = Number(process.env.FUZZ_SEED ?? 1);
const QUICK_CASES = 3000;

const NUMBERS =
  "0 1 -7 +3 007 1.5 .5 5. 1e5 1E-400 1e999 -0 1,5 1,234 1.234 1.234,5 9007199254740993 9223372036854775807 -9223372036854775809 0.1234567890123456789 -Inf nan NA \\N TRUE false".split(
    " ",
  );
const WORDS = ["", "id", "name", "a", "two words", "She went home.", "\xc3\xa9", "\xf0\x9f\x99\x82", "y".repeat(65)];
const TROUBLE = [
  '"',
  '"',
  '""',
  "\t",
  ",",
  ";",
  "|",
  "\n",
  "\n",
  "\r",
  "\r\n",
  "\\",
  "\\t",
  " ",
  "#",
  "\0",
  "-",
  ".",
  "e",
  "9",
  "\xff",
  "\xef\xbb\xbf",
  "\n\xef\xbb\xbf",
  '\\"',
  ' "',
  "'",
  ":",
  "\xc2\xa7",
];
const USUAL_DELIMITERS = ["\t", "\t", ",", ",", ";", "|"];
const RARE_DELIMITERS = ["\x01", "::", "||", ":-:;", " +++$+++ ", "§", "，", " ", "whitespace", "whitespace"];

function someSettings(random: Random, delimiter: string, quoteChar: string): Settings {
  const options: Settings[] = [
    { delimiter },
    { delimiter },
    { header: random.oneIn(2) },
    { quotes: random.oneIn(2) ? "csv" : "none" },
    random.oneIn(2) ? { escapes: random.pick(["backslash", "backslash", "quotes", "none"]) } : { comment: "#" },
    { badRows: random.oneIn(3) ? "pad" : "skip" },
    { badRows: "skip" },
    random.pick([{}, { skipInitialSpace: random.oneIn(2) }, { concatenated: random.oneIn(2) }]),
    { decimal: random.oneIn(2) ? "," : "." },
    { nulls: [random.pick([".", "-7", "two words"])] },
    { strings: random.oneIn(2) ? "packed" : "fixed" },
    { types: { 1: random.pick(["int8", "uint16", "int64", "uint64", "float32", "float64", "bool", "text"]) } },
  ];
  // These dialects are never guessed.
  const needed = { ...(quoteChar === "'" && { quoteChar }), ...(/^[ w§，]/.test(delimiter) && { delimiter }) };
  return Object.assign(needed, ...options.filter(() => random.oneIn(3)));
}

/** A table, with some bytes then put in or taken out. */
function someText(random: Random, name: string, quote: string): string {
  const padding = random.oneIn(8) ? " " : "";
  const between = () => (name === "whitespace" ? random.pick([" ", "   ", "\t", " \t"]) : asLatin1(name) + padding);
  const delimiter = between();
  const innerQuote = (random.oneIn(5) ? "\\" : quote) + quote;
  const newline = random.pick(["\n", "\n", "\n", "\r\n", "\r"]);
  const quoting = random.below(4);
  const pools = Array.from({ length: 1 + random.below(4) }, () =>
    random.oneIn(2) ? WORDS : [random.pick(NUMBERS), random.pick(NUMBERS), String(random.bits())],
  );
  const cell = (pool: string[]) => {
    const text = random.pick(pool);
    if (random.below(6) >= quoting) return text;
    const inner = random.pick(["", "", newline, delimiter, innerQuote, `${newline}1${delimiter}2${newline}`]);
    return quote + text + inner + quote;
  };
  // Sometimes long enough that the sniffer's sample ends before the trouble starts.
  const rows = random.oneIn(10) ? 100 + random.below(30) : random.below(10);
  const ending = (random.oneIn(8) ? delimiter : "") + newline;
  const opening = () => (name === "whitespace" && random.oneIn(2) ? between() : "");
  const header = pools.map((_, at) => ["id", "name", "value", "label"][at]).join(delimiter) + ending;
  const lines = Array.from({ length: rows }, () => opening() + pools.map(cell).join(between()) + ending);
  if (random.oneIn(4)) {
    // As where two files were joined.
    lines.splice(rows - random.below(Math.min(rows + 1, 10)), 0, random.pick(["", "\xef\xbb\xbf"]) + header);
    lines.unshift(header);
  }
  let text = lines.join("");
  for (let changes = (random.below(4) ** 2) >> 1; changes > 0; changes--) {
    const at = text.length - random.below(Math.min(text.length + 1, 200));
    text = text.slice(0, at) + (random.oneIn(4) ? "" : random.pick(TROUBLE)) + text.slice(at + random.below(2));
  }
  return text;
}

test("the sniffer and the kernel never crash, hang or disagree with csv-parse", {
  timeout: (seconds + 300) * 1000,
}, async () => {
  const random = new Random(seed);
  const deadline = Date.now() + seconds * 1000;
  const seen = { cases: 0, converted: 0, refused: 0, redone: 0 };
  for (; seen.cases < QUICK_CASES || Date.now() < deadline; seen.cases++) {
    const delimiter = random.pick(random.oneIn(3) ? RARE_DELIMITERS : USUAL_DELIMITERS);
    const quote = random.oneIn(10) ? "'" : '"';
    const settings = someSettings(random, delimiter, quote);
    // csv-parse takes a comment mark after an empty quoted cell for a comment, although it does not start its line.
    const text = someText(random, delimiter, quote).replaceAll(`${quote}#`, `${quote}+`);
    const size = () => 1 + (text.length >> 6) + random.below(random.oneIn(2) ? 8 : 200);
    const cutting = {
      shardSize: size(),
      blockBytes: size(),
      streamed: random.oneIn(5),
      placeTasks: 1 + random.below(3),
    };
    const { refused, rounds } = await compare(Buffer.from(text, "latin1"), settings, cutting);
    seen[refused ? "refused" : "converted"]++;
    if (rounds > 1) seen.redone++;
  }
  if (seconds > 0) console.log(seen);
  expect(seen.converted).toBeGreaterThan(seen.cases / 3);
  expect(seen.refused).toBeGreaterThan(seen.cases / 10);
  expect(seen.redone).toBeGreaterThan(seen.cases / 200);
});
