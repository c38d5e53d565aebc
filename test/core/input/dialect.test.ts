import { describe, expect, test } from "vitest";
import { lines, numbered, PART_CELLS, PARTS, reader } from "./reading.ts";

const { read, refusal } = reader();
const naming = (text: string) => [expect.stringContaining(text)];

describe("delimiters", () => {
  test.each(["\t", ",", ";", "|"])("%j is found with no warning", async (delimiter) => {
    const reading = await read(PARTS.replaceAll("\t", delimiter));
    expect(reading).toMatchObject({ cells: PART_CELLS, dialect: { delimiter }, warnings: [] });
  });

  test("a tab wins over commas in every line", async () => {
    expect((await read(lines("id\tsize, mass", "1\t2, 3", "2\t4, 5"))).names).toEqual(["id", "size, mass"]);
  });

  test("a spreadsheet's sep= line is obeyed", async () => {
    expect((await read(lines("sep=;", "id;a,b", "1;x,y"))).cells).toEqual({ id: [1n], "a,b": ["x,y"] });
  });

  test("two delimiters that cut equally well get a warning", async () => {
    expect((await read(lines("1;a,b", "2;c,d", "3;e,f"))).warnings).toEqual(naming("--delimiter comma"));
  });

  test("commas in running text are no delimiter", async () => {
    const text = numbered(9, (n) => `The gate${", the wall".repeat(1 + (n % 3))} and the roof are red.`);
    expect(await read(text)).toMatchObject({ names: ["column_1"], rows: 9, warnings: [] });
  });

  test("spaces separate cells only when asked, as a warning says", async () => {
    const text = lines('"mass" "size"', '"oak door" 21.5 6', '"gate" 3.5 4', '"brass bell" 2.5 1');
    expect((await read(text)).warnings[0]).toContain("--delimiter space");
    expect((await read(text, { delimiter: "space" })).cells.mass).toEqual([21.5, 3.5, 2.5]);
  });

  test("columns lined up with blanks are read with the remedy that a warning names", async () => {
    const text = lines("  id   mass  part", '   1    2.5  "hex nut"  ', "  20   13.5  bolt");
    expect((await read(text)).warnings[0]).toContain("--delimiter whitespace");
    const { cells } = await read(text.replace("   13.5", " \t13.5"), { delimiter: "whitespace" });
    expect(cells).toEqual({ id: [1n, 20n], mass: [2.5, 13.5], part: ["hex nut", "bolt"] });
  });

  test.each(["\x01", "\x1f"])("the control character %j is found, whatever its cells hold", async (delimiter) => {
    const text = numbered(5, (n) => [n, `"big" a,b\x02c`, n / 2].join(delimiter));
    const { cells, dialect, warnings } = await read(text);
    expect([cells.column_2[0], dialect.delimiter, warnings]).toEqual(['"big" a,b\x02c', delimiter, []]);
  });

  test.each(["::", "||", "~|~", "|~|", "§", "þ", "^", "→", ";;", "<SEP>", " +++$+++ ", " ||| "])(
    "%j is named in a warning, and read when it is given",
    async (delimiter) => {
      const text = PARTS.replaceAll("\t", delimiter);
      expect((await read(text)).warnings[0]).toContain(`--delimiter '${delimiter}'`);
      expect(await read(text, { delimiter })).toMatchObject({ cells: PART_CELLS, warnings: [] });
    },
  );

  test.each([
    ["'§'", `id§price\n${numbered(9, (n) => `${n}§${n},50`)}`],
    ["whitespace", `id   city\n${numbered(9, (n) => `${n}    Paris,FR`)}`],
    ["'\\x01'", numbered(9, (n) => `${n}\x01a\tb\x01c`)],
  ])("%s is named where each row also holds a usual delimiter", async (name, text) => {
    expect((await read(text)).warnings[0]).toContain(`--delimiter ${name}`);
  });

  test("a doubled delimiter is taken where a usual one would cut unevenly", async () => {
    const text = numbered(6, (n) => `${n}::Film: part ${n}::${"Drama|".repeat(1 + (n % 3))}War`);
    const { cells, warnings } = await read(text);
    expect([cells.column_2[0], warnings]).toEqual(["Film: part 1", naming("--delimiter '::'")]);
  });

  test.each([
    numbered(9, (n) => `https://example.org/a?b=${n}&c=2`),
    numbered(9, (n) => `2020-01-0${n} 10:20:30`.replace(" ", "T")),
    numbered(9, (n) => `x^${n}`),
    numbered(9, (n) => `${n},$${n},$5`),
    numbered(9, (n) => `${n},@user${n}`),
    numbered(9, (n) => `${n},*,*,a${n}`),
    numbered(9, (n) => `${n},std::vector,${n}.5`),
    numbered(9, (n) => `${n},,a${n},${n}.5`),
  ])("marks inside cells get no warning (%#)", async (text) => {
    expect((await read(text, { header: false })).warnings).toEqual([]);
  });

  test.each(["\\x01", "\\001", "\\u0001"])("may be spelled %s", async (delimiter) => {
    expect((await read(PARTS.replaceAll("\t", "\x01"), { delimiter })).cells).toEqual(PART_CELLS);
  });

  test("one that ends every line adds no column", async () => {
    expect(await read(PARTS.replaceAll("\n", "\t\n"))).toMatchObject({ names: ["id", "part", "weight"], warnings: [] });
    const { cells, notes } = await read(lines("1|a||", "2|b|7|"));
    expect([Object.keys(cells).length, notes]).toEqual([3, naming("adds no column")]);
    expect((await read(lines("1|a||", "2|b||"))).names).toHaveLength(4);
  });

  test("an unnamed last column is kept if any row fills it", async () => {
    const { cells } = await read(`id,part,\n${numbered(300, (n) => `${n},nut,${n === 300 ? "late" : ""}`)}`);
    expect(cells.column_3).toEqual([...new Array(299).fill(""), "late"]);
  });

  test("lines such as 1,234 could be one column or two", async () => {
    expect((await read(lines("1,234", "2,500", "3,750"))).warnings).toEqual(naming("--delimiter tab"));
  });
});

describe("lines", () => {
  test.each(["\r\n", "\r\r\n", "\r"])("may end in %j", async (end) => {
    expect(await read(PARTS.replaceAll("\n", end))).toMatchObject({ cells: PART_CELLS, warnings: [] });
  });

  test("may mix their endings, be empty, and lack the last ending", async () => {
    const text = "\nid\tpart\tweight\r\n1\tbolt\t0.25\n\r\n2\tcafé table\t12.5\r\r\n\n3\twasher\t-3";
    expect(await read(text)).toMatchObject({ cells: PART_CELLS, warnings: [] });
  });

  test("that end in CR stop the job at an LF between rows", async () => {
    const text = `${PARTS.trimEnd().replaceAll("\n", "\r")}\n4\tnut\t1\r`;
    expect((await refusal(text)).message).toContain("line 4: lines end in CR, but this one holds an LF");
  });

  test("a lone CR is data where lines end in LF", async () => {
    expect((await read(lines("id\tpart", "1\ta\rb", "2\tc"))).cells.part).toEqual(["a\rb", "c"]);
  });

  test("empty lines are rows only between the rows of one column", async () => {
    expect((await read("mass\n1.5\n\n2.5\n\n\n")).cells).toEqual({ mass: [1.5, Number.NaN, 2.5] });
  });

  test("rows of nothing but delimiters in mid-table are kept, with a warning that either flag ends", async () => {
    const text = `${PARTS}\t\t\n4\tnut\t1\n`;
    expect(await read(text)).toMatchObject({ rows: 5, warnings: naming("line 5; give --skip-empty-rows") });
    expect(await read(text, { skipEmptyRows: true })).toMatchObject({ rows: 4, warnings: [] });
    expect(await read(text, { skipEmptyRows: false })).toMatchObject({ rows: 5, warnings: [] });
  });
});

describe("quotes", () => {
  const QUOTED = `id\tremark\n${numbered(200, (n) => `${n}\t"a ""b"""`)}`;

  test("wrap cells where the whole file agrees", async () => {
    const { cells, warnings } = await read(lines("id\tremark", '1\t"a ""b"""', '2\t"c\td"', '3\t"e\nf"'));
    expect([cells.remark, warnings]).toEqual([['a "b"', "c\td", "e\nf"], []]);
  });

  test("are data in plain text, with no warning", async () => {
    const { cells, warnings } = await read(lines("id\tremark", '1\t"Stop" it says', '2\t"open', '3\ta 5" nail'));
    expect([cells.remark, warnings]).toEqual([['"Stop" it says', '"open', 'a 5" nail'], []]);
  });

  test("become data because of the last line, which a warning names", async () => {
    const text = `${QUOTED}201\ta 5" nail\n`;
    const { cells, warnings } = await read(text);
    expect([cells.remark?.[0], warnings]).toEqual(['"a ""b"""', naming("line 202")]);
    const mended = await read(text, { quotes: "csv" });
    expect([mended.cells.remark?.[0], mended.cells.remark?.at(-1), mended.warnings]).toEqual([
      'a "b"',
      'a 5" nail',
      [],
    ]);
  });

  test("that would join lines which can each be a row are data, with a warning", async () => {
    const text = lines("id\tremark", '1\t"open', '2\tshut"', "3\tplain");
    expect(await read(text)).toMatchObject({ rows: 3, warnings: naming("--quotes csv") });
    expect(await read(text, { quotes: "csv" })).toMatchObject({ rows: 2, warnings: [] });
    expect(await read(text, { quotes: "none" })).toMatchObject({ rows: 3, warnings: [] });
  });

  test("in a title say nothing about the table", async () => {
    const { cells, warnings } = await read(`"Big" parts\n${QUOTED}`);
    expect([cells.remark?.[0], warnings]).toEqual(['a "b"', []]);
  });

  test("always wrap cells between commas, but are data inside an unquoted cell", async () => {
    expect((await read(lines("id,part", '1,"a, b"', '2,5" nail'))).cells.part).toEqual(["a, b", '5" nail']);
  });

  test("that never close between commas stop the job at their line", async () => {
    const failure = await refusal(lines("id,part", "1,bolt", '2,"nut', "3,nail"));
    expect(failure).toMatchObject({ line: 3, message: expect.stringContaining("--quotes none") });
  });
});

describe("quotes in a CSV", () => {
  const late = (last: string) => `id,part\n${numbered(300, (n) => `${n},nut`)}301,${last}\n`;

  test("may follow a space", async () => {
    const { cells, warnings } = await read(lines('"id", "part"', '1, "nut, hex"', "2, bolt"));
    expect([cells, warnings]).toEqual([{ id: [1n, 2n], part: ["nut, hex", "bolt"] }, []]);
  });

  test.each([
    [' "nut, hex"', "nut, hex"],
    ['"a \\"b\\", c\\\\"', 'a "b", c\\'],
    ['"5\\""', '5"'],
    ['a \\"b\\"', 'a "b"'],
    [' "a \\"b\\""', 'a "b"'],
  ])("%s is understood in the last row", async (written, cell) => {
    const { cells, warnings, notes } = await read(late(written), { shardSize: 500 });
    expect([cells.part.at(-1), warnings, notes[0]]).toEqual([cell, [], expect.stringContaining("line 302")]);
  });

  test.each([
    ['"C:\\temp\\"', "C:\\temp\\"],
    ['"{""a"":""b\\""c""}"', '{"a":"b\\"c"}'],
    [' "Stop" it says', ' "Stop" it says'],
  ])("%s keeps its usual meaning", async (written, cell) => {
    const { cells, warnings } = await read(late(written));
    expect([cells.part.at(-1), warnings]).toEqual([cell, []]);
  });

  test("that are escaped leave other backslashes alone", async () => {
    expect((await read(lines("id,part", '1,"a \\"b\\""', '2,"C:\\temp"'))).cells.part).toEqual(['a "b"', "C:\\temp"]);
  });

  test("may be single, as a warning says", async () => {
    const text = lines("id,part", "1,'5\" nut'", "2,'it''s'");
    expect((await read(text)).warnings).toEqual(naming("--quote-char"));
    expect(await read(text, { quoteChar: "'" })).toMatchObject({ cells: { part: ['5" nut', "it's"] }, warnings: [] });
  });
});

describe("files that were joined", () => {
  test.each([3, 4096])("lose each repeat of the header and each mark, in shards of %i", async (shardSize) => {
    const text = `\ufeff${PARTS}\ufeff${PARTS}${PARTS.replace("part", '"part"')}\ufeff4\tnut\t1\n`;
    const { cells, warnings, notes } = await read(text, { shardSize });
    expect([cells.id, warnings]).toEqual([[1n, 2n, 3n, 1n, 2n, 3n, 1n, 2n, 3n, 4n], []]);
    expect(notes).toEqual([
      "skipped 2 repeats of the header, the first on line 5",
      "skipped 2 byte-order marks at the start of a row, the first on line 5",
    ]);
  });

  test("keep a repeat that could be data, with a warning", async () => {
    const text = lines("word\tlabel", "red\tcolour", "word\tlabel", "oak\ttree");
    expect(await read(text, { header: true })).toMatchObject({ rows: 3, warnings: naming("--concatenated") });
    expect(await read(text, { header: true, concatenated: true })).toMatchObject({ rows: 2, warnings: [] });
    expect(await read(text, { header: true, concatenated: false })).toMatchObject({ rows: 3, warnings: [] });
  });

  test("get a warning where a mark was all of a cell", async () => {
    const text = lines("token\tcount", "a\t5", "\ufeff\t3");
    expect((await read(text)).warnings).toEqual(naming("--no-concatenated"));
    expect((await read(text, { concatenated: false })).cells.token).toEqual(["a", "\ufeff"]);
  });
});

describe("backslashes", () => {
  const DUMP = lines("1\ta\\tb\\nc\t\\N", "2\td\\\\e\t4");

  test("are data, with a warning where they look like escapes", async () => {
    const { cells, warnings } = await read(DUMP);
    expect([cells.column_2, warnings]).toEqual([["a\\tb\\nc", "d\\\\e"], naming("--escapes backslash")]);
    expect((await read(DUMP, { escapes: "none" })).warnings).toEqual([]);
  });

  test("are escapes when asked", async () => {
    const { cells } = await read(DUMP, { escapes: "backslash" });
    expect(cells).toMatchObject({ column_2: ["a\tb\nc", "d\\e"], column_3: [Number.NaN, 4] });
  });

  test.each(["a\\tb", "it\\'s", "C:\\\\temp"])("are noticed in the last row: %s", async (cell) => {
    const text = `id\tpart\n${numbered(9000, (n) => `${n}\twasher`)}0\t${cell}\n`;
    expect((await read(text, { shardSize: 20_000 })).warnings).toEqual(naming("line 9002"));
  });

  test.each([
    "C:\\temp\\new",
    "\\\\nas\\team",
    "data\\train\\0.png",
    ".\\new",
    '{"a":"b\\nc"}',
    "\\theta + \\alpha",
    "\\N",
  ])("in %s get no warning", async (cell) => {
    expect((await read(lines("id\tpath", `1\t${cell}`, "2\tnone of it"))).warnings).toEqual([]);
  });
});

test("an escaped quote of another --quote-char is read, and is not called a backslash that was kept", async () => {
  const result = await read("id,part\n1,'nut, hex'\n2,'it\\'s'\n", { quoteChar: "'" });
  expect(result).toMatchObject({ cells: { part: ["nut, hex", "it's"] }, warnings: [] });
  expect(result.notes).toEqual([expect.stringContaining("\\' was read as a quote")]);
});
