import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CHILD_BYTES, NODE } from "../../../core/hdf5/chunk-index.ts";
import { loadH5wasm } from "../../../core/hdf5/h5wasm.ts";
import { seal } from "../../../core/hdf5/seal.ts";
import { convert } from "../../../library/convert/convert.ts";
import { verify } from "../../../library/verify/verify.ts";
import { cellsOf, runCli, workshop } from "../../support/outputs.ts";

const shop = workshop();
const TABLE = "part\tmass\tday\nbolt\t1.25\t2024-01-30\nwasher\t0.5\t2024-01-31\n";
const SKELETON_LENGTH = 88;
const KEY_BYTES = 24;

async function converted(text: string, settings = {}): Promise<[input: string, output: string]> {
  const [input, output] = [shop.path("table.tsv"), shop.path("table.h5")];
  writeFileSync(input, text);
  await convert(input, { ...settings, output });
  return [input, output];
}

/** Changes an output as a mistake in our writer would: the seal fits it, and our own reader gives the same cells. */
async function withMistake(text: string, settings: object, plant: (bytes: Buffer) => void) {
  const [input, output] = await converted(text, settings);
  const [bytes, cells] = [readFileSync(output), await cellsOf(output)];
  plant(bytes);
  seal(bytes.subarray(0, bytes.readUInt32LE(SKELETON_LENGTH)));
  writeFileSync(output, bytes);
  expect(await cellsOf(output)).toEqual(cells);
  return runCli("verify", input, output);
}

const lastLine = async (input: string, output: string) => (await verify([input], output)).split("\n").at(-1);

test.each([
  {},
  { compact: true },
  { records: true, types: { mass: "float16" } },
  { anndata: true, sparse: true },
  { matrix: ["x=2-2"], headerLines: 2 },
])("the HDF5 library reads all of an output made with %j", async (settings) => {
  expect(await lastLine(...(await converted(TABLE, settings)))).toBe(
    "the HDF5 library agrees on the structure and on a sample of rows",
  );
});

test("a chunk that HDF5 does not find in the index fails", async () => {
  // Our reader never looks at a node's closing key. HDF5 takes the rows from that key on for unwritten.
  const { status, stderr } = await withMistake(TABLE, {}, (bytes) => {
    const closingKey = bytes.indexOf("TREE") + NODE.bytes + KEY_BYTES + CHILD_BYTES;
    bytes.fill(0, closingKey, closingKey + KEY_BYTES);
  });
  expect(stderr).toMatch(/tsv2h5 and the HDF5 library disagree on row 1 of \/part in .*table\.h5/);
  expect(status).toBe(1);
});

test("a datatype that HDF5 refuses fails", async () => {
  const float64 = Buffer.from([0x11, 0x20, 63, 0, 8, 0, 0, 0]);
  const { status, stderr } = await withMistake(TABLE, {}, (bytes) => bytes.writeUInt8(0x01, bytes.indexOf(float64)));
  expect(stderr).toMatch(/\/mass cannot be read by the HDF5 library \(.*version/);
  expect(status).toBe(1);
});

test("a heap on which HDF5 would loop fails, and is not given to it", async () => {
  const { status, stderr } = await withMistake(TABLE, {}, (bytes) => {
    // No row uses the objects that follow the last cell.
    const afterCells = bytes.indexOf("2024-01-31") + 16;
    bytes.fill(0, afterCells, afterCells + 16);
  });
  expect(stderr).toMatch(/the heap at byte \d+, which holds row 1 of \/\w+, is broken/);
  expect(status).toBe(1);
});

test("a flipped bit in an attribute that no cell depends on fails", async () => {
  const [input, output] = await converted(TABLE, { types: { day: "date" } });
  const bytes = readFileSync(output);
  bytes.write("Calendar", bytes.indexOf("calendar"));
  writeFileSync(output, bytes);
  await expect(verify([input], output)).rejects.toThrow("is damaged: its structure fails its checksum");
});

test("what cannot be compared is named, and does not fail", async () => {
  const [input, output] = await converted(`${TABLE}${"long ".repeat(4e6)}\t1\t2024-02-01\n`);
  const file = new (await loadH5wasm()).File(output, "a");
  file.create_dataset({ name: "links", data: [file.create_reference()] });
  file.create_external_link("other.h5", "/", "elsewhere");
  file.close();
  expect((await lastLine(input, output))?.split("; ").slice(1).sort()).toEqual([
    "left out for their size: “rows of /part”",
    "left out for their type: “/links”",
    "left out since tsv2h5 does not read them: “/elsewhere”",
  ]);
});

test("of a wide table, only a sample is opened", async () => {
  const names = Array.from({ length: 500 }, (_, at) => `c${at}`);
  const files = await converted(`${names.join("\t")}\n${names.map((_, at) => at).join("\t")}\n`);
  expect(await lastLine(...files)).toContain("agrees on a sample of the structure");
});
