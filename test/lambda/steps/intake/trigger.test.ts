import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { afterAll, expect, it } from "vitest";
import { oneBucketDeployment } from "../../../../cli/bucket/default-deployment.ts";
import { folderStore } from "../../../../core/store/folder.ts";
import { runSchema } from "../../../../lambda/deployment/payload.ts";
import { creationsIn } from "../../../../lambda/steps/intake/s3-event.ts";
import { trigger } from "../../../../lambda/steps/intake/trigger.ts";

const BUCKET = "tsv2h5-demo";
const root = mkdtempSync(join(tmpdir(), "tsv2h5-trigger-"));
const store = folderStore(root, BUCKET);
afterAll(() => rmSync(root, { recursive: true }));

const recorded = (name: string): unknown => JSON.parse(readFileSync(`events/${name}.json`, "utf8"));
const notification = (object: object, eventName = "ObjectCreated:Put", name = BUCKET) => ({
  Records: [{ eventName, s3: { bucket: { name }, object: { eTag: "e", sequencer: "01", ...object } } }],
});
const bridged = (object: object, type = "Object Created") => ({
  "detail-type": type,
  detail: { bucket: { name: BUCKET }, object: { sequencer: "01", ...object } },
});

async function uploads(event: unknown) {
  const found = creationsIn(event).map((creation) => trigger(oneBucketDeployment(BUCKET), store, creation));
  return (await Promise.all(found)).flat();
}
const put = async (key: string, text: string) => (await store.put(key, Buffer.from(text)))?.etag;

it.each([
  ["s3-put", "input/sample.tsv"],
  ["s3-copy", "input/copies/sample.tsv"],
  ["s3-multipart", "input/año 1+2 100%/C4_200M.tsv-00000-of-00010"],
  ["eventbridge-put", "input/sample.tsv"],
  ["eventbridge-multipart", "input/año 1+2 100%/C4_200M.tsv-00000-of-00010"],
])("finds the key in events/%s.json", async (name, key) => {
  expect(await uploads(recorded(name))).toMatchObject([{ key }]);
});

it("has the recorded ETag in events/sample.tsv", async () => {
  const etag = await put("input/sample.tsv", readFileSync("events/sample.tsv", "utf8"));
  expect(await uploads(recorded("s3-put"))).toMatchObject([{ etag }]);
});

it("gives one upload one name, in whichever shape it comes", async () => {
  expect(await uploads(recorded("s3-multipart"))).toEqual(await uploads(recorded("eventbridge-multipart")));
});

it("gives another name to another key, version, ETag or sequencer", async () => {
  const changes = [{}, { key: "input/x/a.tsv" }, { versionId: "2" }, { eTag: "f" }, { sequencer: "02" }];
  const all = await Promise.all(changes.map((change) => uploads(notification({ key: "input/a.tsv", ...change }))));
  expect(new Set(all.flat().map(({ id }) => id)).size).toBe(changes.length);
});

it.each(["日本語 <x>.tsv", "n".repeat(900)])("makes a name that Step Functions takes from any key", async (name) => {
  const [upload] = await uploads(notification({ key: encodeURIComponent(`input/${name}`) }));
  expect(v.parse(runSchema, { ...upload, startedAt: "" }).key).toBe(`input/${name}`);
});

it.each([
  ["a test event", recorded("s3-test-event")],
  ["a deletion", notification({ key: "input/a.tsv" }, "ObjectRemoved:Delete")],
  ["a deletion from EventBridge", bridged({ key: "input/a.tsv" }, "Object Deleted")],
  ["a change of tags", notification({ key: "input/a.tsv" }, "s3:ObjectCreated:PutTagging")],
  ["another bucket", notification({ key: "input/a.tsv" }, "ObjectCreated:Put", "other")],
  ...[
    "output/a.h5",
    "input/x/",
    "input/.a.tsv",
    "input/x/_SUCCESS",
    "input/x/tsv2h5.json",
    "input/_temporary/0/part-0.csv",
    "input/a.csv.metadata",
    "input/orders_manifest",
  ].map((key): [string, unknown] => [key, notification({ key })]),
])("starts nothing for %s", async (_, event) => {
  expect(await uploads(event)).toEqual([]);
});

it("refuses what is no S3 event", () => {
  expect(() => creationsIn({ Records: [{ body: "{}" }] })).toThrow("this is not an S3 event");
});

it("lets the ETag say whether an EventBridge key was encoded", async () => {
  const [raw, decoded] = [await put("input/a+b.tsv", "raw"), await put("input/a b.tsv", "decoded")];
  expect(await uploads(bridged({ key: "input/a+b.tsv", etag: raw }))).toMatchObject([{ key: "input/a+b.tsv" }]);
  expect(await uploads(bridged({ key: "input/a+b.tsv", etag: decoded }))).toMatchObject([{ key: "input/a b.tsv" }]);
});

it("converts both readings of an EventBridge key when both have its ETag", async () => {
  const [etag] = [await put("input/c+d.tsv", "same"), await put("input/c d.tsv", "same")];
  const found = await uploads(bridged({ key: "input/c+d.tsv", etag }));
  expect(found.map(({ key }) => key)).toEqual(["input/c+d.tsv", "input/c d.tsv"]);
});

it.each([
  ["outside the prefix", "input%2Fa.tsv", "input/a.tsv"],
  ["too long to be a key", `input/${"%C3%B1/".repeat(200)}a.tsv`, `input/${"ñ/".repeat(200)}a.tsv`],
])("rules out a reading of a key that is %s", async (_, key, decoded) => {
  expect(await uploads(bridged({ key, etag: "e" }))).toMatchObject([{ key: decoded }]);
});

it("pins the event's version, but not the version null", async () => {
  const versionOf = async (id: string) =>
    (await uploads(bridged({ key: "input/v.tsv", etag: "e", "version-id": id })))[0]?.versionId;
  expect([await versionOf("3"), await versionOf("null")]).toEqual(["3", undefined]);
});

it("takes the current object for an event with no ETag", async () => {
  const etag = await put("input/bare.tsv", "bare");
  expect(await uploads(bridged({ key: "input/bare.tsv" }))).toMatchObject([{ etag }]);
});
