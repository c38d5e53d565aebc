import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { convert } from "../../../library/index.ts";
import { verify } from "../../../library/verify/verify.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";

const shop = workshop();

/** Merges the files of a folder `in`, and has `verify` check the output. */
async function merged(files, settings = {}) {
  const { at } = treeWith(shop, Object.fromEntries(Object.entries(files).map(([name, text]) => [`in/${name}`, text])));
  const report = await convert([at("in")], { ...settings, output: at("all.h5") });
  await verify([at("in")], at("all.h5"));
  return { ...report, at, codes: report.diagnostics.map(({ code }) => code), cells: await cellsOf(at("all.h5")) };
}

const FIRST = "id\tprice\tcity\n1\t10\tOslo\n2\t20\tRome\n";

describe("columns", () => {
  test("in another order keep their own values", async () => {
    const { cells, codes } = await merged({ "a.tsv": FIRST, "b.csv": "price,city,id\n30.5,Bern,3\n" });
    expect(cells).toEqual({ id: [1n, 2n, 3n], price: [10, 20, 30.5], city: ["Oslo", "Rome", "Bern"] });
    expect(codes).toEqual([]);
  });

  test("that a part lacks have gaps there, with a warning", async () => {
    const { cells, warnings } = await merged({ "a.tsv": FIRST, "b.tsv": "id\tprice\ttax\n3\t30\t7\n" });
    expect(cells).toMatchObject({ city: ["Oslo", "Rome", ""], tax: [Number.NaN, Number.NaN, 7] });
    expect(warnings).toEqual([expect.stringMatching(/lack the columns “(city|tax)”, “(city|tax)”/)]);
  });

  test("that all parts share can be selected from tables that are otherwise unlike", async () => {
    const files = { "a.tsv": FIRST, "b.tsv": "colour\tsize\tid\nred\t4\t3\n" };
    await expect(merged(files)).rejects.toMatchObject({ remedies: [{ select: ["id"] }] });
    expect(await merged(files, { select: ["id"] })).toMatchObject({ cells: { id: [1n, 2n, 3n] }, warnings: [] });
  });

  test("never get the name that the header has for another", async () => {
    const files = { "a.tsv": FIRST, "b.tsv": "price\tid\tcity\n30\t3\tBern\n" };
    await expect(merged(files, { columns: ["id", "price", "city"] })).rejects.toThrow(/--columns/);
    await expect(shop.convert(FIRST, "--columns", "price,id,city")).rejects.toThrow(/--columns/);
    expect(Object.keys(await cellsOf(await shop.convert(FIRST, "--columns", "key,price,town")))).toEqual([
      "key",
      "price",
      "town",
    ]);
  });

  test("are not named by position where two headers have them in different places", async () => {
    const files = { "a.csv": "id,lat,lon\n1,1.5,2.5\n", "b.csv": "ID,LON,LAT\n2,20.5,10.5\n" };
    await expect(merged(files)).rejects.toThrow(/^(?!.*--columns).*cannot be merged/);
    await expect(merged(files, { columns: ["id", "lat", "lon"] })).rejects.toThrow("--columns would call column 2");
    await expect(merged(files, { columns: ["n", "y", "x"] })).rejects.toThrow(
      /“LON” is column 3 of .*a.csv, but column 2/,
    );
  });

  test("of a part with only a header change nothing", async () => {
    const { cells, codes } = await merged({ "a.tsv": "city\tid\tother\n", "b.tsv": FIRST });
    expect(cells).toEqual({ id: [1n, 2n], price: [10n, 20n], city: ["Oslo", "Rome"] });
    expect(codes).toEqual([]);
  });
});

describe("a guess that one part supports", () => {
  test("about day and month does not turn another's dates", async () => {
    const files = { "a.tsv": "day\tn\n25/01/2024\t1\n03/02/2024\t2\n", "b.tsv": "day\tn\n01/02/2024\t3\n" };
    expect((await merged(files, { compact: true })).cells.day).toEqual(["25/01/2024", "03/02/2024", "01/02/2024"]);
    const { cells } = await merged(files, { compact: true, dateOrder: "dmy" });
    expect(cells.day).toEqual(["2024-01-25", "2024-02-03", "2024-02-01"]);
  });

  test("about day and month is never advised for a part that shows the other order", async () => {
    const files = { "a.tsv": "day\tn\n25/01/2024\t1\n03/02/2024\t2\n", "b.tsv": "day\tn\n01/14/2024\t3\n" };
    await expect(merged(files, { types: { day: "date" } })).rejects.toThrow(
      /^(?!.*--date-order).*convert the parts apart/,
    );
  });

  test("about escapes leaves another's backslashes", async () => {
    const files = { "a.csv": 'n,text\n1,"a \\"big\\" one, too"\n', "b.csv": 'n,text\n2,"\\\\nas\\share"\n' };
    expect((await merged(files)).cells.text).toEqual(['a "big" one, too', "\\\\nas\\share"]);
  });
});

describe("partitions", () => {
  const part = (id) => `id\tprice\n${id}\t1.5\n`;
  const files = {
    "year=2023/shop=a%2Fb/p.tsv": part(1),
    "year=2024/shop=__HIVE_DEFAULT_PARTITION__/p.tsv": part(2),
    "year=2024/shop=007/p.tsv.gz": gzipSync(part(3)),
  };

  test("become columns, typed by all their values", async () => {
    const { cells, codes } = await merged(files);
    expect(cells).toEqual({
      id: [1n, 3n, 2n],
      price: [1.5, 1.5, 1.5],
      year: [2023n, 2024n, 2024n],
      shop: ["a/b", "007", ""],
    });
    expect(codes).toEqual([]);
  });

  test("can be turned off, selected, typed and compacted", async () => {
    expect(Object.keys((await merged(files, { partitions: false })).cells)).toEqual(["id", "price"]);
    const { cells } = await merged(files, { select: ["year", "id"], types: { year: "text" }, compact: true });
    expect(cells).toEqual({ year: ["2023", "2024", "2024"], id: [1, 3, 2] });
  });

  test("are judged all together, so that 3.1 and 3.10 stay apart", async () => {
    expect((await merged({ "v=3.1/p.tsv": part(1), "v=3.10/p.tsv": part(2) })).cells.v).toEqual(["3.1", "3.10"]);
  });

  test("yield to a column of their name", async () => {
    expect((await merged({ "id=8/p.tsv": part(1), "id=9/p.tsv": part(2) })).cells.id).toEqual([1n, 2n]);
  });

  test("are no columns of one file, unless that is asked", async () => {
    const { at } = treeWith(shop, { "day=4/p.tsv": part(1) });
    await convert(at("day=4/p.tsv"), { output: at("plain.h5") });
    await convert(at("day=4/p.tsv"), { output: at("asked.h5"), partitions: true });
    await verify([at("day=4/p.tsv")], at("asked.h5"));
    expect(await cellsOf(at("plain.h5"))).toEqual({ id: [1n], price: [1.5] });
    expect(await cellsOf(at("asked.h5"))).toEqual({ id: [1n], price: [1.5], day: [4n] });
  });
});

test.each([{}, { compact: true }, { records: true }])(
  "--source-column stores each row's file, with %o",
  async (layout) => {
    const files = { "a.tsv": FIRST, 'b "\t.tsv': "id\tprice\tcity\n3\t30\tBern\n" };
    const { cells, at } = await merged(files, { ...layout, sourceColumn: "file", select: ["id"] });
    expect(cells.file).toEqual([at("in/a.tsv"), at("in/a.tsv"), at('in/b "\t.tsv')]);
    await expect(merged(files, { sourceColumn: "id" })).rejects.toThrow("is the name of another column");
  },
);

describe("a random table, cut into parts with shuffled and dropped columns and mixed dialects", () => {
  const KINDS = {
    count: fc.integer({ min: -9999, max: 9999 }),
    weight: fc.integer({ min: -9999, max: 9999 }).map((n) => n / 4),
    label: fc.constantFrom("red", "dark, blue", 'a "b"', "tab\there", "two\nlines", "né"),
  };
  const NAMES = ["count_a", "weight_a", "label_a", "count_b", "weight_b", "label_b"];
  const row = fc.record(Object.fromEntries(NAMES.map((name) => [name, KINDS[name.slice(0, -2)]])));
  const part = fc.record({
    rows: fc.array(row, { maxLength: 12 }),
    names: fc.shuffledSubarray(NAMES, { minLength: NAMES.length - 1 }),
    delimiter: fc.constantFrom("\t", ",", "|"),
    newline: fc.constantFrom("\n", "\r\n"),
    isGzip: fc.boolean(),
  });
  const parts = fc.array(part, { minLength: 2, maxLength: 5 }).filter((all) => all.some(({ rows }) => rows.length > 0));
  const layout = fc.constantFrom({}, { compact: true }, { strings: "packed" }, { shardSize: 40 });

  function written({ rows, names, delimiter, newline, isGzip }, header = names) {
    const cell = (value) => (typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : String(value));
    const lines = [header, ...rows.map((each) => names.map((name) => cell(each[name])))];
    const text = lines.map((cells) => cells.join(delimiter) + newline).join("");
    return isGzip ? gzipSync(text) : text;
  }
  const inputsOf = (all) => Object.fromEntries(all.map((each, at) => [`in/part-${at}.txt`, written(each)]));
  const plain = (cells) =>
    Object.fromEntries(
      Object.entries(cells).map(([name, own]) => [
        name,
        own.map((cell) => (typeof cell === "bigint" ? Number(cell) : cell)),
      ]),
    );

  test("merges, and opens as a folder, as the original", async () => {
    await fc.assert(
      fc.asyncProperty(parts, layout, async (all, settings) => {
        const kept = NAMES.filter((name) => all.some(({ rows, names }) => rows.length > 0 && names.includes(name)));
        const column = (name) =>
          all.flatMap(({ rows, names }) =>
            rows.map((each) => (names.includes(name) ? each[name] : name.startsWith("label") ? "" : Number.NaN)),
          );
        const original = Object.fromEntries(kept.map((name) => [name, column(name)]));
        const { at } = treeWith(shop, inputsOf(all));
        await convert([at("in")], { ...settings, output: at("all.h5") });
        await verify([at("in")], at("all.h5"));
        expect(plain(await cellsOf(at("all.h5")))).toEqual(original);
        for (const index of all.keys())
          await convert(at(`in/part-${index}.txt`), { ...settings, output: at(`out/part-${index}.h5`) });
        expect(plain(await cellsOf(at("out")))).toEqual(original);
      }),
      { seed: 20, numRuns: Number(process.env.PARTS_RUNS ?? 40) },
    );
  }, 600_000);

  test("fails verify once two columns of a part are swapped", async () => {
    const differ = ({ rows, names }) => rows.some((each) => each[names[0]] !== each[names[1]]);
    await fc.assert(
      fc.asyncProperty(
        parts.filter((all) => differ(all[1])),
        async (all) => {
          const { at } = treeWith(shop, inputsOf(all));
          await convert([at("in")], { output: at("all.h5") });
          const [one, two, ...others] = all[1].names;
          const before = readFileSync(at("in/part-1.txt"));
          writeFileSync(at("in/part-1.txt"), written(all[1], [two, one, ...others]));
          await expect(verify([at("in")], at("all.h5"))).rejects.toThrow(new RegExp(`${one}|${two}`));
          writeFileSync(at("in/part-1.txt"), before);
          await verify([at("in")], at("all.h5"));
        },
      ),
      { seed: 21, numRuns: 20 },
    );
  }, 120_000);
});
