// Days whose units or time zones differ never join silently: not by a schema, a merge or a folder.
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { convert, openTable } from "../../../library/index.ts";
import { workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";

const shop = workshop();
const NAN = Number.NaN;
const NUMBERS = { types: { v: "float64" } };

/** A file with these cells in its column `v`, or without that column. */
function day(cells) {
  const path = shop.path("day.tsv");
  writeFileSync(
    path,
    cells === undefined
      ? "id\n1\n"
      : `id\tv\n${[cells]
          .flat()
          .map((cell) => `1\t${cell}\n`)
          .join("")}`,
  );
  return path;
}

async function converted(inputs, settings) {
  const { output } = await convert(inputs, { header: true, ...settings, output: shop.path("out.h5") });
  return output.location;
}

async function columnOf(outputs) {
  const table = await openTable(outputs, { select: ["v"] });
  try {
    return { unit: table.columns[0].unit, values: [...table.read(0, table.rows)[0]] };
  } finally {
    table.close();
  }
}

const opened = async (days, settings) =>
  columnOf(await Promise.all(days.map((each) => converted(day(each), settings))));
const merged = async (days, settings) => columnOf(await converted(days.map(day), settings));
const schemaWith = (field) => ({ schema: { fields: [{ name: "id" }, { name: "v", type: "number", ...field }] } });

describe.each([
  NUMBERS,
  { ...NUMBERS, compact: true },
  { ...NUMBERS, records: true },
  { matrix: ["m=id,v:float64"] },
  { matrix: ["m=id,v:float64"], sparse: true },
  { matrix: ["X=id,v:float64"], anndata: true },
])("with %j", (settings) => {
  test.each([
    [["0.12", "12%"], "“v” is in “%” in one, and has no unit in the other's “0.12”", "and also plain numbers"],
    [["$5", "500"], "“v” is in “$” in one, and has no unit in the other's “500”", /but only plain numbers in \S*day/],
    [["$5", "€5"], "“v” is in “$” in one and “€” in the other", "has one sign in “$5”"],
  ])("the days %j make no table", async (days, inFolder, inMerge) => {
    await expect(opened(days, settings)).rejects.toThrow(inFolder);
    await expect(merged(days, settings)).rejects.toThrow(inMerge);
  });

  test.each([opened, merged])("a day of gaps joins any unit", async (join) => {
    expect(await join(["NA", "12%", ""], settings)).toEqual({ unit: "%", values: [NAN, 12, NAN] });
  });
});

test("a day without the column, or with its gaps as text, joins any unit", async () => {
  const outputs = [await converted(day()), await converted(day("NA")), await converted(day("$5"), NUMBERS)];
  expect(await columnOf(outputs)).toEqual({ unit: "$", values: [NAN, NAN, 5] });
  expect(await merged(["$5", undefined], NUMBERS)).toEqual({ unit: "$", values: [5, NAN] });
});

test("a plain number after many gaps is refused when it is read", async () => {
  const days = ["12%", [...Array(5000).fill(""), "7"]];
  await expect(opened(days, { types: { v: "nullable-int8" } })).rejects.toThrow("no unit in the other's “7”");
});

test.each([
  [{ unit: "%", bareNumber: false }, "0.12", /has plain numbers in .*, but the schema gives it the unit “%”/],
  [{ unit: "%" }, "0.12", /has plain numbers in .*, but the schema gives it the unit “%”/],
  [{ unit: "$", type: "integer" }, "500", /has plain numbers in .*, but the schema gives it the unit “\$”/],
  [{ unit: "$" }, "€5", "has “€5” on line 2, but the schema gives it the unit “$”"],
  [{ unit: "$", bareNumber: true }, "€5", "but the schema gives it the unit “$”"],
  [{ unit: "USD" }, "€5", "but the schema gives it the unit “USD”"],
  [{}, "12%", "has “12%” on line 2, but the schema gives it no unit"],
])("the field %j refuses %s", async (field, cell, message) => {
  await expect(converted(day(cell), schemaWith(field))).rejects.toThrow(message);
});

describe.each([opened, merged])("under a schema", (join) => {
  test.each([
    [{ unit: "%" }, ["12%", "NA", "0", undefined], "%", [12, NAN, 0, NAN]],
    [{ unit: "$" }, [["$5", "6"], "$7"], "$", [5, 6, 7]],
    [{ unit: "%", bareNumber: true }, ["12%", "13"], "%", [12, 13]],
    [{ unit: "$", bareNumber: true }, ["$5", "6"], "$", [5, 6]],
    [{ unit: "kg" }, ["5", "6"], "kg", [5, 6]],
    [{ bareNumber: false }, ["€5", "€6"], "€", [5, 6]],
  ])("the field %j joins %j", async (field, days, unit, values) => {
    expect(await join(days, schemaWith(field))).toEqual({ unit, values });
  });

  test("a day with a time zone does not join one without", async () => {
    const days = ["2024-01-30T10:00Z", "2024-01-31T10:00"];
    await expect(join(days, schemaWith({ type: "datetime" }))).rejects.toThrow("give every time a zone");
  });
});

test("the schema that is written from percentages refuses fractions, on the command line and in a bucket", () => {
  const [percentages, fractions] = ["id\tv\n1\t12%\n2\t7.5%\n", "id\tv\n3\t0.12\n"];
  const { run, at, made } = treeWith(shop, { "first.tsv": percentages, "tables/input/second.tsv": fractions });
  const { stdout: schema } = run("schema first.tsv");
  writeFileSync(at("schema.json"), schema);
  writeFileSync(at("tables/input/tsv2h5.json"), `{"schema": ${schema}}`);
  for (const command of [
    "convert tables/input/second.tsv --schema schema.json",
    "replay s3://tables/input/ --root .",
  ]) {
    const { status, stdout, stderr } = run(command);
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining("the schema gives it the unit “%”")]);
  }
  expect(made().filter((name) => name.endsWith(".h5"))).toEqual([]);
});
