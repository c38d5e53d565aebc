import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { s3Store } from "../../core/store/s3.ts";
import { startMinio } from "../support/minio.ts";
import { BIN, cellsOf, workshop } from "../support/outputs.ts";
import { runProgram } from "../support/program.ts";
import { python, pythonJson } from "../support/python.ts";
import { treeWith } from "../support/tree.ts";

const shop = workshop();
const NAN = Number.NaN;

/** The second is reordered and has a fraction, the third has a new column, and the fourth is a header alone. */
const DAYS = {
  "sales/day=2024-01-01/part-0.csv": "id,price,city\n1,10,Oslo\n2,20,Rome\n",
  "sales/day=2024-01-02/part-0.csv": "city,price,id\nBern,50.5,3\n",
  "sales/day=2024-01-03/part-0.csv": "id,price,city,tax\n4,7,Graz,0.25\n",
  "sales/day=2024-01-04/part-0.csv": "id,price,city\n",
};
const TABLE = {
  id: [1n, 2n, 3n, 4n],
  price: [10, 20, 50.5, 7],
  city: ["Oslo", "Rome", "Bern", "Graz"],
  tax: [NAN, NAN, NAN, 0.25],
  day: ["2024-01-01", "2024-01-01", "2024-01-02", "2024-01-03"],
};
const TSV =
  "id\tprice\tcity\ttax\tday\n1\t10.0\tOslo\tNaN\t2024-01-01\n2\t20.0\tRome\tNaN\t2024-01-01\n" +
  "3\t50.5\tBern\tNaN\t2024-01-02\n4\t7.0\tGraz\t0.25\t2024-01-03\n";

test("days that drift give one table by a merge and as a folder, with no schema", async () => {
  const { run, at } = treeWith(shop, DAYS);
  expect([run("convert sales --merge").status, run("convert sales -o out/").status]).toEqual([0, 0]);
  expect(await cellsOf(at("sales.h5"))).toEqual(TABLE);
  expect(await cellsOf(at("out"))).toEqual(TABLE);
});

test("the commands of docs/datasets.md run, and each way gives the same table", async () => {
  const { at, folder } = treeWith(shop, DAYS);
  mkdirSync(at("bin"));
  writeFileSync(at("bin/tsv2h5"), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`);
  chmodSync(at("bin/tsv2h5"), 0o755);
  const blocks = [...readFileSync("docs/datasets.md", "utf8").matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);
  const env = { PATH: `${at("bin")}:${process.env.PATH}` };
  const outcome = await runProgram("bash", ["-ec", `cd "$0"\n${blocks.join("")}`, folder], { env });
  expect(outcome, outcome.stderr).toMatchObject({ status: 0, stdout: expect.stringContaining("2024-01-02\t50.5\n") });
  for (const table of ["out/sales", "buckets/tables/output/sales", "sales.h5"]) {
    expect(await cellsOf(at(table)), table).toEqual(TABLE);
    const script = `
      import sys; sys.path.insert(0, "python/src")
      import tsv2h5
      print(tsv2h5.open(sys.argv[1]).to_pandas().to_json(orient="values"))`;
    expect(await pythonJson(script, at(table))).toEqual(
      TABLE.id.map((id, row) => [
        Number(id),
        TABLE.price[row],
        TABLE.city[row],
        TABLE.tax[row] || null,
        TABLE.day[row],
      ]),
    );
  }
});

describe("on MinIO", () => {
  let [minio, bucket] = [];
  const tsv2h5 = (...args) => runProgram(process.execPath, [BIN, ...args], { env: minio.env });
  const put = (key, text) => bucket.put(key, Buffer.from(text));

  beforeAll(async () => {
    minio = await startMinio();
    await minio.createBuckets("tables");
    bucket = s3Store(minio.client, "tables");
    for (const [name, text] of Object.entries(DAYS)) await put(`input/${name}`, text);
    await put("input/sales/_temporary/0/part-0.csv", "id,price,city\n1,10,Oslo\n");
    await put("input/sales/day=2024-01-01/part-0.csv.metadata", "\x01\x02");
    const schema = JSON.parse((await tsv2h5("schema", "s3://tables/input/sales/")).stdout);
    await put("input/sales/tsv2h5.json", JSON.stringify({ schema }));
    const replayed = await tsv2h5("replay", "s3://tables/input/sales/", "--json");
    expect(replayed.stdout.trim().split("\n"), replayed.stderr).toHaveLength(4);
  });
  afterAll(() => minio?.stop());

  test("replay with a schema gives outputs that are alike, and open as that table", async () => {
    for (const prefix of ["s3://tables/output/sales", "s3://tables/output/sales/"])
      expect(await tsv2h5("export", prefix)).toMatchObject({
        stdout: TSV,
        stderr: expect.not.stringContaining("warning"),
      });
    const heads = await Promise.all(
      [1, 2, 3, 4].map((day) => tsv2h5("inspect", `s3://tables/output/sales/day=2024-01-0${day}/part-0.h5`, "--json")),
    );
    expect(
      new Set(
        heads.map(({ stdout }) =>
          JSON.parse(stdout)
            .columns.map(({ name, type }) => name + type)
            .join(),
        ),
      ),
    ).toHaveLength(1);
  });

  test("a prefix of many outputs leaves no copy behind, and one with none is an error", async () => {
    const output = (await bucket.get("output/sales/day=2024-01-02/part-0.h5")).bytes;
    for (let at = 0; at < 40; at++) await bucket.put(`many/n=${at}/a.h5`, output);
    const { folder } = treeWith(shop, {});
    const env = { ...minio.env, TMPDIR: folder };
    const { stdout } = await runProgram(process.execPath, [BIN, "export", "s3://tables/many", "--select", "n"], {
      env,
    });
    expect(stdout).toBe(`n\n${Array.from({ length: 40 }, (_, at) => `${at}\n`).join("")}`);
    expect(readdirSync(folder)).toEqual([]);
    expect((await tsv2h5("head", "s3://tables/input/")).stderr).toContain("it holds no output");
    expect((await tsv2h5("head", "s3://tables/none")).stderr).toContain("there is no such object");
  });

  test("status lists the output of a part that Spark has overwritten, and deletes nothing", async () => {
    await bucket.remove(["input/sales/day=2024-01-02/part-0.csv"]);
    await put("input/sales/day=2024-01-02/part-1.csv", "id,price,city\n3,51,Bern\n");
    expect((await tsv2h5("replay", "s3://tables/input/sales/day=2024-01-02/part-1.csv")).status).toBe(0);
    const { stdout } = await tsv2h5("status", "s3://tables/input/sales/", "--json");
    const lines = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines.filter(({ status }) => status !== "succeeded")).toEqual([
      {
        status: "orphaned",
        source: { location: "s3://tables/input/sales/day=2024-01-02/part-0.csv" },
        output: { location: "s3://tables/output/sales/day=2024-01-02/part-0.h5" },
      },
    ]);
    expect(await bucket.head("output/sales/day=2024-01-02/part-0.h5")).toBeDefined();
  });
});

describe("the frictionless package", () => {
  const TYPED = [
    "id,price,zip,ok,day,at,local,speed km/h,note",
    "1,10,01234,true,2024-01-30,2024-01-30T10:00:00Z,25/01/2024,1e3,",
    'NA,50.5,99999,False,2024-01-31,2024-01-30T11:00:00.5+01:00,26/01/2024,-2.5,"a, b"',
    "3,,10115,TRUE,,2024-01-30T12:00:00Z,27/01/2024,3.25,c",
  ].join("\n");

  test.each([
    ["typed.csv", `${TYPED}\n`],
    ["commas.csv", "name;price;count\nbolt;1,25;3\nnut;10,50;4\n"],
  ])("accepts what schema prints for %s, and validates the source against it", async (name, text) => {
    const { run, at, folder } = treeWith(shop, {
      [name]: text,
      [`bad-${name}`]: text.replace(/\b(10|1,25)\b/, "free"),
    });
    writeFileSync(at("schema.json"), run(`schema ${name}`).stdout);
    const script = `
      import json, os, sys, frictionless
      os.chdir(sys.argv[1])
      errors = lambda report: [each[0] for each in report.flatten(["type"])]
      checked = [frictionless.validate(name, schema="schema.json") for name in (sys.argv[2], "bad-" + sys.argv[2])]
      print(json.dumps([errors(each) for each in [frictionless.Schema.validate_descriptor("schema.json"), *checked]]))`;
    expect(await pythonJson(script, folder, name)).toEqual([[], [], ["type-error"]]);
  });

  test("writes a schema that we convert with, and xarray shows its description and unit", async () => {
    const { run, at, folder } = treeWith(shop, {
      "a.csv": "id,price,ok,day,name\n1,2.5,true,2024-01-30,x\n2,3,false,2024-01-31,y\n",
    });
    const describeIt = `
      import os, sys, frictionless
      os.chdir(sys.argv[1])
      schema = frictionless.describe("a.csv", type="schema")
      schema.get_field("price").description = "Price with tax"
      schema.get_field("price").custom["unit"] = "EUR"
      schema.to_json("schema.json")`;
    await python(describeIt, folder);
    expect(run("convert a.csv --schema schema.json -q")).toMatchObject({ status: 0, stderr: "" });
    expect(await cellsOf(at("a.h5"))).toEqual({
      id: [1n, 2n],
      price: [2.5, 3],
      ok: [true, false],
      day: ["2024-01-30", "2024-01-31"],
      name: ["x", "y"],
    });
    const attributes = `
      import json, sys, xarray
      price = xarray.open_dataset(sys.argv[1], engine="h5netcdf", phony_dims="sort")["price"]
      print(json.dumps([price.attrs["long_name"], price.attrs["units"]]))`;
    expect(await pythonJson(attributes, at("a.h5"))).toEqual(["Price with tax", "EUR"]);
  });
});
