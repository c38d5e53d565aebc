import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generate } from "../../bench/generate.ts";
import { BIN, runCli, workshop } from "../support/outputs.ts";
import { runProgram } from "../support/program.ts";

const shop = workshop();

test("the commands work where a scheduler limits their addresses", async () => {
  const [input, output] = [shop.path("in.tsv"), shop.path("out.h5")];
  const limited = (...args) => runProgram("prlimit", ["--as=4000000000", process.execPath, BIN, ...args]);
  const text = `id\tkind\n${Array.from({ length: 1_500_000 }, (_, row) => `${row}\tkind ${row % 7}\n`).join("")}`;
  writeFileSync(input, text);
  expect(await limited("convert", input, "-o", output, "--compact", "-q")).toMatchObject({ status: 0, stderr: "" });
  expect(await limited("verify", input, output)).toMatchObject({ status: 0, stderr: "" });
  expect((await limited("export", output, "--limit", "1")).stdout).toBe("id\tkind\n0\tkind 0\n");
  expect((await limited("convert", "--no-such-flag")).status).toBe(2);
});

test("verify has addresses enough for both a cell of 100 MB and the HDF5 library", async () => {
  const [input, output] = [shop.path("in.tsv"), shop.path("out.h5")];
  writeFileSync(input, `id\ttext\n1\t${"x".repeat(100e6)}\n2\ty\n`);
  expect((await runCli("convert", input, "-o", output, "--header", "-q")).status).toBe(0);
  const verified = await runProgram("prlimit", ["--as=4000000000", process.execPath, BIN, "verify", input, output]);
  expect(verified).toMatchObject({ status: 0, stdout: expect.stringContaining("the HDF5 library agrees") });
});

/** Converts with 512 MB of data, on what seems a machine of 32 cores. */
function onManyCores(input: string, ...flags: string[]) {
  const preload = shop.path("cores.cjs");
  writeFileSync(preload, 'require("node:os").availableParallelism = () => 32;');
  const command = [process.execPath, "--require", preload, BIN, "convert", input, "-o", shop.path("out.h5"), ...flags];
  return runProgram("prlimit", ["--data=512000000", ...command]);
}

test.each([
  ["journeys", "--compact"],
  ["wide", "--matrix=x=2-"],
] as const)("the threads for %s are as many as fit in memory", async (shape, flag) => {
  const input = shop.path("in.tsv");
  await generate(shape, input, { bytes: 100e6 });
  expect(await onManyCores(input, flag)).toMatchObject({ status: 0 });
});

test("a conversion that is refused memory names -j", async () => {
  const input = shop.path("in.tsv");
  writeFileSync(input, `a\tb\n1\t${"x".repeat(250e6)}\n`);
  const { status, stderr } = await onManyCores(input, "--header");
  expect([status, stderr]).toEqual([
    1,
    expect.stringContaining("not enough memory; allow more or, on the command line, give a lower -j"),
  ]);
});
