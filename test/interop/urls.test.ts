// The commands that take paths, given s3:// URLs.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, watch } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import type { Store } from "../../core/store/index.ts";
import { s3Store } from "../../core/store/s3.ts";
import { zipOf } from "../support/archives.ts";
import { type Minio, startMinio } from "../support/minio.ts";
import { BIN } from "../support/outputs.ts";
import { runProgram } from "../support/program.ts";

const PARTS = "part\tcount\nbolt\t4\nnut\t9\n";
const temporary = mkdtempSync(join(tmpdir(), "tsv2h5-urls-"));

let minio: Minio;
let bucket: Store;

beforeAll(async () => {
  minio = await startMinio();
  await minio.createBuckets("tables");
  bucket = s3Store(minio.client, "tables");
});

afterEach(() => expect(readdirSync(temporary)).toEqual([]));

afterAll(async () => {
  rmSync(temporary, { recursive: true });
  await minio?.stop();
});

const env = () => ({ ...minio.env, TMPDIR: temporary });
const tsv2h5 = (...args: string[]) => runProgram(process.execPath, [BIN, ...args], { env: env() });

test("convert writes beside an object, replaces only with -f, and the readers take both URLs", async () => {
  const [source, output] = ["s3://tables/año 1+2 100%/a.tsv.gz", "s3://tables/año 1+2 100%/a.h5"];
  await bucket.put("año 1+2 100%/a.tsv.gz", gzipSync(PARTS));
  expect(JSON.parse((await tsv2h5("convert", source, "--json")).stdout)).toMatchObject({
    rows: 2,
    output: { location: output },
  });
  expect(await tsv2h5("convert", source)).toMatchObject({ status: 1, stderr: expect.stringContaining("give -f") });
  expect(await tsv2h5("convert", source, "-f")).toMatchObject({ status: 0 });
  expect(await tsv2h5("export", output)).toMatchObject({ status: 0, stdout: PARTS });
  expect(await tsv2h5("verify", "-j", "2", source, output)).toMatchObject({ status: 0 });
});

test("a prefix, a glob and an archive stand for their tables, and --skip-existing knows the objects it made", async () => {
  // More parts than the client has connections, each too long to be fetched with one read.
  const padding = (part: number) => `${randomBytes(150_000).toString("hex")}\t${part}\n`;
  for (let part = 0; part < 55; part++) await bucket.put(`parts/p-${part}.gz`, gzipSync(`x\tid\n${padding(part)}`));
  await bucket.put("parts/_SUCCESS", Buffer.alloc(0));
  expect(await tsv2h5("convert", "s3://tables/parts/", "--merge", "--header", "--select", "id")).toMatchObject({
    status: 0,
  });
  expect((await tsv2h5("export", "s3://tables/parts.h5")).stdout).toBe(`id\n${[...Array(55).keys()].join("\n")}\n`);

  await bucket.put("tree/a/x.tsv", Buffer.from(PARTS));
  await bucket.put("tree/z.zip", zipOf({ "b.tsv": PARTS, "../c.tsv": PARTS }));
  const resume = async (input: string) => {
    const { stdout } = await tsv2h5("convert", input, "-o", "s3://tables/out/", "--skip-existing");
    return stdout.match(/^\w+ \S+h5/gm)?.map((line) => line.replace("s3://tables/out/", ""));
  };
  expect(await resume("s3://tables/tree/*.zip")).toEqual(["wrote z/c.h5", "wrote z/b.h5"]);
  await bucket.put("tree/z.zip", zipOf({ "b.tsv": `${PARTS}pin\t1\n`, "../c.tsv": PARTS }));
  expect(await resume("s3://tables/tree")).toEqual(["wrote a/x.h5", "skipped z/c.h5", "wrote z/b.h5"]);
  expect(await tsv2h5("verify", "s3://tables/tree/", "s3://tables/out/")).toMatchObject({ status: 0 });
});

test("a bad object names its line, and a missing one says so; neither gives an output", async () => {
  await bucket.put("bad.tsv", Buffer.from(`${PARTS}washer\n`));
  for (const [name, message] of [
    ["bad", "line 4"],
    ["missing", "no such object"],
  ]) {
    expect(await tsv2h5("convert", `s3://tables/${name}.tsv`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
    expect(await bucket.head(`${name}.h5`)).toBeUndefined();
  }
});

test("threads read an object's ranges, and Ctrl-C leaves no copy of the output that is being read back", async () => {
  const text = Array.from({ length: 1_000_000 }, (_, row) => `${row}\tsentence ${row} of a long table\n`).join("");
  await bucket.put("large.tsv", Buffer.from(`id\ttext\n${text}`));
  expect(await tsv2h5("convert", "s3://tables/large.tsv", "-j", "2")).toMatchObject({ status: 0 });
  expect((await tsv2h5("export", "s3://tables/large.h5")).stdout === `id\ttext\n${text}`).toBe(true);

  // Nothing reads its output, so it cannot end by itself.
  const start = () =>
    spawn(process.execPath, [BIN, "export", "s3://tables/large.h5"], { env: { ...process.env, ...env() } });
  const watcher = watch(temporary);
  const copying = start();
  await once(watcher, "change");
  watcher.close();
  copying.kill("SIGINT");
  expect([130, "SIGINT"]).toContain((await once(copying, "exit")).find(Boolean));
  expect(readdirSync(temporary)).toEqual([]);

  const printing = start();
  await once(printing.stdout, "readable");
  printing.kill("SIGINT");
  expect(await once(printing, "exit")).toEqual([null, "SIGINT"]);
});
