import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";
import { ListMultipartUploadsCommand } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { generate, parseSize } from "../../bench/generate.ts";
import { MiB } from "../../core/job/limits.ts";
import type { Settings } from "../../core/job/settings.ts";
import { pieces } from "../../core/job/source.ts";
import type { Store } from "../../core/store/index.ts";
import { s3Store } from "../../core/store/s3.ts";
import { type Minio, startMinio } from "../support/minio.ts";
import { runProgram } from "../support/program.ts";
import { pythonJson } from "../support/python.ts";
import { startWebhook, type Webhook } from "../support/webhook.ts";

/** `TSV2H5_REPLAY_SIZE=450M` runs the first test at a tenth of a C4_200M file. */
const SIZE = parseSize(process.env.TSV2H5_REPLAY_SIZE ?? "30M");
const BUCKET = "tables";

let folder: string;
let webhook: Webhook;
let minio: Minio;
let bucket: Store;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "tsv2h5-replay-minio-"));
  webhook = await startWebhook();
  minio = await startMinio({ webhook: webhook.url });
  await minio.createBuckets(BUCKET);
  await minio.notify(BUCKET, "input/");
  bucket = s3Store(minio.client, BUCKET);
});

afterAll(async () => {
  webhook.stop();
  await rm(folder, { recursive: true, force: true });
  await minio?.stop();
});

/** Uploads an object, and gives the file with the event that MinIO sent for it. */
async function upload(key: string, body: string | Buffer | AsyncIterable<Uint8Array>): Promise<string> {
  await (typeof body === "string" || Buffer.isBuffer(body)
    ? bucket.put(key, Buffer.from(body))
    : bucket.upload(key, body));
  const path = join(folder, `${crypto.randomUUID()}.json`);
  await writeFile(path, JSON.stringify(await webhook.next()));
  return path;
}

const tsv2h5 = (...args: string[]) => runProgram(process.execPath, ["dist/cli.js", ...args], { env: minio.env });
const reportAt = async (key: string) => JSON.parse(String((await bucket.get(key))?.bytes));

async function download(key: string): Promise<string> {
  const head = await bucket.head(key);
  if (head === undefined) throw new Error(`there is no ${key}`);
  const source = bucket.open(key, head);
  const path = join(folder, "output.h5");
  await pipeline(pieces(source, 4 * MiB), createWriteStream(path));
  await source.close();
  return path;
}

async function keysUnder(prefix: string): Promise<string[]> {
  const keys: string[] = [];
  for await (const { key } of bucket.list(prefix)) keys.push(key);
  return keys;
}

/** With no prefix, MinIO lists every upload that it has open. */
const openUploads = async () =>
  (await minio.client.send(new ListMultipartUploadsCommand({ Bucket: BUCKET }))).Uploads ?? [];

it("turns a C4_200M file with an awkward key into one output with every cell equal, and leaves nothing behind", async () => {
  const input = join(folder, "input.tsv");
  const { rows } = await generate("text", input, { bytes: SIZE });
  const name = "año 1+2 100%/C4_200M";
  const event = await upload(`input/${name}.tsv-00000-of-00010`, createReadStream(input));

  expect(await tsv2h5("replay", event, "-q")).toMatchObject({ status: 0, stderr: "" });
  const [output, report] = [`output/${name}.h5-00000-of-00010`, `output/${name}.tsv-00000-of-00010.report.json`];
  expect(await keysUnder("")).toEqual([`input/${name}.tsv-00000-of-00010`, output, report]);
  expect(await reportAt(report)).toMatchObject({ status: "succeeded", rows, warnings: [] });
  expect(await openUploads()).toEqual([]);
  const probe = await bucket.createMultipart("output/probe");
  expect(await openUploads(), "the check above could see an open upload").toHaveLength(1);
  await bucket.abortMultipart(probe);

  const compared = await pythonJson(
    `
    import h5py, json, sys
    f = h5py.File(sys.argv[2], "r")
    n, equal = f["labels"].shape[0], 0
    with open(sys.argv[1], "rb") as lines:
        for at in range(0, n, 50000):
            for pair in zip(f["input"][at : at + 50000], f["labels"][at : at + 50000]):
                equal += list(pair) == next(lines).rstrip(b"\\n").split(b"\\t")
        print(json.dumps({"names": list(f), "rows": n, "equal": equal, "unread": len(lines.read())}))
    `,
    input,
    await download(output),
  );
  expect(compared).toEqual({ names: ["input", "labels"], rows, equal: rows, unread: 0 });
});

it("exits 0, 1, 0 on a good, a bad and a good upload of one key, and keeps the first output through the bad one", async () => {
  const ages = async () =>
    pythonJson(
      `import h5py, sys; print(h5py.File(sys.argv[1])["age"][:].tolist())`,
      await download("output/key/people.h5"),
    );
  const key = "input/key/people.tsv";
  const firstEvent = await upload(key, "name\tage\nAda\t36\n");
  expect((await tsv2h5("replay", firstEvent)).status).toBe(0);
  const first = await bucket.head("output/key/people.h5");

  expect(
    (await tsv2h5("replay", await upload(key, `name\tage\n${"Alan\t41\n".repeat(30)}Grace\t85\textra\n`))).status,
  ).toBe(1);
  expect(await reportAt("output/key/people.tsv.report.json")).toMatchObject({
    status: "failed",
    error: { kind: "input", line: 32 },
  });
  expect(await bucket.head("output/key/people.h5")).toEqual(first);
  expect(await ages()).toEqual([36]);
  expect(await tsv2h5("status", `s3://${BUCKET}/${key}`)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^failed .* line 32: /),
  });

  expect((await tsv2h5("replay", await upload(key, "name\tage\nAlan\t41\nGrace\t85\n"))).status).toBe(0);
  expect(await ages()).toEqual([41, 85]);

  const late = await tsv2h5("replay", firstEvent, "--json");
  expect([late.status, JSON.parse(late.stdout).status]).toEqual([0, "superseded"]);
  const shown = await tsv2h5("status", `s3://${BUCKET}/input/key/`, "--json", "--wait");
  expect([shown.status, JSON.parse(shown.stdout)]).toMatchObject([0, { status: "succeeded", rows: 2 }]);
  expect([await keysUnder("work/"), await openUploads()]).toEqual([[], []]);
});

it("says why it cannot submit where nothing is deployed, but can still estimate", async () => {
  await upload("input/loose/a.tsv", "a\tb\n");
  const url = `s3://${BUCKET}/input/loose/`;
  expect(await tsv2h5("submit", url)).toMatchObject({ status: 1, stderr: expect.stringContaining("so no deployment") });
  expect(await tsv2h5("submit", url, "--dry-run")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("would submit 1 of 1 file"),
  });
  expect(await tsv2h5("status", `s3://${BUCKET}/output/`)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("holds no inputs"),
  });
});

describe("through tsv2h5.json, in several shards and parts", () => {
  const ROWS = 120_000;
  const lines = Array.from({ length: ROWS }, (_, i) => `é${i}${"-".repeat(i % 190)}\t${i * 7919 - 5}\t${i / 4}\n`);
  const table = `id\tn\tx\n${lines.join("")}`;
  const TEXT_OF = 'ids = f["id"].asstr()[:]';
  const NUMBERS = 'n, x = f["n"][:], f["x"][:]';

  it.each<[string, Settings, Buffer, string]>([
    ["default.tsv", {}, Buffer.from(table), `${TEXT_OF}; ${NUMBERS}; assert n.dtype == "int64"`],
    ["fixed.tsv", { strings: "fixed" }, Buffer.from(table), `${TEXT_OF}; ${NUMBERS}; assert f["id"].dtype.kind == "S"`],
    [
      "packed.tsv",
      { strings: "packed", compress: "gzip" },
      Buffer.from(table),
      `b, o = f["id/bytes"][:].tobytes(), f["id/offsets"][:]; ids = [b[s:e].decode() for s, e in zip(o, o[1:])]; ${NUMBERS}; assert f["id/bytes"].compression == "gzip"`,
    ],
    ["matrix.tsv", { matrix: ["m=2-3"] }, Buffer.from(table), `${TEXT_OF}; n, x = f["m"][:].T`],
    [
      "anndata.tsv",
      { anndata: true, matrix: ["X=2-3:float64"] },
      Buffer.from(table),
      'import anndata; a = anndata.read_h5ad(sys.argv[1]); ids = a.obs_names; n, x = a.X.T; assert list(a.var_names) == ["n", "x"]',
    ],
    ["gzip.tsv.gz", {}, gzipSync(table), `${TEXT_OF}; ${NUMBERS}`],
    ["utf16.txt", {}, Buffer.from(`\ufeff${table}`, "utf16le"), `${TEXT_OF}; ${NUMBERS}`],
  ])("gives the right values for %s", async (name, settings, bytes, read) => {
    await upload(`input/${name}.d/tsv2h5.json`, JSON.stringify({ ...settings, shardSize: 3_000_000 }));
    const { status, stdout, stderr } = await tsv2h5("replay", await upload(`input/${name}.d/${name}`, bytes), "--json");
    expect(status, stderr).toBe(0);
    expect(stderr).toContain("shard 4");
    const { output, warnings } = JSON.parse(stdout);
    const script = `
      import h5py, json, sys
      f = h5py.File(sys.argv[1], "r")
      ${read}
      rows = range(${ROWS})
      print(json.dumps([list(ids) == [f"é{i}" + "-" * (i % 190) for i in rows], list(n) == [i * 7919 - 5 for i in rows], list(x) == [i / 4 for i in rows]]))`;
    expect(await pythonJson(script, await download(output.location.replace(`s3://${BUCKET}/`, "")))).toEqual([
      true,
      true,
      true,
    ]);
    expect([warnings, await keysUnder("work/"), await openUploads()]).toEqual([[], [], []]);
  });
});
