// Simulates `convert` to S3 with each fault, and with an abort, at every request. What it says must match the bucket.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { ListMultipartUploadsCommand } from "@aws-sdk/client-s3";
import pMap from "p-map";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { exitStatusOf } from "../../cli/messages.ts";
import { s3Store } from "../../core/store/s3.ts";
import { convert } from "../../library/index.ts";
import { type Mischief, type Proxy as S3Proxy, startProxy } from "../core/store/proxy.ts";
import { zipOf } from "../support/archives.ts";
import { type Minio, startMinio } from "../support/minio.ts";
import { BIN, workshop } from "../support/outputs.ts";
import { runProgram } from "../support/program.ts";
import { treeWith } from "../support/tree.ts";

const shop = workshop();
const [OUTPUT, REJECTS] = ["a.h5", "a.h5.rejects.tsv"];
const EARLIER = Buffer.from("earlier");
const GOOD = "part\tcount\nbolt\t4\nnut\t9\npin\t2\n";
const BAD = `${GOOD}one\ttoo\tmany\n`;
/**
 * A stall never ends here, and the client gives up on one after 20 seconds at the soonest. So a job that ends before
 * this was ended by its abort, however slow the machine. On a quiet one, `ABORT_MS=2000` checks the documented time.
 */
const ABORT_MS = Number(process.env.ABORT_MS ?? 15_000);
/** A job that ends sooner than this after an abort has not used up its time for discarding parts. */
const CLEAN_UP_MS = 1150;

let minio: Minio;
let proxy: S3Proxy;
/** Each trial has a bucket of its own, so that trials can run at once. */
const mischiefs = new Map<string, S3Proxy["mischief"]>();

beforeAll(async () => {
  minio = await startMinio();
  proxy = await startProxy(minio.endpoint);
  proxy.mischief = (request) => mischiefs.get(request.url?.split(/[/?]/)[1] ?? "")?.(request);
  Object.assign(process.env, { AWS_ENDPOINT_URL: proxy.endpoint, AWS_MAX_ATTEMPTS: "2" });
});
afterAll(async () => {
  proxy?.stop();
  await minio?.stop();
});

let buckets = 0;
async function bucketWith(objects: Record<string, string | Buffer>) {
  const name = `trial-${++buckets}`;
  await minio.createBuckets(name);
  const store = s3Store(minio.client, name);
  for (const [key, body] of Object.entries(objects)) await store.put(key, Buffer.from(body));
  const whose = async (key: string) => {
    const size = (await store.head(key))?.size;
    return size === undefined ? "none" : size === EARLIER.length ? "earlier" : "new";
  };
  const state = async () => ({ output: await whose(OUTPUT), rejects: await whose(REJECTS) });
  return { name, store, state, url: (key: string) => `s3://${name}/${key}` };
}

interface Fault {
  /** Done to the chosen request. */
  readonly first: Mischief;
  /** Done to the retries of that request. */
  readonly retries?: Mischief;
  /** Done to every later request. */
  readonly later?: Mischief;
  readonly aborts?: boolean;
  readonly only?: string;
}

const FAILED = { status: 500, code: "InternalError" };
const FAILED_BUT_DONE = { ...FAILED, takesEffect: true };
const DENIED = { status: 403, code: "AccessDenied" };

/** A job gets over each of these. */
const PASSING: Record<string, Fault> = {
  "a 500 after taking effect": { first: FAILED_BUT_DONE },
  "a lost answer": { first: "lose the answer" },
  "a cut body": { first: { cutAfter: 1 }, only: "GET" },
};
const FAULTS: Record<string, Fault> = {
  ...PASSING,
  "500s": { first: FAILED, retries: FAILED },
  "500s after taking effect": { first: FAILED_BUT_DONE, retries: FAILED },
  "a lost request, then 500s": { first: "lose the request", retries: FAILED },
  "a denial": { first: DENIED },
  "denials from here on": { first: DENIED, later: DENIED },
  "no network after taking effect": { first: "lose the answer", later: "lose the request" },
  "an abort": { first: undefined, aborts: true },
  "an abort and a stalled body": { first: { stallAfter: 1 }, aborts: true, only: "GET" },
  "an abort and a stalled request": { first: "withhold the request", aborts: true },
  "an abort and a stalled answer": { first: "withhold the answer", aborts: true },
  "an abort and a stalled network": { first: "withhold the answer", later: "withhold the request", aborts: true },
};

interface Job {
  readonly table: string;
  /** Whether the table is a file, and not an object. */
  readonly isLocal?: boolean;
  readonly replaces: boolean;
  readonly hasRejects: boolean;
}

const nameOf = ({ method, url }: IncomingMessage) => `${method} ${url?.replace(/^\/[^/?]+|uploadId=[^&]*/g, "")}`;
const commitsOutput = (request: string) => /^(PUT \/a\.h5\?x-id=PutObject|POST \/a\.h5\?(?!uploads))/.test(request);

/** Runs a job with a fault at one request, checks what it says against the bucket, and returns both. */
async function trial(job: Job, input: string | undefined, fault: Fault, at: number) {
  const earlier = job.replaces ? { [OUTPUT]: EARLIER, [REJECTS]: EARLIER } : {};
  const bucket = await bucketWith({ ...earlier, ...(!input && { "a.tsv": job.table }) });
  const states = [await bucket.state()];
  const requests: string[] = [];
  const aborting = new AbortController();
  const reason = new Error("enough");
  let abortedAt = Infinity;
  let mayStillLand = false;
  mischiefs.set(bucket.name, async (request) => {
    const [index, name] = [requests.push(nameOf(request)) - 1, nameOf(request)];
    if (request.method !== "GET" && request.method !== "HEAD") states.push(await bucket.state());
    if (index < at) return undefined;
    if (index === at && fault.aborts) {
      sleep(fault.first ? 30 : 0).then(() => {
        abortedAt = performance.now();
        aborting.abort(reason);
      });
    }
    const mischief = index === at ? fault.first : (fault.later ?? (name === requests[at] ? fault.retries : undefined));
    mayStillLand ||= commitsOutput(name) && /the request$/.test(String(mischief));
    return mischief;
  });

  const options = { output: bucket.url(OUTPUT), force: job.replaces, badRows: "skip", header: true } as const;
  const outcome = await convert(input ?? bucket.url("a.tsv"), { ...options, signal: aborting.signal }).catch((e) => e);
  const ended = performance.now();
  const now = await bucket.state();
  const said = outcome instanceof Error ? outcome.message : "succeeded";
  const about = `at request ${at}, ${requests[at]}, it said: ${said}`;

  expect(ended - abortedAt, about).toBeLessThan(ABORT_MS);
  for (const { output, rejects } of [...states, now]) expect(["none", output], about).toContain(rejects);
  const [[before], claim] = [states, claimOf(outcome)];
  const allowed = {
    succeeded: [{ output: "new", rejects: job.hasRejects ? "new" : "none" }],
    untouched: [before],
    "was written, but its rejects file was not": [{ output: "new", rejects: "none" }],
    "was written, but its rejects file may not have been": ["none", "new"].map((rejects) => ({
      output: "new",
      rejects,
    })),
    "may or may not have been written, and no rejects file is beside it": [before?.output, "new"].map((output) => ({
      output,
      rejects: "none",
    })),
    "was not written, but the earlier rejects file was removed": [{ ...before, rejects: "none" }],
    "was not written, but the earlier rejects file may have been removed": [before, { ...before, rejects: "none" }],
  }[claim];
  expect(allowed, about).toContainEqual(now);
  if (mayStillLand && now.output !== "new") expect(claim, about).toMatch(/^may or may not/);
  if (claim === "untouched") {
    expect(said, about).not.toContain("exists");
    if (fault.aborts) expect(outcome, about).toBe(reason);
  }
  if (claim === "succeeded") expect((await bucket.store.head(OUTPUT))?.size, about).toBe(outcome.output.bytes);
  // An upload can be aborted only if the network is there, its id has arrived, and the time for it has not run out.
  if (!fault.later && !requests[at]?.includes("?uploads") && ended - abortedAt < CLEAN_UP_MS) {
    // Without an exact key, MinIO lists the uploads of every bucket.
    for (const Prefix of [OUTPUT, REJECTS]) {
      const open = await minio.client.send(new ListMultipartUploadsCommand({ Bucket: bucket.name, Prefix }));
      expect(open.Uploads ?? [], about).toEqual([]);
    }
  }
  await bucket.store.remove([OUTPUT, REJECTS]);
  return { requests, claim, about };
}

/** What the exit status, and with status 3 the message, says of the bucket. */
function claimOf(outcome: unknown): string {
  if (!(outcome instanceof Error)) return "succeeded";
  return exitStatusOf(outcome) === 3 ? (/a\.h5 (.*?) \(/.exec(outcome.message)?.[1] ?? "") : "untouched";
}

const LONG_CELL = "x".repeat(170_000);
const JOBS: Record<string, Job> = {
  "a first output with rejects, from an object": { table: BAD, replaces: false, hasRejects: true },
  "an output with rejects over another": { table: BAD, isLocal: true, replaces: true, hasRejects: true },
  "an output without rejects over one with": { table: GOOD, isLocal: true, replaces: true, hasRejects: false },
  "an output and rejects in several parts each": {
    table: `${GOOD}${"nut\t1\n".repeat(2000)}${`${LONG_CELL}\t1\n${LONG_CELL}\t1\t2\n`.repeat(100)}`,
    isLocal: true,
    replaces: true,
    hasRejects: true,
  },
};
/** Unless `ALL_FAULTS` is set, the job of several parts, which is slow, meets only these. */
const FEW_FAULTS = ["500s after taking effect", "an abort and a stalled answer"];

const claims = new Set<string>();

describe.each(Object.entries(JOBS))("%s", (_, job) => {
  const isLong = job.table.length > 1e6;
  const input = job.isLocal ? shop.path("a.tsv") : undefined;
  let requests: string[];
  beforeAll(async () => {
    if (input) writeFileSync(input, job.table);
    const clean = await trial(job, input, { first: undefined }, Infinity);
    expect(clean.claim, clean.about).toBe("succeeded");
    requests = clean.requests;
    expect(requests.filter((request) => request.includes("?uploads"))).toHaveLength(isLong ? 2 : 0);
  });

  const faults = Object.entries(FAULTS).filter(
    ([name, { only }]) => !(only && job.isLocal) && (!isLong || process.env.ALL_FAULTS || FEW_FAULTS.includes(name)),
  );
  test.each(faults)("says what stands there after %s at each request", async (name, fault) => {
    const chosen = [...requests.keys()].filter((at) => requests[at]?.startsWith(fault.only ?? ""));
    expect(chosen).not.toEqual([]);
    const results = await pMap(chosen, (at) => trial(job, input, fault, at), { concurrency: isLong ? 1 : 4 });
    for (const { claim, about } of results) {
      claims.add(claim);
      if (name in PASSING) expect(claim, about).toBe("succeeded");
    }
  });
});

test("the simulation met every way in which a job can end", () => expect(claims.size).toBe(7));

describe("the command line", () => {
  /** Sends Ctrl-C once a request that `stall` picks has been stalled. */
  async function interrupt(bucket: string, args: string[], stall: (request: IncomingMessage) => Mischief) {
    const temporary = treeWith(shop, {}).folder;
    const child = spawn(process.execPath, [BIN, ...args], { env: { ...process.env, TMPDIR: temporary } });
    let interrupted: Promise<number> | undefined;
    mischiefs.set(bucket, (request) => {
      const mischief = stall(request);
      if (mischief) interrupted ??= sleep(100).then(() => (child.kill("SIGINT") ? performance.now() : 0));
      return mischief;
    });
    const [[code, signal], stdout, stderr] = await Promise.all([
      once(child, "exit").then(async (ending) => {
        expect(performance.now() - ((await interrupted) ?? 0)).toBeLessThan(ABORT_MS);
        return ending;
      }),
      text(child.stdout),
      text(child.stderr),
    ]);
    expect(readdirSync(temporary)).toEqual([]);
    return { status: code ?? signal, stdout, stderr };
  }

  const ROWS = `${GOOD}${"washer\t7\n".repeat(300_000)}`;
  const anyBody = ({ method }: IncomingMessage) => (method === "GET" ? { stallAfter: 1 } : undefined);
  const anyHead = ({ method }: IncomingMessage) => (method === "HEAD" ? "withhold the request" : undefined);
  /** Sniffing and sampling read less than this at a time. */
  const shardBody = ({ headers }: IncomingMessage) =>
    /^bytes=[1-9]\d{5,}-/.test(headers.range ?? "") && headers.range?.endsWith(`-${ROWS.length - 1}`)
      ? { stallAfter: 1 }
      : undefined;

  test.each([
    ["convert @a.tsv", shardBody],
    ["convert @a.tsv -j 2", shardBody],
    ["convert @b.tsv.gz", anyBody],
    ["convert @c.zip", anyBody],
    ["convert @ --merge -o @a.h5", anyBody],
    ["convert @a.tsv --skip-existing", (request) => request.url?.endsWith(OUTPUT) && anyHead(request)],
    ["convert @a.tsv --dry-run", anyBody],
    ["inspect @d.h5", anyHead],
    ["head @d.h5", anyBody],
    ["export @d.h5", anyBody],
    ["verify @a.tsv @d.h5", anyBody],
  ])("Ctrl-C ends `%s` while S3 stalls", async (command, stall) => {
    const objects = { "a.tsv": ROWS, "b.tsv.gz": gzipSync(ROWS), "c.zip": zipOf({ "c.tsv": GOOD }), "d.h5": EARLIER };
    const { name, url, state } = await bucketWith(objects);
    expect(await interrupt(name, command.replaceAll("@", url("")).split(" "), stall)).toMatchObject({
      status: 130,
      stderr: "error: interrupted; no partial output was left\n",
    });
    expect(await state()).toEqual({ output: "none", rejects: "none" });
  });

  test.each(["status @input/", "submit @input/ --dry-run"])(
    "Ctrl-C kills `%s`, which has nothing to clear",
    async (command) => {
      const { name, url } = await bucketWith({ "input/a.tsv": GOOD });
      const { status } = await interrupt(name, command.replace("@", url("")).split(" "), anyBody);
      expect(status).toBe("SIGINT");
    },
  );

  test.each([
    ["a shard is sent", (request) => request.method === "PUT" && /shard/.test(request.url ?? "")],
    ["the output is completed", (request) => /^POST \/output\/a\.h5\?(?!uploads)/.test(nameOf(request))],
  ])("Ctrl-C ends `replay` while %s, and leaves only a failed report", async (_, isStalled) => {
    const { name, store } = await bucketWith({ "input/a.tsv": GOOD });
    const event = JSON.stringify({ Records: [{ s3: { bucket: { name }, object: { key: "input/a.tsv" } } }] });
    const args = ["replay", treeWith(shop, { "event.json": event }).at("event.json"), "-q"];
    expect(await interrupt(name, args, (request) => (isStalled(request) ? "withhold the request" : undefined))).toEqual(
      {
        status: 130,
        stdout: "",
        stderr: "error: interrupted; no partial output was left\n",
      },
    );
    const keys = [];
    for await (const { key } of store.list("")) keys.push(key);
    expect(keys).toEqual(["input/a.tsv", "output/a.tsv.report.json"]);
    expect(JSON.parse(String((await store.get("output/a.tsv.report.json"))?.bytes))).toMatchObject({
      status: "failed",
      error: { message: expect.stringContaining("the replay was interrupted") },
    });
    const open = await minio.client.send(new ListMultipartUploadsCommand({ Bucket: name, Prefix: "output/a.h5" }));
    expect(open.Uploads ?? []).toEqual([]);
  });

  test("Ctrl-C between an output and its rejects exits 3 and says so, and --skip-existing redoes that job", async () => {
    const { name, url, state } = await bucketWith({
      "a.tsv": BAD,
      "b.tsv": GOOD,
      [OUTPUT]: EARLIER,
      [REJECTS]: EARLIER,
    });
    const args = ["convert", url("a.tsv"), url("b.tsv"), "--bad-rows", "skip", "--json"];
    const { status, stdout, stderr } = await interrupt(name, [...args, "-f"], (request) =>
      nameOf(request).startsWith(`PUT /${OUTPUT}?`) ? "withhold the answer" : undefined,
    );
    expect([status, await state()]).toEqual([3, { output: "new", rejects: "none" }]);
    expect(stderr).toBe(
      `error: ${url("a.tsv")}: ${url(OUTPUT)} was written, but its rejects file was not (interrupted); convert again with -f\n`,
    );
    expect(JSON.parse(stdout)).toMatchObject({ status: "failed", output: { location: url(OUTPUT) } });

    const resume = async () =>
      (await runProgram(process.execPath, [BIN, ...args, "--skip-existing"])).stdout.match(/(?<="status":")\w+/g);
    mischiefs.delete(name);
    expect([await resume(), await state()]).toEqual([["succeeded", "succeeded"], { output: "new", rejects: "new" }]);
    expect(await resume()).toEqual(["skipped", "skipped"]);
  });

  test("a caller who may write and delete, but not read, can still replace an output", async () => {
    const { name, url, state } = await bucketWith({ [OUTPUT]: EARLIER, [REJECTS]: EARLIER });
    mischiefs.set(name, ({ method }) => (method === "HEAD" || method === "GET" ? DENIED : undefined));
    await convert(treeWith(shop, { "a.tsv": GOOD }).at("a.tsv"), { output: url(OUTPUT), force: true });
    expect(await state()).toEqual({ output: "new", rejects: "none" });
  });

  test("the environment gives the owner to every thread's requests, and the encryption header to writes", async () => {
    const { name, url, state } = await bucketWith({ "a.tsv": BAD });
    mischiefs.set(name, ({ method, headers }) => {
      const isEncrypted = method !== "PUT" || headers["x-amz-server-side-encryption"] === "AES256";
      return isEncrypted && headers["x-amz-expected-bucket-owner"] === "111122223333" ? undefined : DENIED;
    });
    const run = (header: string) =>
      runProgram(process.execPath, [BIN, "convert", url("a.tsv"), "--bad-rows", "skip", "-j", "1"], {
        env: { TSV2H5_BUCKET_OWNER: "111122223333", TSV2H5_ENCRYPTION_HEADER: header },
      });
    expect(await run("")).toMatchObject({ status: 1, stderr: expect.stringContaining("set TSV2H5_ENCRYPTION_HEADER") });
    expect(await run("aes")).toMatchObject({ status: 2, stderr: expect.stringContaining("must be AES256") });
    expect([(await run("AES256")).status, await state()]).toEqual([0, { output: "new", rejects: "new" }]);
  });
});
