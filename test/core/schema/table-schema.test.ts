import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseSettings } from "../../../core/job/check-settings.ts";
import { convert } from "../../../library/index.ts";
import { verify } from "../../../library/verify/verify.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";

const shop = workshop();
const NAN = Number.NaN;

const FIELDS = [
  { name: "id", type: "integer" },
  { name: "price", type: "number" },
  { name: "code", type: "string" },
];

async function held(text, schema, settings = {}, name = "in.tsv") {
  const { at } = treeWith(shop, { [name]: text });
  const report = await convert(at(name), { ...settings, schema, output: at("out.h5") });
  await verify([at(name)], at("out.h5"));
  return {
    ...report,
    types: report.columns.map(({ name, type }) => `${name}=${type}`),
    codes: report.diagnostics.map(({ code }) => code),
    cells: await cellsOf(at("out.h5")),
  };
}

describe.each([{}, { compact: true }, { shardSize: 7 }])("with %o", (layout) => {
  test.each([
    ["as the schema has them", "id\tprice\tcode\n1\t10\t7\n"],
    ["in another order", "code\tid\tprice\n7\t1\t10\n"],
    ["with no header", "1\t10\t7\n"],
  ])("columns %s have the schema's order and types", async (_, text) => {
    expect(await held(text, { fields: FIELDS }, layout)).toMatchObject({
      types: ["id=nullable-int64", "price=float64", "code=text"],
      cells: { id: [1n], price: [10], code: ["7"] },
      warnings: [],
    });
  });

  test("a header alone gives the same columns, and no rows", async () => {
    expect(await held("id\tprice\tcode\n", { fields: FIELDS }, layout)).toMatchObject({
      types: ["id=nullable-int64", "price=float64", "code=text"],
      rows: 0,
      warnings: [],
    });
  });

  test("an extra column is text after the others, and a missing one is gaps", async () => {
    const { cells, codes } = await held("tax\tid\tcode\n5\t1\ta\n", { fields: FIELDS }, layout);
    expect(Object.entries(cells)).toEqual(Object.entries({ id: [1n], price: [NAN], code: ["a"], tax: ["5"] }));
    expect(codes).toEqual(["missing-columns", "extra-columns"]);
  });

  test("missingValues are gaps, each in its own field", async () => {
    const fields = [{ ...FIELDS[0], missingValues: ["-999", { value: "?", label: "not asked" }] }, ...FIELDS.slice(1)];
    const text = "id\tprice\tcode\n-999\t-999\t?\n?\t-\t-\n";
    expect((await held(text, { fields, missingValues: ["", "-"] }, layout)).cells).toEqual({
      id: [NAN, NAN],
      price: [-999, NAN],
      code: ["?", ""],
    });
  });

  test("a cell that does not fit, is not listed or is a required gap makes a bad row", async () => {
    const fields = [
      { ...FIELDS[0], constraints: { required: true } },
      FIELDS[1],
      { ...FIELDS[2], categories: ["b", "a"] },
    ];
    const lines = ["id\tprice\tcode", "1\t2\ta", "1.5\t2\ta", "\t2\ta", "4\tfree\ta", "5\t2\tc", "6\t\t"];
    const { cells, types, rejects } = await held(`${lines.join("\n")}\n`, { fields }, { ...layout, badRows: "skip" });
    expect(cells).toEqual({ id: [1n, 6n], price: [2, NAN], code: ["a", ""] });
    expect(types).toEqual(["id=int64", "price=float64", "code=category"]);
    expect(readFileSync(rejects, "utf8").trim().split("\n")).toHaveLength(5);
    await expect(held(`${lines[0]}\n${lines[5]}\n`, { fields }, layout)).rejects.toThrow(/line 2.*“c”/);
  });
});

test("a header of numbers is one if the schema has those names", async () => {
  const fields = ["2023", "2024"].map((name) => ({ name, type: "integer" }));
  expect(await held("2024\t2023\n5\t6\n", { fields })).toMatchObject({
    cells: { 2023: [6n], 2024: [5n] },
    warnings: [],
  });
});

test("a field that the file lacks is taken from a folder of its name", async () => {
  const fields = [...FIELDS, { name: "day", type: "date" }];
  const { cells, warnings } = await held("id\tprice\tcode\n1\t2\ta\n", { fields }, {}, "day=2024-01-30/in.tsv");
  expect([cells.day, warnings]).toEqual([["2024-01-30"], []]);
});

test("formats, marks and our own property say how cells are read and stored", async () => {
  const fields = [
    { name: "day", type: "date", format: "%d/%m/%Y" },
    { name: "price", type: "number", decimalChar: ",", groupChar: ".", tsv2h5: { type: "float32" } },
  ];
  expect(await held("day;price\n01/02/2024;1.234,5\n", { fields })).toMatchObject({
    types: ["day=date", "price=float32"],
    cells: { day: ["2024-02-01"], price: [1234.5] },
  });
});

test.each([
  ["exact", "price\tid\tcode", /in another order/],
  ["equal", "id\tprice\tcode\ttax", /“tax” besides the fields/],
  ["subset", "id\tprice", /lacks the column “code”/],
  ["superset", "id\ttax", /“tax” besides the fields/],
  ["partial", "left\tright", /none of the/],
])("fieldsMatch %s refuses the header %j", async (fieldsMatch, header, message) => {
  const text = `${header}\n${header.replace(/[a-z]+/g, "1")}\n`;
  await expect(held(text, { fields: FIELDS, fieldsMatch })).rejects.toThrow(message);
});

test("a decimal comma does not make points group thousands", async () => {
  const fields = [FIELDS[0], { ...FIELDS[1], decimalChar: "," }];
  await expect(held("id;price\n1;2.500\n", { fields })).rejects.toThrow("“2.500” in column “price” does not fit");
  expect((await held("id;price\n1;2.500,5\n", { fields })).cells.price).toEqual([2500.5]);
});

test("a number that loses digits gets a warning, until its type is given", async () => {
  const text = "id\tprice\tcode\n1\t1700000000.123456789\ta\n";
  expect((await held(text, { fields: FIELDS })).codes).toEqual(["digits-lost"]);
  expect((await held(text, { fields: FIELDS }, { types: { price: "float64" } })).codes).toEqual([]);
});

test("a first row of text that names no field gets a warning", async () => {
  const { codes } = await held("town,who\nRome,Ann\n", { fields: [{ name: "name" }, { name: "city" }] });
  expect(codes).toEqual(["doubtful-header"]);
});

test("a required field must be there", async () => {
  const fields = [...FIELDS, { name: "tax", constraints: { required: true } }];
  await expect(held("id\tprice\tcode\n1\t2\ta\n", { fields })).rejects.toThrow("lacks the column “tax”");
});

test.each([
  [{ fields: [{ name: "n", type: "int" }] }, /field “n”: type must be one of integer/],
  [{ fields: [{ type: "integer" }] }, /field 1 must be an object with a name/],
  [
    { fields: [{ name: "n", constraints: { minimum: 0 } }] },
    /field “n” has the constraint “minimum”, which tsv2h5 does not/,
  ],
  [{ fields: FIELDS, primaryKey: ["id"] }, /has the constraint “primaryKey”/],
  [{ fields: [...FIELDS, FIELDS[0]] }, /two fields named “id”/],
  [{ fields: [{ name: "n", tsv2h5: { kind: "int8" } }] }, /field “n”: tsv2h5 may hold only type and dateOrder/],
  [{ fields: [{ name: "n", description: "x".repeat(5e6) }] }, /over 4 MiB/],
  [{ fields: [{ name: "d", type: "date", format: "%Y-%d-%m" }] }, /field “d” has the format “%Y-%d-%m”/],
  [{ fields: [{ name: "d", type: "date", format: "%y/%m/%d" }] }, /field “d” has the format/],
  [{ fields: [{ name: "e", type: "string", format: "email" }] }, /field “e” has the format “email”/],
  [{ name: "a", schema: { fields: FIELDS } }, /give only its property schema/],
  [{ columns: [] }, /must be an object with a list of fields/],
  ["schema.json", /must be the schema itself/],
])("a mistake in a schema is named (%#)", (schema, message) => {
  expect(() => parseSettings({ schema })).toThrow(message);
});

describe("tsv2h5 schema", () => {
  const files = {
    "in/day=2024-01-01/a.csv": "id,price,zip,ok,at\n1,10,01234,true,2024-01-01T10:00:00Z\n",
    "in/day=2024-01-02/a.csv": "price,id,zip,ok,at\n50.5,NA,99999,false,2024-01-02T10:00:00Z\n",
  };

  test("reads every input, and prints what convert can be held to", async () => {
    const { run, at } = treeWith(shop, files);
    const schema = JSON.parse(run("schema in").stdout);
    expect(schema.fields.map(({ name, type }) => `${name}=${type}`)).toEqual([
      ...["id=integer", "price=number", "zip=string", "ok=boolean", "at=datetime"],
    ]);
    expect(await convert([at("in")], { schema, output: at("all.h5") })).toMatchObject({ rows: 2, warnings: [] });
  });

  test("--schema says so if its file is missing or is no JSON", () => {
    const { run } = treeWith(shop, files);
    expect(run("convert in --schema none.json")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("cannot be read"),
    });
    expect(run("convert in --schema in/day=2024-01-01/a.csv").stderr).toContain("It is not JSON");
  });
});
