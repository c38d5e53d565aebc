import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { ALL_TYPES } from "../../../core/job/column-types.ts";
import { convert } from "../../../library/convert/convert.ts";
import { numbered, PARTS, reader } from "./reading.ts";

const { read, refusal } = reader();

test("a URL is called one, and leaves no folder", async () => {
  await expect(convert("https://example.invalid/parts.tsv")).rejects.toThrow(/it is a URL.*curl/);
  expect(existsSync("https:")).toBe(false);
});

test.each([
  ["JSON Lines", numbered(5, (n) => `{"id":${n},"part":"nut, M4"}`)],
  ["JSON Lines", numbered(5, (n) => `{"id": ${n}, "tags": [${n}]}`)],
  ["JSON,", `${JSON.stringify([{ id: 1, part: "nut" }], null, 2)}\n`],
])("%s is named, and its lines are kept whole", async (format, text) => {
  const { cells, warnings } = await read(text);
  expect(warnings).toEqual([expect.stringContaining(`the file is ${format}`)]);
  expect(cells).toEqual({ column_1: text.trimEnd().split("\n") });
  expect((await read(text, { delimiter: "tab", header: false })).warnings).toEqual([]);
});

test.each([
  ["LZ4", "04224d186440a7"],
  ["LZMA", "5d00008000ffff"],
  ["the .Z format of compress", "1f9d9069c8"],
  ["Snappy", "ff060000734e61507059"],
  ["a 7z archive", "377abcaf271c0004"],
  ["a RAR archive", "526172211a070100"],
])("%s is named, and not taken for text in another encoding", async (format, start) => {
  const { message } = await refusal(Buffer.from(start + "c3fe81".repeat(40), "hex"));
  expect(message).toContain(`${format}, which is not read; unpack it first`);
});

test("a table whose first column holds JSON is a table", async () => {
  expect(await read(numbered(5, (n) => `{"id": ${n}}\t${n}`))).toMatchObject({
    types: ["text", "int64"],
    warnings: [],
  });
});

test.each([
  [{ types: { weight: "flaot32" } }, "did you mean float32?"],
  [{ types: { weight: "Int8" } }, "did you mean int8?"],
  [{ types: { part: "string" } }, "did you mean text?"],
  [{ types: { part: "picture" } }, `no type “picture”; the types are ${ALL_TYPES}`],
  [{ types: { int8: "id" } }, "“id=int8”"],
  [{ matrix: ["x=1,3:double"] }, "did you mean float64?"],
])("the mistyped %j gets its own message", async (settings, message) => {
  expect(await refusal(PARTS, settings)).toEqual({ kind: "settings", message: expect.stringContaining(message) });
});
