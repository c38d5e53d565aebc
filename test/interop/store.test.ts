import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { HeadObjectCommand, ListMultipartUploadsCommand, PutBucketVersioningCommand } from "@aws-sdk/client-s3";
import pMap from "p-map";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { GiB, MiB } from "../../core/job/limits.ts";
import { bufferSource, pieces, slice } from "../../core/job/source.ts";
import { isDenied, type Pin, type Store } from "../../core/store/index.ts";
import { s3Client, s3Store } from "../../core/store/s3.ts";
import { advance, enqueue, queuedRuns } from "../../lambda/steps/intake/queue.ts";
import { keysOf, md5, mustPut, storeContract } from "../core/store/contract.ts";
import { type Mischief, type Proxy as S3Proxy, startProxy } from "../core/store/proxy.ts";
import { KMS_KEY, type Minio, startMinio } from "../support/minio.ts";

let minio: Minio;
let proxy: S3Proxy;
let direct: Store;
let proxied: Store;

beforeAll(async () => {
  minio = await startMinio();
  await minio.createBuckets("plain", "versioned");
  proxy = await startProxy(minio.endpoint);
  direct = s3Store(s3Client({ endpoint: minio.endpoint }), "plain");
  proxied = s3Store(s3Client({ endpoint: proxy.endpoint }), "plain", { stallMs: 2000 });
});
afterAll(async () => {
  proxy?.stop();
  await minio?.stop();
});
beforeEach(() => {
  proxy.requests.length = 0;
  proxy.mischief = () => undefined;
});

/** Does each mischief in turn to the requests with this method, and leaves later ones alone. */
function inTurn(method: string, ...mischiefs: Mischief[]): void {
  proxy.mischief = (request) => (request.method === method ? mischiefs.shift() : undefined);
}

describe("the contract", () => storeContract(() => direct));

test("a refusal names the operation, the object and the status", async () => {
  proxy.mischief = () => ({ status: 403, code: "AccessDenied" });
  const error = await proxied.head("a/b.tsv").catch((error: unknown) => error);
  expect(error).toMatchObject({ message: "HeadObject s3://plain/a/b.tsv: access was denied (HTTP 403)" });
  expect(isDenied(error)).toBe(true);
  await expect(keysOf(proxied, "a/")).rejects.toMatchObject({
    message: "ListObjectsV2 s3://plain/a/: AccessDenied (HTTP 403)",
  });
});

test("an archived object is an input error that says to restore it", async () => {
  const pin = await mustPut(direct, "cold.tsv", "a");
  inTurn("GET", { status: 403, code: "InvalidObjectState", details: "<StorageClass>DEEP_ARCHIVE</StorageClass>" });
  await expect(slice(proxied.open("cold.tsv", pin), 0, 1)).rejects.toMatchObject({
    kind: "input",
    message: expect.stringMatching(/^s3:..plain.cold.tsv is archived in DEEP_ARCHIVE; restore it/),
  });
  expect(proxy.requests).toHaveLength(1);
});

test.each<Mischief>([
  { status: 301, code: "PermanentRedirect", headers: { "x-amz-bucket-region": "eu-south-1" } },
  { status: 400, code: "AuthorizationHeaderMalformed", headers: { "x-amz-bucket-region": "eu-south-1" } },
])("a bucket in a region that the SDK cannot follow it to is named with its region: $code", async (refusal) => {
  proxy.mischief = () => refusal;
  const message = expect.stringContaining("bucket plain is in another region, eu-south-1; set AWS_REGION=eu-south-1");
  await expect(proxied.head("a")).rejects.toMatchObject({ kind: "settings", message });
  await expect(proxied.get("a")).rejects.toMatchObject({ kind: "settings", message });
});

describe("what a bucket's requests must carry", () => {
  const storeWith = (options: object) => s3Store(s3Client({ endpoint: proxy.endpoint }), "plain", options);
  const long = () => Readable.from([Buffer.alloc(17 * MiB)]);

  async function writeInEveryWay(store: Store): Promise<string[]> {
    await mustPut(store, "way/put", "a");
    await store.upload("way/short", Readable.from([Buffer.from("a")]));
    await store.upload("way/long", long());
    const multipart = await store.createMultipart("way/parts");
    await store.putPart(multipart, 1, Buffer.from("a"));
    await store.completeMultipart(multipart, [{ number: 1, size: 1 }]);
    return keysOf(store, "way/");
  }

  test("every request names the expected owner", async () => {
    const store = storeWith({ owner: "111122223333" });
    const keys = await writeInEveryWay(store);
    const pin = await mustPut(store, "owned", "a");
    await slice(store.open("owned", pin), 0, 1);
    await store.get("owned");
    await store.removeIfMatch("owned", pin.etag);
    await store.abortMultipart(await store.createMultipart("owned"));
    await store.remove(keys);
    const owners = proxy.requests.map(({ headers }) => headers["x-amz-expected-bucket-owner"]);
    expect([...new Set(owners)]).toEqual(["111122223333"]);
    inTurn("HEAD", { status: 403, code: "AccessDenied" });
    await expect(store.head("a")).rejects.toThrow("check that account 111122223333 owns the bucket");
  });

  test.each([{ encryptionHeader: "AES256" }, { encryptionHeader: "aws:kms", kmsKey: KMS_KEY }])(
    "every new object meets a policy that demands $encryptionHeader",
    async (access) => {
      proxy.mischief = ({ method, url = "", headers }) => {
        const isNewObject = url.includes("?uploads") || (method === "PUT" && !url.includes("uploadId"));
        const isMet =
          headers["x-amz-server-side-encryption"] === access.encryptionHeader &&
          headers["x-amz-server-side-encryption-aws-kms-key-id"] === access.kmsKey;
        // S3 refuses the header on any other request.
        return isNewObject === isMet ? undefined : { status: 403, code: "AccessDenied" };
      };
      await expect(proxied.upload("way/long", long())).rejects.toThrow("set TSV2H5_ENCRYPTION_HEADER");
      const keys = await writeInEveryWay(storeWith(access));
      const heads = keys.map((Key) => minio.client.send(new HeadObjectCommand({ Bucket: "plain", Key })));
      const stored = (await Promise.all(heads)).map(({ ServerSideEncryption }) => ServerSideEncryption);
      expect(stored).toEqual(Array(4).fill(access.encryptionHeader));
    },
  );
});

test("a signal cancels a request that is still waiting for credentials", async () => {
  const client = s3Client({ endpoint: proxy.endpoint, credentials: () => new Promise(() => {}) });
  await expect(s3Store(client, "plain", { signal: AbortSignal.timeout(20) }).head("a")).rejects.toThrow("cancelled");
});

test("a listing says when each object was stored", async () => {
  await mustPut(direct, "dated", "");
  const ages: number[] = [];
  for await (const { modifiedAt = 0 } of direct.list("dated")) ages.push(Math.abs(Date.now() - modifiedAt));
  expect(ages.map((age) => age < 60_000)).toEqual([true]);
});

describe("a pinned object", () => {
  const bytes = randomBytes(8 * MiB);
  let pin: Pin;
  beforeEach(async () => {
    pin = await mustPut(direct, "source", bytes);
  });

  async function readAll(): Promise<string> {
    const source = proxied.open("source", pin);
    const read: Buffer[] = [];
    try {
      for await (const piece of pieces(source, MiB)) read.push(piece);
    } finally {
      await source.close();
    }
    return md5(Buffer.concat(read));
  }

  test("is read in order through one GET", async () => {
    expect(await readAll()).toBe(md5(bytes));
    expect(proxy.requests.map(({ headers }) => headers.range)).toEqual([`bytes=0-${8 * MiB - 1}`]);
  });

  test("is sampled by exact ranges over one connection", async () => {
    const source = proxied.open("source", pin);
    for (const at of [4_000_000, 0, 7_000_000]) await slice(source, at, at + 100);
    await source.close();
    expect(proxy.requests.map(({ headers }) => headers.range)).toEqual([
      "bytes=4000000-4000099",
      "bytes=0-99",
      "bytes=7000000-7000099",
    ]);
    expect(new Set(proxy.requests.map(({ socket }) => socket)).size).toBe(1);
  });

  test("resumes, still pinned, after bodies that are cut and that stall", async () => {
    inTurn(
      "GET",
      { cutAfter: 1_500_000 },
      { stallAfter: 1_000_000 },
      { cutAfter: 0 },
      { status: 503, code: "SlowDown" },
    );
    expect(await readAll()).toBe(md5(bytes));
    expect(proxy.requests.map(({ headers }) => headers["if-match"])).toEqual(Array(5).fill(`"${pin.etag}"`));
    expect(Number(/\d+/.exec(proxy.requests.at(-1)?.headers.range ?? ""))).toBeGreaterThan(2_000_000);
  });

  test("is superseded if it was replaced while its body was cut", async () => {
    proxy.mischief = async () => {
      if (proxy.requests.length === 1) return { cutAfter: 1_500_000 };
      await mustPut(direct, "source", randomBytes(8 * MiB));
      return undefined;
    };
    await expect(readAll()).rejects.toMatchObject({ kind: "superseded" });
  });

  test("gives up, with a fault, on bodies that never give a byte", async () => {
    proxy.mischief = () => ({ cutAfter: 0 });
    await expect(readAll()).rejects.toMatchObject({ code: "ECONNRESET" });
  });

  test("is read by its version after a newer one is written", async () => {
    const VersioningConfiguration = { Status: "Enabled" } as const;
    await minio.client.send(new PutBucketVersioningCommand({ Bucket: "versioned", VersioningConfiguration }));
    const store = s3Store(minio.client, "versioned");
    const old = await mustPut(store, "a", "old");
    const { versionId } = await mustPut(store, "a", "new");
    expect(await store.head("a")).toMatchObject({ versionId });
    expect(String(await slice(store.open("a", old), 0, 3))).toBe("old");
  });
});

test("a small object is fetched again if its body is cut or stalls", async () => {
  await mustPut(direct, "small", "0123456789");
  inTurn("GET", { cutAfter: 4 }, { stallAfter: 4 });
  expect(String((await proxied.get("small"))?.bytes)).toBe("0123456789");
});

test("a write that meets conflicts is tried again, each time after a longer wait", async () => {
  const times: number[] = [];
  proxy.mischief = () =>
    times.push(performance.now()) <= 4 ? { status: 409, code: "ConditionalRequestConflict" } : undefined;
  expect(await proxied.put("contended", Buffer.from("a"), { condition: "absent" })).toMatchObject({ size: 1 });
  for (const [index, least] of [20, 45, 95, 195].entries())
    expect(times[index + 1] - times[index]).toBeGreaterThan(least);
});

test("the queue is read past a listing's first page of 1,000 tickets", async () => {
  const upload = (id: string) => ({ id, key: `input/${id}.tsv`, etag: "e" });
  const ids = Array.from({ length: 1003 }, (_, index) => `file-${index}`);
  await pMap(ids, (id) => enqueue(direct, upload(id)), { concurrency: 16 });
  const runsOf = await queuedRuns(direct);
  expect(ids.flatMap((id) => runsOf(upload(id).key))).toEqual(ids);
  const start = vi.fn(async () => "running" as const);
  await advance({ store: direct, filesInFlight: 1002, start, createdAt: async () => 0 });
  expect(start).toHaveBeenCalledTimes(1002);
});

test("a missing bucket is a fault, not a missing object", async () => {
  await expect(s3Store(minio.client, "absent").get("a")).rejects.toMatchObject({ name: "NoSuchBucket" });
});

test("lib-storage cuts a stream into the parts that it is told to", async () => {
  const sizes = async (size?: number) => {
    proxy.requests.length = 0;
    await proxied.upload("stream", Readable.from(Array(40).fill(Buffer.alloc(MiB))), { size });
    const parts = proxy.requests.filter(({ method }) => method === "PUT");
    expect(parts.map(({ headers }) => "x-amz-checksum-crc32" in headers)).not.toContain(false);
    return parts.map(({ headers }) => Number(headers["content-length"])).sort((a, b) => b - a);
  };
  expect(await sizes()).toEqual([16 * MiB, 16 * MiB, 8 * MiB]);
  expect(await sizes(300 * GiB)).toEqual([32_212_255, 40 * MiB - 32_212_255]);
});

test("a refused stream leaves no open upload", async () => {
  await mustPut(direct, "taken", "a");
  expect(
    await direct.upload("taken", Readable.from([Buffer.alloc(17 * MiB)]), { condition: "absent" }),
  ).toBeUndefined();
  const open = await minio.client.send(new ListMultipartUploadsCommand({ Bucket: "plain", Prefix: "taken" }));
  expect(open.Uploads ?? []).toEqual([]);
});

test("a part of a source is refused if it is damaged on the way, and no upload stays open", async () => {
  const source = bufferSource(Buffer.alloc(17 * MiB, "a"));
  inTurn("PUT", "corrupt the body");
  const body = { source, [Symbol.asyncIterator]: () => pieces(source, MiB) };
  await expect(proxied.upload("damaged-source", body)).rejects.toThrow(/did not match|does not match/);
  const open = await minio.client.send(new ListMultipartUploadsCommand({ Bucket: "plain", Prefix: "damaged-source" }));
  expect(open.Uploads ?? []).toEqual([]);
});

test("a part carries its MD5, and is refused if it is damaged on the way", async () => {
  const upload = await proxied.createMultipart("damaged");
  inTurn("PUT", "corrupt the body");
  await expect(proxied.putPart(upload, 1, Buffer.from("abc"))).rejects.toThrow(/did not match|does not match/);
  expect(proxy.requests.at(-1)?.headers["content-md5"]).toBe(Buffer.from(md5("abc"), "hex").toString("base64"));
});

describe("completing an upload", () => {
  async function complete(key: string, ...mischiefs: Mischief[]) {
    const upload = await direct.createMultipart(key);
    await direct.putPart(upload, 1, Buffer.from("abc"));
    inTurn("POST", ...mischiefs);
    const completion = await proxied.completeMultipart(upload, [{ number: 1, size: 3 }], "absent");
    return [completion, (await direct.get(key))?.bytes.toString()];
  }

  test("may have worked although it is not called completed", async () => {
    expect(await complete("unanswered", "lose the answer")).toEqual([expect.stringMatching(/lost|refused/), "abc"]);
  });

  test("loses it on a conflict", async () => {
    expect(await complete("crossed", { status: 409, code: "ConditionalRequestConflict" })).toEqual(["lost", undefined]);
  });

  test("lists the parts again if one was sent again meanwhile", async () => {
    expect(await complete("resent", { status: 400, code: "InvalidPart" })).toEqual(["completed", "abc"]);
    expect(proxy.requests.map(({ method }) => method)).toEqual(["GET", "POST", "GET", "POST"]);
  });
});
