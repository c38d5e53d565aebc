// `DAMAGE_RUNS=5000 npx vitest run damage` tries more seeds, and `DAMAGE_SEED` says which is the first.
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { openTable } from "../../../library/reader/table.ts";
import { LAYOUTS, SAMPLE_TSV } from "../../support/layouts.ts";
import { workshop } from "../../support/outputs.ts";

const { convert } = workshop();
const [FIRST, RUNS] = [Number(process.env.DAMAGE_SEED ?? 0), Number(process.env.DAMAGE_RUNS ?? 300)];
/** A seed takes milliseconds. Only one that never ends meets this. */
const HANG_MILLISECONDS = 60_000;
const MAX_BYTES = 400e6;

const table = (rows: number, cells: (row: number) => unknown[]) =>
  Array.from({ length: rows + 1 }, (_, row) => cells(row).map((cell, at) => (row === 0 ? `c${at}` : cell)))
    .map((line) => `${line.join("\t")}\n`)
    .join("");
const TYPED = table(300, (row) => [
  ...[`id-${row}`, ["red", "green", "blue"][row % 3], row % 7 ? row : "", row % 5 ? row % 2 === 0 : "NA"],
  ...[`2024-01-${10 + (row % 20)}`, `2024-01-05T10:00:${10 + (row % 50)}.5Z`, row / 4],
]);
const COUNTS = table(200, (row) => [`cell-${row}`, ...[2, 3, 5, 7, 11].map((step) => (row % step ? 0 : row))]);
const wide = (columns: number) => table(3, (row) => Array.from({ length: columns }, (_, at) => (at % 9 ? row : "x")));

const CASES = [
  ...LAYOUTS.map((flags) => [SAMPLE_TSV, flags]),
  ["n\tword\n1\tone\n", "--header"],
  [table(50, (row) => [row]), "--header"],
  [table(70_000, (row) => [row % 10]), "--header --type 1=text"],
  [wide(300), "--header"],
  [TYPED, "--compact"],
  [TYPED, "--type 2=category --type 3=nullable-int16 --type 4=nullable-bool --type 5=date --type 7=float16"],
  [TYPED, "--records --type 5=date"],
  [TYPED, "--records --compress gzip"],
  [COUNTS, "--matrix x=2- --sparse"],
  [COUNTS, "--matrix x=2- --sparse --anndata --transpose --compress gzip"],
];

test(`${RUNS} damaged outputs each read or give a ConversionError, and leave no descriptor open`, {
  timeout: 120_000 + 1000 * RUNS,
}, async () => {
  const outputs: string[] = [];
  for (const [tsv, flags] of CASES) outputs.push(await convert(tsv, ...flags.split(" ")));
  const runner = ["--import", "tsx", "test/library/reader/damage-runner.ts", String(FIRST), String(RUNS), ...outputs];
  const child = spawn(process.execPath, ["--max-old-space-size=200", ...runner], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const watchdog = setTimeout(() => child.kill("SIGKILL"), HANG_MILLISECONDS);
  const results = [];
  for await (const line of createInterface(child.stdout)) {
    watchdog.refresh();
    results.push(JSON.parse(line));
  }
  clearTimeout(watchdog);
  expect(results.length, `seed ${FIRST + results.length} hung or ended the process`).toBe(RUNS);
  const isWrong = ({ outcomes, leaked }) => leaked > 0 || outcomes.some((each) => !["read", "refused"].includes(each));
  expect(results.filter(isWrong)).toEqual([]);
  expect(results.find(({ peakBytes }) => peakBytes > MAX_BYTES)).toBeUndefined();
  const refused = results.filter(({ outcomes }) => outcomes.includes("refused")).length;
  if (process.env.DAMAGE_RUNS)
    console.log(`${refused} of ${RUNS} refused, in at most ${results.at(-1).peakBytes} bytes`);
  // Some damage must be found, and some must be harmless, or the seeds would show little.
  else expect(Math.min(refused, RUNS - refused)).toBeGreaterThan(RUNS / 10);
});

test("zeros in the attributes' heap, on which HDF5 itself would never return, are refused with no descriptor left", async () => {
  const output = await convert("n\tword\n1\tone\n");
  const bytes = await readFile(output);
  const objects = bytes.indexOf("GCOL") + 16;
  await writeFile(output, bytes.fill(0, objects, objects + 32));
  const before = readdirSync("/dev/fd").length;
  await expect(openTable(output)).rejects.toMatchObject({
    kind: "input",
    message: expect.stringMatching(/is damaged: the heap at byte \d+, which holds the attribute .* is broken$/),
  });
  expect(readdirSync("/dev/fd").length).toBe(before);
});
