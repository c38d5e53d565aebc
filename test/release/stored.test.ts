// What users stored with any release must open, whole, in this build.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { BUCKET_NAME, entryOf, keyOf, readJson, replay, tableIn } from "./observe.ts";
import { CHECKOUT, RELEASES, scratchFolder, tsv2h5 } from "./releases.ts";

/** Every field of a JSON value with its type, such as `.columns[].name: string`. */
function fieldsOf(value, path = "") {
  if (Array.isArray(value)) return [`${path}: array`, ...new Set(value.flatMap((item) => fieldsOf(item, `${path}[]`)))];
  if (typeof value !== "object" || value === null) return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, item]) => fieldsOf(item, `${path}.${key}`));
}

/** A new report has every field of a stored one, and the same facts. Times, sizes and wording may differ. */
function expectSameReport(report, stored) {
  const fields = fieldsOf(report);
  // A later build may have fewer warnings or notes to give.
  const lost = fieldsOf(stored).filter((field) => !fields.includes(field) && !/^\.(warnings|notes)\[/.test(field));
  expect(lost).toEqual([]);
  const { timings, runId, output, warnings, notes, error, ...facts } = stored;
  expect(report).toMatchObject({ ...facts, ...(error && { error: { kind: error.kind, line: error.line } }) });
}

/** Serves a folder as a bucket that can be listed and read, with no deployment. Gives the server's URL. */
async function serveBucket(folder, metadata) {
  const etagOf = (key) =>
    `"${createHash("md5")
      .update(readFileSync(join(folder, key)))
      .digest("hex")}"`;
  const sizeOf = (key) => statSync(join(folder, key)).size;
  const keys = readdirSync(folder, { recursive: true })
    .filter((key) => statSync(join(folder, key)).isFile())
    .sort();
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const key = decodeURIComponent(pathname.slice(`/${BUCKET_NAME}/`.length));
    if (request.headers["x-amz-target"]?.startsWith("AmazonSSM.")) return response.end('{"Parameters":[]}');
    if (searchParams.has("list-type")) {
      const entries = keys
        .filter((key) => key.startsWith(searchParams.get("prefix") ?? ""))
        .map((key) => `<Contents><Key>${key}</Key><Size>${sizeOf(key)}</Size><ETag>${etagOf(key)}</ETag></Contents>`);
      return response.end(`<ListBucketResult>${entries.join("")}</ListBucketResult>`);
    }
    if (!keys.includes(key)) return response.writeHead(404).end("<Error><Code>NoSuchKey</Code></Error>");
    for (const [name, value] of Object.entries(metadata[key] ?? {})) response.setHeader(`x-amz-meta-${name}`, value);
    response.writeHead(200, { etag: etagOf(key), "content-length": sizeOf(key) }).end(readFileSync(join(folder, key)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

describe.each(RELEASES)("what release $version stored", ({ folder }) => {
  const cwd = scratchFolder();
  cpSync(folder, cwd, { recursive: true });
  const outputs = readdirSync(join(cwd, "expected")).map((name) => {
    const expected = JSON.parse(gunzipSync(readFileSync(join(cwd, "expected", name))).toString());
    writeFileSync(join(cwd, expected.file), gunzipSync(readFileSync(join(cwd, `${expected.file}.gz`))));
    return { name: name.replace(".json.gz", ""), ...expected };
  });

  test.each(outputs)("$name opens with the same columns and values", async ({ file, description, values }) => {
    const table = await tableIn(CHECKOUT, join(cwd, file));
    expect(table.values).toEqual(values);
    expect(table.description).toMatchObject(description);
  });

  test.each(outputs)("$name is inspected, verified and exported as before", async ({ file, inputs, ...expected }) => {
    const [inspected, verified, exported] = await Promise.all([
      tsv2h5(["inspect", file, "--json"], { cwd }),
      tsv2h5(["verify", ...inputs, file], { cwd }),
      tsv2h5(["export", file], { cwd }),
    ]);
    expect(JSON.parse(inspected.stdout)).toMatchObject(expected.inspect);
    const wordsOf = (line) => line.match(/[\p{L}\d]+/gu);
    expect(wordsOf(verified.stdout)).toEqual(expect.arrayContaining(wordsOf(expected.verify)));
    expect(exported.bytes.toString("latin1")).toBe(Buffer.from(expected.export).toString("latin1"));
  });

  test.each(outputs.filter(({ name }) => !name.startsWith("bucket")))(
    "the settings in the report of $name give the same table and report again",
    async ({ name, inputs, report, description, values }) => {
      const { convert } = await entryOf(CHECKOUT, "index");
      const output = join(cwd, "again", name);
      const again = await convert(
        inputs.map((input) => join(cwd, input)),
        { ...report.settings, output },
      );
      expectSameReport(JSON.parse(JSON.stringify(again).replaceAll(`${cwd}/`, "")), report);
      const table = await tableIn(CHECKOUT, output);
      // A new output gives a NUL back where an old one has its symbol.
      const withSymbols = (columns) =>
        columns.map((cells) => cells.map((cell) => cell?.replaceAll?.("\0", "␀") ?? cell));
      expect(withSymbols(table.values)).toEqual(withSymbols(values));
      expect(table.description.columns).toMatchObject(description.columns);
    },
  );

  describe("in a bucket", () => {
    const bucket = join(cwd, "bucket");
    const reports = readdirSync(join(bucket, "output"), { recursive: true })
      .filter((name) => name.endsWith(".report.json"))
      .map((name) => ({ key: `output/${name}`, stored: readJson(bucket, "output", name) }))
      .sort((a, b) => (a.key < b.key ? -1 : 1));
    const withStatus = (status) => reports.filter(({ stored }) => stored.status === status);
    const root = scratchFolder();
    cpSync(join(bucket, "input"), join(root, BUCKET_NAME, "input"), { recursive: true });
    const serving = async () => ({ AWS_ENDPOINT_URL: await serveBucket(bucket, readJson(cwd, "metadata.json")) });

    test.each(withStatus("succeeded"))("tsv2h5.json gives the same values and $key", async ({ key, stored }) => {
      const report = await replay(CHECKOUT, root, keyOf(stored.source.location), 0);
      expectSameReport(report, stored);
      expect(report.output.location).toBe(stored.output.location);
      const output = keyOf(stored.output.location);
      const { values } = await tableIn(CHECKOUT, join(root, BUCKET_NAME, output));
      expect(values).toEqual(outputs.find(({ file }) => file === `bucket/${output}`).values);
      expect(readJson(root, BUCKET_NAME, key)).toEqual(report);
      expect(existsSync(join(root, BUCKET_NAME, `${output}.rejects.tsv`))).toBe(stored.skippedRows > 0);
    });

    test("a folder's tsv2h5.json overrides its parent's, and the failure is reported as before", async () => {
      const [{ stored }] = withStatus("failed");
      expectSameReport(await replay(CHECKOUT, root, keyOf(stored.source.location), 1), stored);
    });

    test("status reads the reports", async () => {
      const { stdout } = await tsv2h5(["status", `s3://${BUCKET_NAME}/input/`, "--json"], {
        env: await serving(),
        status: 1,
      });
      expect(
        stdout
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      ).toMatchObject(reports.map(({ stored }) => stored));
    });

    test("submit takes the outputs for current, and would convert only the failure", async () => {
      const { stdout } = await tsv2h5(["submit", `s3://${BUCKET_NAME}/input/`, "--dry-run"], { env: await serving() });
      const listed = reports.filter(({ stored }) => stdout.includes(keyOf(stored.source.location)));
      expect(listed).toEqual(withStatus("failed"));
    });
  });
});
