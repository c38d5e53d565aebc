import { expect, test } from "vitest";
import type { Settings } from "../../../../core/job/settings.ts";
import { settingsFor, settingsKeys } from "../../../../lambda/steps/convert/settings-files.ts";
import { memoryStore } from "../../../core/store/memory.ts";

async function lookUp(files: Record<string, string>, settings: Settings = {}): Promise<Settings> {
  const store = memoryStore("in");
  for (const [key, text] of Object.entries(files)) await store.put(key, Buffer.from(text));
  return settingsFor({ inputPrefix: "input/", settings }, store, "input/a/b/file.tsv");
}

test("settings come from the props, then each folder from the input prefix down", async () => {
  const files = {
    "tsv2h5.json": '{"anndata": true}',
    "input/tsv2h5.json": '{"header": true, "nulls": ["-"], "compress": "gzip"}',
    "input/a/b/tsv2h5.json": '\ufeff{"nulls": ["?"], "compress": "none"}',
    "input/a/c/tsv2h5.json": '{"allText": true}',
  };
  expect(await lookUp(files, { header: false, extension: "hf5" })).toEqual({
    header: true,
    extension: "hf5",
    nulls: ["?"],
    compress: "none",
  });
});

test("an empty prefix looks from the top of the bucket", () => {
  expect(settingsKeys("", "a/b.tsv")).toEqual(["tsv2h5.json", "a/tsv2h5.json"]);
});

test.each([
  ['{"header": "yes"}', "input/a/tsv2h5.json: header must be true or false, not “yes”"],
  ['{"heder": true}', "input/a/tsv2h5.json: heder is not a setting"],
  ["[]", "input/a/tsv2h5.json: the settings must be an object"],
  ["{header: true}", "input/a/tsv2h5.json is not valid JSON"],
  [
    '{"strings": "fixed"}',
    "the deployment's settings with input/a/tsv2h5.json: anndata reads only variable-length text",
  ],
])("the mistake in %s is named with its file", async (text, message) => {
  await expect(lookUp({ "input/a/tsv2h5.json": text }, { anndata: true })).rejects.toMatchObject({
    kind: "settings",
    message: expect.stringContaining(message),
  });
});
