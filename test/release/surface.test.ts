// The public surface may grow and never shrink. Nothing here fails because something was added.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { App, Size, Stack } from "aws-cdk-lib";
import { EventBus } from "aws-cdk-lib/aws-events";
import { describe, expect, onTestFinished, test } from "vitest";
import { entryOf, exportsOf, flagsOf, logicalIdsOf, readJson, templateOf } from "./observe.ts";
import { run } from "./program.ts";
import { CHECKOUT, RELEASES, scratchFolder, tsv2h5 } from "./releases.ts";

const lost = (released, current) => released.filter((item) => !current.includes(item));

/** How a context key shows in the template, where that is more than its value. */
const CONTEXT_TRACES = {
  settings: (json) => json.slice(1, -1),
  maxInputGiB: (size) => String(size * 2 ** 30),
  memoryMiB: (size) => `"MemorySize":${size}`,
  shardConcurrency: (count) => `"MaxConcurrency":${count}`,
  filesInFlight: (count) => `"filesInFlight":${count}`,
  logRetentionDays: (days) => `"RetentionInDays":${days}`,
  tracing: () => '"TracingConfig":{"Mode":"Active"}',
  // The subnets imply the VPC, which a template names only if it makes a security group.
  vpcId: () => '"VpcConfig":',
};

describe.concurrent.each(RELEASES)("the surface of release $version", ({ folder }) => {
  const released = readJson(folder, "surface.json");

  test("every command keeps its flags", async () => {
    expect(lost(released.flags, await flagsOf(CHECKOUT))).toEqual([]);
  });

  test("every export and method is still there", async () => {
    expect(lost(released.exports, await exportsOf(CHECKOUT))).toEqual([]);
  });

  test("the stack keeps its logical ids", async () => {
    expect(lost(released.logicalIds, logicalIdsOf(await templateOf(CHECKOUT)))).toEqual([]);
  });

  test("every context key reaches the template, which keeps its logical ids", async () => {
    const template = await templateOf(CHECKOUT, released.context);
    expect(lost(released.logicalIdsWithContext, logicalIdsOf(template))).toEqual([]);
    // `stackName` has named the template's file. The rest stand in it, some as JSON inside a string.
    const { stackName, dashboard, ...given } = released.context;
    const text = JSON.stringify(template).replaceAll("\\", "");
    const traces = Object.entries(given).map(([key, value]) => CONTEXT_TRACES[key]?.(value) ?? value);
    if (dashboard === "false") expect(text).not.toContain("AWS::CloudWatch::Dashboard");
    expect(lost(traces, text)).toEqual([]);
  });
});

test("programs written against each release still type-check", async () => {
  // A copy of the package inside the checkout, so that its declarations find their dependencies.
  mkdirSync(join(CHECKOUT, ".cache"), { recursive: true });
  const cwd = mkdtempSync(join(CHECKOUT, ".cache/consumer-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const installed = join(cwd, "node_modules/tsv2h5");
  const tsc = (...args) => run(process.execPath, [join(CHECKOUT, "node_modules/typescript/bin/tsc"), ...args], { cwd });
  await tsc(
    "--project",
    join(CHECKOUT, "scripts/tsconfig.types.json"),
    "--outDir",
    join(installed, "dist/types"),
    "--noCheck",
  );
  copyFileSync(join(CHECKOUT, "package.json"), join(installed, "package.json"));

  const files = readdirSync(join(CHECKOUT, "test/release/consumers"));
  for (const file of files) copyFileSync(join(CHECKOUT, "test/release/consumers", file), join(cwd, file));
  const compilerOptions = { strict: true, module: "nodenext", target: "es2023", types: ["node"], skipLibCheck: true };
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ type: "module" }));
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
  expect((await tsc("--noEmit")).stdout).toBe("");
  expect(
    lost(
      RELEASES.map(({ version }) => `${version}.ts`),
      files,
    ),
  ).toEqual([]);
});

describe("the values of flags and settings", () => {
  const cwd = scratchFolder();
  const TYPES = "text bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split(" ");
  const input = join(cwd, "ones.tsv");
  writeFileSync(input, `${TYPES.join("\t")}\n${TYPES.map((type) => (type === "bool" ? "true" : "1")).join("\t")}\n`);
  writeFileSync(join(cwd, "plain.tsv"), "a\tb\tc\nx\t1\t2\n");

  test.each([
    [
      "-d tab --header --quotes auto --escapes none --decimal . --encoding utf-8 --bad-rows stop --strings vlen",
      {
        delimiter: "tab",
        header: true,
        quotes: "auto",
        escapes: "none",
        decimal: ".",
        encoding: "utf-8",
        badRows: "stop",
        strings: "vlen",
      },
    ],
    [
      "--no-header --columns p,q,r --quotes none --escapes backslash --decimal , --skip-lines 1 --comment # --bad-rows skip",
      {
        header: false,
        columns: ["p", "q", "r"],
        quotes: "none",
        escapes: "backslash",
        decimal: ",",
        skipLines: 1,
        comment: "#",
        badRows: "skip",
      },
    ],
    [
      "--quotes csv --null x --null y --type b=int8 --type c=float32 --all-text --bad-rows pad --strings fixed -j 1 -q -f",
      {
        quotes: "csv",
        nulls: ["x", "y"],
        types: { b: "int8", c: "float32" },
        allText: true,
        badRows: "pad",
        strings: "fixed",
      },
    ],
    [
      "--select a,2- --strings packed --compress gzip:9 --matrix x=2:int8 --matrix y=3 --shard-size 64M",
      { select: ["a", "2-"], strings: "packed", compress: "gzip:9", matrix: ["x=2:int8", "y=3"], shardSize: 2 ** 26 },
    ],
    [
      "--anndata --extension hf5 --compress none --shard-size 4KiB",
      { anndata: true, extension: "hf5", compress: "none", shardSize: 4096 },
    ],
    [
      "--header-lines 1 --quote-char ' --escapes quotes --skip-initial-space --concatenated --skip-footer 0 --limit 1",
      {
        headerLines: 1,
        quoteChar: "'",
        escapes: "quotes",
        skipInitialSpace: true,
        concatenated: true,
        skipFooter: 0,
        limit: 1,
      },
    ],
    [
      "--no-skip-initial-space --no-concatenated --date-order mdy --compact --records",
      { skipInitialSpace: false, concatenated: false, dateOrder: "mdy", compact: true, records: true },
    ],
    ["--anndata --sparse --transpose", { anndata: true, sparse: true, transpose: true }],
  ])("convert %s", async (flags, settings) => {
    const { stdout } = await tsv2h5(["convert", "plain.tsv", "--force", "--json", ...flags.split(" ")], { cwd });
    expect(JSON.parse(stdout).settings).toMatchObject(settings);
  });

  test.each(
    Object.entries({
      delimiter: ["tab", "\\t", "\t", "comma", "semicolon", "pipe", "space", ":", "whitespace", "::", "\\x01"],
      encoding: ["utf-8", "windows-1252", "latin1", "shift_jis"],
      compress: ["none", "gzip", ...[1, 2, 3, 4, 5, 6, 7, 8, 9].map((level) => `gzip:${level}`)],
      extension: ["h5", ".hdf5"],
      types: [Object.fromEntries(TYPES.map((type) => [type, type]))],
      select: [["text"], ["2"], ["3-7"], ["3-"], ["-7"]],
      matrix: TYPES.slice(2).map((type) => [`x=3-4:${type}`]),
    }),
  )("the setting %s takes every value that it took", async (setting, values) => {
    const { convert } = await entryOf(CHECKOUT, "index");
    for (const value of values) {
      const report = await convert(input, { [setting]: value, output: join(cwd, "ones.h5"), force: true });
      expect(report).toMatchObject({ status: "succeeded", settings: { [setting]: value } });
    }
  });

  test("--skip-existing leaves an output that is up to date, and a folder of outputs can be verified", async () => {
    const args = ["convert", "plain.tsv", "-o", "batch/", "--skip-existing"];
    await tsv2h5(args, { cwd });
    const written = () => statSync(join(cwd, "batch/plain.h5")).mtimeMs;
    const before = written();
    await tsv2h5(args, { cwd });
    expect(written()).toBe(before);
    await tsv2h5(["verify", "plain.tsv", "batch/", "--extension", "h5", "-j", "1"], { cwd });
  });

  test("Ctrl-C gives exit status 130", async () => {
    const child = spawn(process.execPath, [join(CHECKOUT, "dist/cli.js"), "convert", "-", "-o", "piped.h5"], { cwd });
    onTestFinished(() => void child.kill());
    // A pipe holds far less than this, so the job has begun by the time that it is all written.
    await new Promise((resolve) => child.stdin.write("a\t1\n".repeat(2 ** 20), resolve));
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([130, null]);
  });

  test("a job that fails while it is publishing gives exit status 3", async () => {
    const noRejects = `import fs from "node:fs";
      const { renameSync } = fs;
      fs.renameSync = (from, to) => renameSync(String(to).endsWith(".rejects.tsv") ? "missing" : from, to);`;
    writeFileSync(join(cwd, "no-rejects.mjs"), noRejects);
    writeFileSync(join(cwd, "ragged.tsv"), "a\tb\n1\t2\n3\n4\t5\n");
    const env = { NODE_OPTIONS: "--import ./no-rejects.mjs" };
    await tsv2h5(["convert", "ragged.tsv", "--bad-rows", "skip"], { cwd, env, status: 3 });
  });

  test("a failure is a ConversionError with a kind and a line, and exit statuses keep their meaning", async () => {
    const { convert, ConversionError } = await entryOf(CHECKOUT, "index");
    const error = await convert(join(cwd, "plain.tsv"), { header: true, types: { a: "int8" }, force: true }).catch(
      (error) => error,
    );
    expect(error).toBeInstanceOf(ConversionError);
    expect(error).toMatchObject({ name: "ConversionError", kind: "input", line: 2 });
    const { stdout } = await tsv2h5(["convert", "plain.tsv", "-f", "--json", "--header", "--type", "a=int8"], {
      cwd,
      status: 1,
    });
    expect(JSON.parse(stdout)).toMatchObject({
      status: "failed",
      error: { kind: "input", line: 2, message: error.message },
    });
    await tsv2h5(["convert", "plain.tsv", "--no-such-flag"], { cwd, status: 2 });
  });
});

describe("the construct", () => {
  const outdir = scratchFolder();

  test("keeps its properties, and the names of its events and metrics", async () => {
    const { Tsv2h5Pipeline } = await entryOf(CHECKOUT, "cdk");
    const stack = new Stack(new App({ outdir }), "Mine");
    const eventBus = EventBus.fromEventBusName(stack, "Bus", "given-bus");
    const pipeline = new Tsv2h5Pipeline(stack, "Tables", { eventBus, memory: Size.gibibytes(1) });
    expect(pipeline).toMatchObject({ inputPrefix: "input/", outputPrefix: "output/" });
    const { inputBucket, outputBucket, stateMachine, deadLetterQueue, alarms, dashboard } = pipeline;
    for (const resource of [inputBucket, outputBucket, stateMachine, deadLetterQueue, alarms[0], dashboard]) {
      expect(Stack.of(resource)).toBe(stack);
    }
    const metrics = {
      Succeeded: "Succeeded",
      Failed: "Failures",
      Rows: "Rows",
      InputBytes: "InputBytes",
      Seconds: "Seconds",
      QueueDepth: "QueueDepth",
      QueueAge: "QueueAge",
    };
    for (const [method, metricName] of Object.entries(metrics)) {
      expect(pipeline[`metric${method}`]()).toMatchObject({
        namespace: "tsv2h5",
        metricName,
        dimensions: { Deployment: expect.any(String) },
      });
    }
    for (const outcome of ["Succeeded", "Failed"]) {
      const rule = pipeline[`on${outcome}`](outcome).node.defaultChild;
      expect(stack.resolve(rule.eventBusName)).toBe("given-bus");
      expect(stack.resolve(rule.eventPattern)).toMatchObject({
        source: ["tsv2h5"],
        "detail-type": [`Conversion ${outcome}`],
      });
    }
  });
});
