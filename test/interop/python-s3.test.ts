// The Python package against MinIO, through a proxy that counts what it fetches. Its other tests are in python/tests.
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { PutObjectCommand } from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { generate } from "../../bench/generate.ts";
import { downloadLengths, type Proxy as HttpProxy, startProxy } from "../core/store/proxy.ts";
import { type Minio, startMinio } from "../support/minio.ts";
import { runCli, workshop } from "../support/outputs.ts";
import { outputOf, runProgram } from "../support/program.ts";
import { pythonJson } from "../support/python.ts";

/** TSV2H5_S3_READ_BYTES=1e9 tries it on a gigabyte. */
const INPUT_BYTES = Number(process.env.TSV2H5_S3_READ_BYTES ?? 60e6);

const { path, convert } = workshop();
const files = {
  plain: path("plain.h5"),
  packed: path("packed.h5"),
  repacked: path("repacked.h5"),
  journeys: path("journeys.h5"),
};
const DAYS = 40;
/** Enough to give the listing of their folder a second page. */
const OTHER_OBJECTS = 1000;
let minio: Minio;
let proxy: HttpProxy;

async function uploadDays(): Promise<void> {
  const output = await readFile(await convert("id\tnote\n7\tseven\n"));
  const put = (Key: string, Body: Buffer | string) =>
    minio.client.send(new PutObjectCommand({ Bucket: "data", Key, Body }));
  for (let day = 0; day < DAYS; day++) await put(`sales/day=${day}/a b.h5`, output);
  for (const key of ["sales/_temporary/a.h5", "sales/day=0/a.h5.report.json", "sales-old/a.h5"]) await put(key, output);
  for (let at = 0; at < OTHER_OBJECTS; at++) await put(`sales/day=1/inputs/${at}.tsv`, "id\n");
}

beforeAll(async () => {
  const input = path("pairs.tsv");
  await generate("text", input, { bytes: INPUT_BYTES });
  expect((await runCli("convert", input, "-o", files.plain, "-q")).status).toBe(0);
  const packing = ["--strings", "packed", "--compress", "gzip:1"];
  expect((await runCli("convert", input, "-o", files.packed, "-q", ...packing)).status).toBe(0);
  const journeys = path("journeys.tsv");
  await generate("journeys", journeys, { bytes: INPUT_BYTES });
  expect((await runCli("convert", journeys, "-o", files.journeys, "-q", "--compact")).status).toBe(0);
  await outputOf("h5repack", [files.plain, files.repacked]);
  minio = await startMinio();
  await minio.createBuckets("data");
  for (const [name, file] of Object.entries(files)) {
    const params = { Bucket: "data", Key: `${name}.h5`, Body: createReadStream(file) };
    await new Upload({ client: minio.client, params }).done();
  }
  await uploadDays();
  proxy = await startProxy(minio.endpoint);
  vi.stubEnv("AWS_ENDPOINT_URL", proxy.endpoint);
  vi.stubEnv("PYTHONPATH", "python/src");
});

afterEach(() => {
  proxy.mischief = () => undefined;
});

afterAll(async () => {
  vi.unstubAllEnvs();
  await proxy?.stop();
  await minio?.stop();
});

test.each([
  ["plain", 1.5e6],
  ["packed", 4e6],
  ["repacked", 12e6],
] as const)("40 random rows of the %s file take under %d bytes of it", async (name, maxBytes) => {
  proxy.requests.length = 0;
  const matches = await pythonJson(
    `
    import h5py, json, random, sys, tsv2h5
    table, local = tsv2h5.open(sys.argv[1]), h5py.File(sys.argv[2])
    rows = random.Random(0).sample(range(len(table)), 40)
    got = [table[row] for row in rows[:10]] + table.__getitems__(rows[10:])
    print(json.dumps([pair == {name: local[name].asstr()[row] for name in local} for row, pair in zip(rows, got)]))
    `,
    `s3://data/${name}.h5`,
    files.plain,
  );
  expect(matches).toEqual(Array(40).fill(true));
  const { size } = await stat(files[name]);
  const lengths = downloadLengths(proxy, size);
  const fetched = lengths.reduce((sum, length) => sum + length);
  console.log(`${name}: ${fetched} of ${size} bytes, in ${lengths.length} requests`);
  expect(fetched).toBeLessThan(maxBytes);
});

test.each(["fork", "spawn"])("under %s, workers read the same batches from S3 as from the disk", async (method) => {
  const matches = await pythonJson(
    `
    import itertools, json, sys, tsv2h5
    from torch.utils.data import DataLoader
    remote, local = tsv2h5.open("s3://data/p*.h5"), tsv2h5.open(sys.argv[2:])
    assert remote[-1] == local[-1]
    batches = lambda table: table.batches(64, shuffle=True, workers=2, block_rows=1024)
    loader = DataLoader(batches(remote), batch_size=None, num_workers=2, multiprocessing_context=sys.argv[1], timeout=120)
    print(json.dumps([got == expected for got, expected in itertools.islice(zip(loader, batches(local)), 4)]))
    `,
    method,
    files.packed,
    files.plain,
  );
  expect(matches).toEqual([true, true, true, true]);
});

test("an object that is missing or has been replaced is an error that says so", async () => {
  const errors = await pythonJson(
    `
    import json, s3fs, sys, tsv2h5
    def error_of(read):
        try: read()
        except OSError as error: return f"{type(error).__name__}: {error}"
    bucket = s3fs.S3FileSystem()
    bucket.copy("data/plain.h5", "data/changing.h5")
    reading, closed = tsv2h5.open("s3://data/changing.h5"), tsv2h5.open("s3://data/changing.h5")
    reading[0]
    bucket.copy("data/repacked.h5", "data/changing.h5")
    reads = lambda: tsv2h5.open("s3://data/none.h5"), lambda: closed[5], lambda: reading[5]
    print(json.dumps([error_of(read) for read in reads]))
    `,
  );
  const changed = expect.stringMatching(/^DamagedFileError: .*changing.h5' has changed since it was opened/);
  expect(errors).toEqual([expect.stringMatching(/^FileNotFoundError: .*none.h5/), changed, changed]);
});

test.each(["s3://data/sales", "s3://data/sales/"])("%s opens as a table, with its partitions", async (folder) => {
  const table = await pythonJson(
    `
    import json, pickle, sys, tsv2h5
    table = pickle.loads(pickle.dumps(tsv2h5.open(sys.argv[1], source_column="file")))
    print(json.dumps(table.to_pandas().to_dict("records")))
    `,
    folder,
  );
  const rowOf = (day: number) => ({ id: 7, note: "seven", day, file: `s3://data/sales/day=${day}/a b.h5` });
  expect(table).toEqual(Array.from({ length: DAYS }, (_, day) => rowOf(day)));
});

test("a prefix with no output is an error that says so", async () => {
  const opening = pythonJson(`import tsv2h5; tsv2h5.open("s3://data/sales/day=1/inputs")`);
  await expect(opening).rejects.toThrow(/FileNotFoundError: .*No output.*inputs/);
});

const isForOutput = ({ url = "" }: { readonly url?: string | undefined }) => url.endsWith(".h5");

/** Holds back each request for an output until `count` of that method wait together, so that fewer never finish. */
function holdUntilInFlight(method: string, count: number): void {
  const waiting: (() => void)[] = [];
  proxy.mischief = async (request) => {
    if (request.method !== method || !isForOutput(request)) return undefined;
    await new Promise<void>((resolve) => {
      if (waiting.push(resolve) >= count) for (const release of waiting) release();
    });
    return undefined;
  };
}

test.each([
  ["a folder", `"s3://data/sales"`, "GET", { GET: DAYS }],
  ["a pattern", `"s3://data/sales/day=*/*b.h5"`, "GET", { GET: DAYS, HEAD: 1 }],
  ["a list", `[f"s3://data/sales/day={day}/a b.h5" for day in range(${DAYS})]`, "HEAD", { GET: DAYS, HEAD: DAYS }],
])("opening %s has eight requests in flight, and makes none that it need not", async (_, files, held, counts) => {
  proxy.requests.length = 0;
  holdUntilInFlight(held, 8);
  expect(await pythonJson(`import tsv2h5; print(len(tsv2h5.open(${files})))`)).toBe(DAYS);
  const made: Record<string, number> = {};
  for (const { method = "" } of proxy.requests.filter(isForOutput)) made[method] = (made[method] ?? 0) + 1;
  expect(made).toEqual(counts);
});

test.each(["plain", "packed"])("opening the large %s file fetches only its two ends", async (name) => {
  proxy.requests.length = 0;
  await pythonJson(`import sys, tsv2h5; print(len(tsv2h5.open(sys.argv[1])))`, `s3://data/${name}.h5`);
  expect(proxy.requests.map(({ method }) => method)).toEqual(["HEAD", "GET", "GET"]);
});

/** Runs a script on one object, and gives what it printed, its count of requests, and the share of the file fetched. */
async function measured(name: keyof typeof files, script: string) {
  proxy.requests.length = 0;
  const printed = await pythonJson(script, `s3://data/${name}.h5`);
  const { size } = await stat(files[name]);
  const share = downloadLengths(proxy, size).reduce((sum, length) => sum + length) / size;
  console.log(`${name}: ${proxy.requests.length} requests, ${share.toFixed(2)} of the file`);
  return { printed, requests: proxy.requests.length, share };
}

// With blocks of 1,024 rows, and each column fetched by itself, these took 1,119, 1,426, 1,203 and 193 requests.
test.each([
  ["plain", 0, 111],
  ["plain", 2, 142],
  ["packed", 0, 150],
  ["journeys", 0, 19],
] as const)(
  "a shuffled epoch of the %s file, on %d workers, fetches it about once in few requests",
  async (name, n, maxRequests) => {
    const { printed, requests, share } = await measured(
      name,
      `
    import sys, tsv2h5
    table = tsv2h5.open(sys.argv[1])
    batches = table.batches(256, shuffle=True, workers=${Math.max(1, n)})
    if ${n}:
        from torch.utils.data import DataLoader
        batches = DataLoader(batches, batch_size=None, num_workers=${n}, timeout=120)
    assert sum(len(batch[table.columns[0]]) for batch in batches) == len(table)
    print(len(table))
    `,
    );
    expect(printed).toBeGreaterThan(0);
    expect(requests).toBeLessThanOrEqual((maxRequests * INPUT_BYTES) / 60e6);
    expect(share).toBeLessThan(1.5);
  },
);

test("a query fetches little more than the chunks that may match", async () => {
  const { printed, share } = await measured(
    "journeys",
    `
    import sys, tsv2h5
    table = tsv2h5.open(sys.argv[1])
    last = tsv2h5.open(sys.argv[1], columns=["start"])[-100]["start"]
    print(len(table.filter([("start", ">=", last)])))
    `,
  );
  expect(printed).toBeGreaterThanOrEqual(100);
  expect(share).toBeLessThan(0.25);
});

test("a forked child that collects garbage on its event loop leaves its parent's session alone", async () => {
  const script = `
import fsspec.asyn, gc, os, sys, time, tsv2h5
async def collect(): gc.collect()
table = tsv2h5.open("s3://data/plain.h5")
first = table[0]
table.close()
gc.disable()
if os.fork() == 0:
    assert table[0] == first
    fsspec.asyn.sync(fsspec.asyn.get_loop(), collect)
    time.sleep(0.3)
    gc.collect()
    print("read", flush=True)
    os._exit(0)
os.wait()
assert table[0] == first`;
  const { status, stdout, stderr } = await runProgram("python3", ["-W", "ignore::DeprecationWarning", "-c", script]);
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: "read\n", stderr: "" });
});

test.each(["--strings=vlen", "--compact"])(
  "lists and vectors are the same from S3 as from the disk (%s)",
  async (flag) => {
    const row = (n: number) =>
      n % 9 === 4 ? `${n}\t\t\t` : `${n}\t[${Array(n % 5).fill(n)}]\t[${Array(n % 3).fill(`"w${n}"`)}]\t[${n}, 0.5]`;
    const table = `n\tids\twords\tv\n${Array.from({ length: 30_000 }, (_, n) => `${row(n)}\n`).join("")}`;
    const types = ["ids=list<int32>", "words=list<text>", "v=float32[2]"].flatMap((type) => ["--type", type]);
    const [local, Key] = [await convert(table, flag, ...types), `lists/${flag}.h5`];
    await minio.client.send(new PutObjectCommand({ Bucket: "data", Key, Body: await readFile(local) }));
    const read = await pythonJson(
      `
    import json, sys, tsv2h5
    remote, local = map(tsv2h5.open, sys.argv[1:])
    batch = lambda table: table.batches(9, shuffle=True, block_rows=1024)[0]
    for read in (batch, lambda table: table[[29_999, 0, 4, 15]], lambda table: table[15:16], lambda table: table[7]):
        assert repr(read(remote)) == repr(read(local))
    assert remote.to_arrow().equals(local.to_arrow())
    print(json.dumps(remote.subset([2, 4, 15]).to_arrow().to_pydict()))
    `,
      `s3://data/${Key}`,
      local,
    );
    expect(read).toEqual({
      n: [2, 4, 15],
      ids: [[2, 2], null, []],
      words: [["w2", "w2"], null, []],
      v: [[2, 0.5], null, [15, 0.5]],
    });
  },
);
