import { mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ListMultipartUploadsCommand, PutBucketVersioningCommand } from "@aws-sdk/client-s3";
import pMap from "p-map";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { generateBuffer } from "../../bench/generate.ts";
import type { Store } from "../../core/store/index.ts";
import { s3Store } from "../../core/store/s3.ts";
import { createStack } from "../../infra/stack.ts";
import type { StepName } from "../../lambda/deployment/payload.ts";
import { encodeRecord, stampOf } from "../../lambda/steps/work/record-format.ts";
import { bgzfBlocks, HALVES } from "../core/input/compressed.ts";
import { type Files, tarOf, zipOf } from "../support/archives.ts";
import { type Cloud, startCloud } from "../support/cloud.ts";
import { type Minio, startMinio } from "../support/minio.ts";
import { runProgram } from "../support/program.ts";
import { pythonJson } from "../support/python.ts";
import { appWith, deployed } from "../support/template.ts";
import { startWebhook, type Webhook } from "../support/webhook.ts";

// These tests share one deployment of the default stack, and the last looks back on what all the others did.
const stack = deployed(createStack(appWith()));
const BUCKET = "pipelinebucket";
const TEXT = generateBuffer("text", { bytes: 16_000_000 });

let folder: string;
let webhook: Webhook;
let minio: Minio;
let cloud: Cloud;
let bucket: Store;
let work: Store;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "tsv2h5-cloud-test-"));
  webhook = await startWebhook();
  minio = await startMinio({ webhook: webhook.url });
  await minio.createBuckets(BUCKET, "pipelineworkbucket");
  await minio.notify(BUCKET, "input/");
  bucket = s3Store(minio.client, BUCKET);
  work = s3Store(minio.client, "pipelineworkbucket");
  cloud = await startCloud(minio, stack);
  await drop("input/tsv2h5.json", '{"shardSize": 4000000}');
});

afterAll(async () => {
  webhook.stop();
  await cloud?.stop();
  await minio?.stop();
  await rm(folder, { recursive: true, force: true });
});

beforeEach(() => {
  cloud.observed.executions.clear();
  cloud.observed.events.length = 0;
  cloud.observed.beforeTask = undefined;
});

/** Uploads an object, and gives the event that MinIO sent for it. */
async function upload(key: string, body: string | Buffer): Promise<unknown> {
  await bucket.put(key, Buffer.from(body));
  return webhook.next();
}

async function drop(key: string, body: string | Buffer): Promise<void> {
  await cloud.invoke("trigger", await upload(key, body));
  await cloud.idle();
}

/** Does something once, just before the first task of a step. */
function before(wanted: StepName, action: () => Promise<"abort" | undefined>): void {
  cloud.observed.beforeTask = async (step) => {
    if (step !== wanted) return undefined;
    cloud.observed.beforeTask = undefined;
    return action();
  };
}

const tsv2h5 = (...args: string[]) => runProgram(process.execPath, ["dist/cli.js", ...args], { env: cloud.env });
const reportOf = async (name: string) => JSON.parse(String((await bucket.get(`output/${name}.report.json`))?.bytes));
const endings = () => [...cloud.observed.executions.values()].map(({ status }) => status);
const announced = () => cloud.observed.events.map(({ type }) => type);

/** Each output's datasets as tab-separated text, read by h5py. */
async function tablesAt(...keys: string[]): Promise<unknown> {
  const paths = keys.map((_, index) => join(folder, `${index}.h5`));
  for (const [index, key] of keys.entries()) await writeFile(paths[index] ?? "", (await bucket.get(key))?.bytes ?? "");
  const script = `
    import h5py, json, sys
    def table(f):
        columns = [d.asstr()[:] if d.dtype.kind == "O" else map(str, d[:]) for d in f.values()]
        return "".join("\\t".join(row) + "\\n" for row in zip(*columns))
    print(json.dumps([table(h5py.File(path, "r")) for path in sys.argv[1:]]))`;
  return pythonJson(script, ...paths);
}

async function expectTable(key: string, text: string | Buffer): Promise<void> {
  // Not toEqual, which would print megabytes.
  expect(JSON.stringify(await tablesAt(key)) === JSON.stringify([String(text)]), `${key} has the input's cells`).toBe(
    true,
  );
}

async function sweepIn(minutes: number): Promise<void> {
  await cloud.invoke("watch", {
    "detail-type": "Scheduled Event",
    time: new Date(Date.now() + minutes * 60_000).toISOString(),
  });
  await cloud.idle();
}

/** Lets the runs be reviewed. After that, only their receipts are left, which expire. */
async function expectNothingLeft(): Promise<void> {
  await sweepIn(31);
  const keys: string[] = [];
  for await (const { key } of work.list("")) if (!key.startsWith("work/receipts/")) keys.push(key);
  expect(keys).toEqual(["queue/search.json", "queue/slots.json"]);
  expect(JSON.parse(String((await work.get("queue/slots.json"))?.bytes)).runs).toEqual([]);
  expect((await minio.client.send(new ListMultipartUploadsCommand({ Bucket: BUCKET }))).Uploads ?? []).toEqual([]);
  expect(await readdir(cloud.scratch)).toEqual([]);
}

// This comes first, because the other tests move the search's clock ahead.
it("converts the first drop although its event is late, and only once", async () => {
  const event = await upload("input/first.tsv", "name\tage\nAda\t36\n");
  await sweepIn(5);
  await expectTable("output/first.h5", "Ada\t36\n");
  // The search really ran at once, and so an event of that second could be a later upload's.
  const early = {
    ...event.Records[0],
    eventTime: new Date(Date.parse(event.Records[0].eventTime) - 1000).toISOString(),
  };
  await cloud.invoke("trigger", { Records: [early] });
  await cloud.idle();
  expect([endings(), announced()]).toEqual([["SUCCEEDED"], ["Conversion Succeeded"]]);
  await expectNothingLeft();
});

it("converts a file with the synthesized bundles and definition, and tells of it", async () => {
  await drop("input/año 1+2 100%/pairs.tsv", TEXT);
  await expectTable("output/año 1+2 100%/pairs.h5", TEXT);
  const { rows, runId } = await reportOf("año 1+2 100%/pairs.tsv");
  const deployment = stack.functions.get("finish")?.environment.TSV2H5_NAME;
  expect([...cloud.observed.executions]).toMatchObject([[runId, { status: "SUCCEEDED" }]]);
  expect(cloud.observed.events).toMatchObject([{ type: "Conversion Succeeded", detail: { deployment, rows } }]);
  expect(cloud.observed.logs).toContainEqual(
    expect.objectContaining({ Deployment: deployment, Rows: rows, InputBytes: TEXT.length }),
  );
  expect(cloud.observed.logs).toContainEqual(expect.objectContaining({ step: "shard", runId, task: 3 }));
  await expectNothingLeft();
});

it.each([
  ["zip", zipOf],
  ["tar.gz", (files: Files) => gzipSync(tarOf(files))],
])("converts the member of a %s that tsv2h5.json selects", async (suffix, pack) => {
  const [folder, table] = [suffix.replace(".", "-"), "part\ttool\nbolt\tspanner\nscrew\tdriver\n"];
  await upload(`input/${folder}/tsv2h5.json`, JSON.stringify({ member: "*.tsv", header: true }));
  await drop(`input/${folder}/a.${suffix}`, pack({ "other.csv": "1,2\n", "d/b.tsv": table }));
  await expectTable(`output/${folder}/a.h5`, table.slice(table.indexOf("\n") + 1));
  await expectNothingLeft();
});

it("unpacks a compressed file that an EventBridge event tells of", async () => {
  await upload("input/a+b.tsv.gz", gzipSync(TEXT));
  const object = { key: "input/a%2Bb.tsv.gz", etag: (await bucket.head("input/a+b.tsv.gz"))?.etag, sequencer: "01" };
  await cloud.invoke("trigger", { "detail-type": "Object Created", detail: { bucket: { name: BUCKET }, object } });
  await cloud.idle();
  await expectTable("output/a+b.h5", TEXT);
  await expectNothingLeft();
});

it("reads BGZF where it lies, and unpacks the other compressions with the bundle's own decoders", async () => {
  const steps = new Set<StepName>();
  cloud.observed.beforeTask = async (step) => void steps.add(step);
  await drop("input/blocks.tsv.gz", Buffer.concat(bgzfBlocks(String(TEXT))));
  await expectTable("output/blocks.h5", TEXT);
  expect([...steps]).toEqual(["plan", "shard", "settle", "place", "finish"]);
  for (const [compression, halves] of Object.entries(HALVES)) {
    await drop(`input/${compression}`, Buffer.concat(halves));
    expect(await reportOf(compression)).toMatchObject({ status: "succeeded", rows: 3, dialect: { compression } });
  }
  await expectNothingLeft();
});

it("fails the execution on a bad row in the last shard, and reports its line", async () => {
  await drop("input/bad.tsv", `${TEXT}one\ttwo\tthree\n`);
  const line = String(TEXT).split("\n").length;
  expect(await reportOf("bad.tsv")).toMatchObject({ status: "failed", error: { kind: "input", line } });
  expect([endings(), announced()]).toEqual([["FAILED"], ["Conversion Failed"]]);
  await expectNothingLeft();
});

it("writes a rejects file, and removes it when the next upload has no bad row", async () => {
  await drop("input/skip/tsv2h5.json", '{"badRows": "skip"}');
  await drop("input/skip/a.tsv", `${TEXT}one\ttwo\tthree\n`);
  expect(String((await bucket.get("output/skip/a.h5.rejects.tsv"))?.bytes)).toContain("three");
  await drop("input/skip/a.tsv", "name\tage\nAda\t36\n");
  expect(await bucket.head("output/skip/a.h5.rejects.tsv")).toBeUndefined();
  await expectNothingLeft();
});

it.each<StepName>(["shard", "finish"])("does not fail an execution whose file is replaced before %s", async (step) => {
  before(
    step,
    async () => void (await cloud.invoke("trigger", await upload(`input/${step}.tsv`, "name\tage\nAda\t36\n"))),
  );
  await drop(`input/${step}.tsv`, TEXT);
  await expectTable(`output/${step}.h5`, "Ada\t36\n");
  expect(await reportOf(`${step}.tsv`)).toMatchObject({ status: "succeeded", rows: 1 });
  expect([endings(), announced()]).toEqual([["SUCCEEDED", "SUCCEEDED"], ["Conversion Succeeded"]]);
});

it("fails the report of an execution that is aborted, and clears up after it", async () => {
  before("finish", async () => "abort");
  await drop("input/aborted.tsv", TEXT);
  expect(await reportOf("aborted.tsv")).toMatchObject({
    status: "failed",
    error: { message: "the execution was aborted" },
  });
  expect([endings(), announced()]).toEqual([["ABORTED"], ["Conversion Failed"]]);
  await cloud.invoke("watch", { "detail-type": "Scheduled Event" });
  await expectNothingLeft();
});

it("shows how far a file is, and the queue behind it, and takes many shards through a Distributed Map", async () => {
  const text = generateBuffer("text", { bytes: 450_000 });
  const ticket = `queue/waiting/${Date.now() - 600_000}/hash/waiting`;
  let [line, json] = ["", ""];
  await drop("input/slow/tsv2h5.json", '{"shardSize": 10000}');
  before("settle", async () => {
    line = (await tsv2h5("status", `s3://${BUCKET}/input/slow/`)).stdout;
    json = (await tsv2h5("status", `s3://${BUCKET}/input/slow/`, "--json")).stdout;
    await work.put(ticket, Buffer.from(JSON.stringify({ id: "waiting", key: "input/gone.tsv", etag: "e" })));
    return void (await cloud.invoke("watch", { "detail-type": "Scheduled Event" }));
  });
  await drop("input/slow/a.tsv", text);
  await expectTable("output/slow/a.h5", text);

  const { progress } = JSON.parse(json);
  expect(progress).toEqual({ step: "shard", round: 0, tasks: progress.done, done: expect.any(Number) });
  expect(progress.tasks).toBeGreaterThan(40);
  expect(line).toMatch(/^running +input\/slow\/a\.tsv {2}since \S+, reading 100% \(\d+ of \d+ tasks\)\n$/);
  const Deployment = stack.functions.get("watch")?.environment.TSV2H5_NAME;
  const Metrics = [
    { Name: "QueueDepth", Unit: "Count" },
    { Name: "QueueAge", Unit: "Seconds" },
  ];
  const _aws = { CloudWatchMetrics: [{ Namespace: "tsv2h5", Dimensions: [["Deployment"]], Metrics }] };
  const [empty, waiting] = cloud.observed.logs.filter((record) => "QueueDepth" in record).slice(-2);
  expect(empty).toMatchObject({ QueueDepth: 0, QueueAge: 0 });
  expect(waiting).toMatchObject({ _aws, Deployment, QueueDepth: 1 });
  expect(waiting.QueueAge).toBeGreaterThanOrEqual(600);
  expect(waiting.QueueAge).toBeLessThan(1200);
});

it("starts a run again if it finds the work records of another build", async () => {
  before("settle", async () => {
    const key = `work/${[...cloud.observed.executions.keys()]}/job`;
    await work.put(key, encodeRecord({}, stampOf("another")));
    return undefined;
  });
  await drop("input/deployed.tsv", "name\tage\nAda\t36\n");
  await expectTable("output/deployed.h5", "Ada\t36\n");
  expect([endings(), announced()]).toEqual([["SUCCEEDED", "SUCCEEDED"], ["Conversion Succeeded"]]);
  await expectNothingLeft();
});

it("converts 200 files dropped together exactly once each, four at a time, although events come twice", async () => {
  const numbers = [...Array(200).keys()];
  await Promise.all(
    numbers.map((n) => bucket.put(`input/many/${n}.tsv`, Buffer.from(`name\tnumber\nfile ${n}\t${n}\n`))),
  );
  const events: unknown[] = [];
  while (events.length < numbers.length) events.push(await webhook.next());
  await pMap([...events, ...events.slice(0, 50)], (event) => cloud.invoke("trigger", event), { concurrency: 25 });
  await cloud.idle();
  await Promise.all(events.slice(-20).map((event) => cloud.invoke("trigger", event)));
  await cloud.idle();

  expect(endings()).toEqual(numbers.map(() => "SUCCEEDED"));
  expect(announced()).toEqual(numbers.map(() => "Conversion Succeeded"));
  expect(cloud.observed.mostAtOnce).toBe(4);
  expect(await tablesAt(...numbers.map((n) => `output/many/${n}.h5`))).toEqual(numbers.map((n) => `file ${n}\t${n}\n`));
  await expectNothingLeft();
});

it("backfills a prefix with submit, then only what failed, then all again under new settings", async () => {
  const url = `s3://${BUCKET}/input/old/`;
  for (const name of ["a", "b", "c", "d", "e"]) await upload(`input/old/${name}.tsv`, `name\tage\n${name}\t36\n`);
  await upload("input/old/empty.tsv", "");
  expect((await tsv2h5("submit", url, "--dry-run")).stdout).toMatch(
    /would submit 6 of 6 files, 70 B, at an estimated \$0\.00\d\d\n$/,
  );
  expect(endings()).toEqual([]);

  expect((await tsv2h5("submit", url)).stdout).toContain("submitted 6 of 6 files");
  const shown = await tsv2h5("status", url, "--wait");
  expect(shown).toMatchObject({ status: 1, stderr: expect.stringContaining("6 files, 1 failed, 5 succeeded") });
  await cloud.idle();
  expect((await tsv2h5("submit", url, "--failed")).stdout).toMatch(
    /^ +0 B {2}input\/old\/empty\.tsv\nsubmitted 1 of 6/,
  );
  await cloud.idle();
  await bucket.remove(["input/old/empty.tsv"]);
  expect((await tsv2h5("submit", url)).stdout).toBe("submitted 0 of 5 files, 0 B\n");

  await drop("input/old/tsv2h5.json", '{"select": ["age"]}');
  expect((await tsv2h5("submit", url)).stdout).toContain("submitted 5 of 5 files");
  expect((await tsv2h5("status", url, "--wait")).status).toBe(0);
  await cloud.idle();
  await expectTable("output/old/e.h5", "36\n");
  expect(endings()).toHaveLength(12);
});

it("reads the event's version in a versioned bucket, and drops an older version's event", async () => {
  await minio.client.send(
    new PutBucketVersioningCommand({ Bucket: BUCKET, VersioningConfiguration: { Status: "Enabled" } }),
  );
  const older = await upload("input/versions.tsv", "name\tage\nAda\t36\n");
  await drop("input/versions.tsv", TEXT);
  await cloud.invoke("trigger", older);
  await drop("input/versions-packed.tsv.gz", gzipSync(TEXT));
  await expectTable("output/versions.h5", TEXT);
  const { versionId } = (await bucket.head("input/versions.tsv")) ?? {};
  expect(await reportOf("versions.tsv")).toMatchObject({
    status: "succeeded",
    source: { versionId: String(versionId) },
  });
  expect(announced()).toEqual(["Conversion Succeeded", "Conversion Succeeded"]);
});

it("made no request that its function's policy does not allow, and needed what the policies grant", () => {
  const { uses } = cloud.observed;
  expect(uses.filter(({ allowed }) => !allowed)).toEqual([]);
  const unused = [...stack.functions].flatMap(([name, { policy }]) =>
    policy
      .filter(({ Effect }) => Effect === "Allow")
      .flatMap(({ Action, Resource }) => Action.flatMap((action) => Resource.map((arn) => ({ action, arn }))))
      .filter(({ action }) => action.startsWith("s3:"))
      .filter(
        ({ action, arn }) =>
          !uses.some((use) => use.by === name && use.action === action && use.arn.startsWith(arn.replace("*", ""))),
      )
      .map(({ action, arn }) => `${name} ${action} ${arn.replace("arn:aws:s3:::pipeline", "")}`),
  );
  const forRarerCases = [
    // A missing key, which is then told from a forbidden one.
    /s3:ListBucket bucket$/,
    // An upload that breaks off, or that loses to another copy of the step.
    /^(unpack|shard|settle|place) s3:AbortMultipartUpload /,
    // Planning again, once the whole file has shown the sample wrong.
    /^settle s3:GetObjectVersion /,
    // An old rejects file, when finish died just after it had completed the output.
    /^(fail|watch) s3:DeleteObject bucket\/output/,
  ];
  expect(unused.filter((grant) => !forRarerCases.some((pattern) => pattern.test(grant)))).toEqual([]);
});
