import { describe, expect, test } from "vitest";
import { sniff } from "../../../core/input/sniff/sniff.ts";
import { levelOf } from "../../../core/job/codes.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { lines, numbered, PAIRS, PART_CELLS, PARTS, reader } from "./reading.ts";

const { read, refusal } = reader();
const naming = (text: string) => [expect.stringContaining(text)];

async function verdictOn(text: string, settings: Settings = {}): Promise<string> {
  const bytes = Buffer.from(text);
  const { names, findings } = await sniff(async (length) => bytes.subarray(0, length), "table.tsv", settings);
  const warnings = findings.filter(({ code }) => levelOf(code) === "warning");
  return `${names ? "header" : "data"}${warnings.length > 0 ? ", with a warning" : ""}`;
}

const GENES = numbered(8, (n) => `G${n}\t${n}.5\t0.25`);
const REGIONS = numbered(8, (n) => `chr1\t${n}00\t${n}50`);
const WORDS = lines("oak\tEiche", "gate\tTor", "bell\tGlocke");

describe("row one", () => {
  test.each([
    ["names above numbers", PARTS],
    ["identifiers above sentences", `en\tde\n${PAIRS}`],
    ["naming words above sentences", `Original text\tCorrected text\n${PAIRS}`],
    ["years", `place\t2019\t2020\n${GENES}`],
    ["dates", `place\t1/22/20\t1/23/20\n${GENES}`],
    ["the index and column numbers of pandas", `\t0\t1\n${numbered(5, (n) => `${n - 1}\t0.5\t${n}.5`)}`],
    ["numbered names", `protein1\tprotein2\n${numbered(5, (n) => `P${n}\tQ${n}`)}`],
    ["names above codes", `sample_id\tfastq_1\n${numbered(5, (n) => `sample_${n}\ts${n}.fq`)}`],
    ["identifiers that differ by a letter", `text_a\ttext_b\n${PAIRS}`],
    [
      "one name above numbers, and short ones above hashes",
      `y\tc0\tc1\tc2\n${numbered(6, (n) => `${n}\ta${n}000000\tb${n}111111\tf${n}222222`)}`,
    ],
    [
      "names above numbers, among more that look like their codes",
      `x\ty\tz\t${"k1\t".repeat(8)}k9\n${numbered(6, (n) => `1\t2\t3${`\tk${n}`.repeat(9)}`)}`,
    ],
    [
      "names above numbers only after hundreds of codes",
      `${"k1\t".repeat(300)}x\ty\tz\n${numbered(6, (n) => `${`k${n}\t`.repeat(300)}1\t2\t3`)}`,
    ],
    ["a # line of names", `#chrom\tstart\tend\n${REGIONS}`],
    ["a # line with sample numbers", `#OTU ID\t101\t102\n${GENES}`],
  ])("is the header where it holds %s", async (_, text) => {
    expect(await verdictOn(text)).toBe("header");
  });

  test.each([
    ["sentences", PAIRS],
    ["a short phrase above sentences", `Leave a comment\tLeave a Comment\n${PAIRS}`],
    ["one word twice above sentences", `Home\tHome\n${PAIRS}`],
    ["a phrase that opens with #", `#1 best lamp for garden\t#1 best lamp for the garden\n${PAIRS}`],
    ["a heading and its correction", `Job description\tJob description\n${PAIRS}`],
    ["a series above others", numbered(6, (n) => `${n}0\t${n}1\t${n}2\t${n}3`)],
    ["a short id above long ones", `rs3\tA\n${numbered(5, (n) => `rs${n}0000000\tA`)}`],
    ["numbers above numbers", REGIONS],
    ["years above years", numbered(5, (n) => `G${n}\t199${n}\t200${n}`)],
    ["codes above codes", lines("AD\tsmall", "AE\tdry", "AF\thigh", "AG\twarm")],
    ["colours that open with #", lines("#ff0000\t255\t1", "#00ff00\t0\t2", "#0000ff\t0\t3")],
  ])("is data where it holds %s", async (_, text) => {
    expect(await verdictOn(text)).toBe("data");
  });

  test.each([
    ["plain words above plain words", WORDS, "header"],
    ["sample numbers", `gene\t1001\t1002\n${GENES}`, "header"],
    ["questions", `Time\tHow often is the gate open?\n${numbered(5, (n) => `10:0${n}\tdaily`)}`, "header"],
    [
      "a series of sample numbers",
      `part\t101\t102\t103\n${numbered(5, (n) => `nut\t${n}90\t${n}0\t${n * 40}`)}`,
      "header",
    ],
    [
      "wavelengths",
      `sample\t4\t4.2\t4.9\t5\t5.3\t6\t6.8\n${numbered(5, (n) => `s${n}\t${n}\t9\t1\t8\t2\t7\t${n}`)}`,
      "header",
    ],
    ["a misspelt word and its correction", `recieve\treceive\n${PAIRS}`, "data"],
    ["a naming word and its correction", `Comment\tComments:\n${PAIRS}`, "data"],
    ["a naming word and its translation", `name\tnom\n${PAIRS}`, "header"],
    ["two wordings of one heading", `Publised date\tPublication date\n${PAIRS}`, "header"],
    ["a vocabulary's first token", `[PAD]\n${numbered(9, (n) => `[unused${n}]`)}`, "data"],
    [
      "sample numbers in no order",
      `oak\t1043\t1007\t1120\t1099\n${numbered(5, (n) => `${"e".repeat(n)}lm\t${n * 400}\t${n * 90}\t${2000 - n * 300}\t${n * n * 70}`)}`,
      "data",
    ],
    ["plain lower-case words above sentences", `wrong\tmended\n${PAIRS}`, "header"],
    ["a naming word above a list of such words", lines("time", "oak", "gate", "bell"), "header"],
    ["single words above sentences", `Hello\tBonjour\n${PAIRS}`, "data"],
    ["a word in place of a number", `G0\tunknown\tx\n${numbered(5, (n) => `G${n}\t${n}\tx`)}`, "data"],
  ])("is a close call where it holds %s, and either flag settles it", async (_, text, taken) => {
    expect(await verdictOn(text)).toBe(`${taken}, with a warning`);
    expect(await verdictOn(text, { header: true })).toBe("header");
    expect(await verdictOn(text, { header: false })).toBe("data");
  });

  test("gains an unnamed first column where it is one name short", async () => {
    const reading = await read(`"a"\t"b"\n${GENES}`);
    expect(reading).toMatchObject({ names: ["column_1", "a", "b"], warnings: [], notes: naming("row names") });
  });

  test("gains an unnamed last column where every row ends in a delimiter", async () => {
    expect((await read(lines("a\tb", "1\t2\t", "3\t4\t"))).names).toEqual(["a", "b", "column_3"]);
  });

  test("is no short header where it starts as the other rows do", async () => {
    expect(await refusal(`chr1\t5\n${REGIONS}`)).toMatchObject({ line: 2 });
  });

  test("is no short header where it is as wide as the first rows", async () => {
    const text = `id\tsize\n1\t7\n${numbered(20, (n) => `${n + 1}\t7\t9`)}`;
    const refused = { line: 3, message: expect.stringContaining("--bad-rows pad with --columns to name all 3") };
    expect(await refusal(text, { badRows: "pad" })).toMatchObject(refused);
    const { cells } = await read(text, { badRows: "pad", columns: ["id", "size", "more"] });
    expect([cells.id?.[0], cells.more?.slice(0, 2)]).toEqual([1n, [Number.NaN, 9]]);
  });

  test("stays the header where it is repeated, with a note", async () => {
    expect(await read(PARTS + PARTS)).toMatchObject({
      names: ["id", "part", "weight"],
      notes: naming("line 5"),
    });
  });

  test("gets a warning where units follow it, whose remedy works", async () => {
    const text = `gene\tmass\tsize\n\tkg\tm\n${GENES}`;
    expect((await read(text)).warnings).toEqual(naming("--header-lines 2"));
    const mended = await read(text, { headerLines: 2 });
    expect(mended).toMatchObject({ types: ["text", "float64", "float64"], warnings: [] });
  });
});

describe("a preamble", () => {
  test.each([
    ["# lines", "##format=1\n# made today, by a script\n", 2],
    ["a title and an empty line", "Parts, by kind\n\n", 2],
    ["a title as spreadsheets pad it", "Parts\t\t\n\t\t\n", 2],
    ["GCT's opening lines", "#1.2\n3\t1\n", 2],
    ["more # lines than the first read holds", "##contig=<ID=a,length=100>\n".repeat(4000), 4000],
  ])("of %s is skipped, with a note", async (_, preamble, skippedLines) => {
    const expected = { cells: PART_CELLS, dialect: { skippedLines }, warnings: [], notes: naming("skipped") };
    expect(await read(preamble + PARTS)).toMatchObject(expected);
  });

  test("of export details or group names is skipped with a warning, which --skip-lines ends", async () => {
    const text = `Exported:\t2024-01-15\nItem\t\tSize\n${PARTS}`;
    expect(await read(text)).toMatchObject({ cells: PART_CELLS, warnings: naming("--skip-lines 2") });
    expect(await read(text, { skipLines: 2 })).toMatchObject({ cells: PART_CELLS, warnings: [] });
  });

  test("gets a warning above a table with no header, unless it is a track line", async () => {
    expect(await read(`Regions of note\n${REGIONS}`)).toMatchObject({ rows: 8, warnings: naming("--skip-lines") });
    expect(await read(`track name=a\n${REGIONS}`)).toMatchObject({ rows: 8, warnings: [] });
  });

  test("that could be rows names flags that keep it", async () => {
    const text = `## made up\nRegions of note\n${REGIONS}`;
    expect((await read(text)).warnings).toEqual(naming("--skip-lines 1 --no-header --bad-rows pad"));
    expect((await read(text, { skipLines: 1, header: false, badRows: "pad" })).rows).toBe(9);
  });

  test("never swallows a row that opens with # in silence", async () => {
    const text = `# of lamps are rise.\t# of lamps is rising.\n${PAIRS}`;
    expect(await read(text)).toMatchObject({ rows: 4, warnings: naming("--skip-lines 0") });
    expect(await read(text, { skipLines: 0 })).toMatchObject({ rows: 5, warnings: [] });
  });

  test("ends at the first row: later # lines are data unless --comment is given", async () => {
    const text = `${PARTS}#4\tnut\t1\n`;
    expect((await read(text)).cells.id).toEqual(["1", "2", "3", "#4"]);
    expect((await read(text, { comment: "#" })).cells).toEqual(PART_CELLS);
  });
});

describe("names", () => {
  test("are trimmed, and made legal and unique without displacing a real one", async () => {
    const { names } = await read(lines(" a \tkm/h\t\ta\t.\ta_2", "1\t2\t3\t4\t5\t6"));
    expect(names).toEqual(["a", "km_h", "column_3", "a_3", "column_5", "a_2"]);
  });

  test("are input and labels for exactly two text columns with no header", async () => {
    expect((await read(PAIRS)).names).toEqual(["input", "labels"]);
    expect((await read(numbered(3, (n) => `G${n}\t${n}`))).names).toEqual(["column_1", "column_2"]);
  });

  test("get a warning where labels come first, which --columns ends", async () => {
    const text = numbered(8, (n) => `${n % 3 ? "ham" : "spam"}\tThe gate opens at ${n} today.`);
    expect((await read(text)).warnings).toEqual(naming("--columns labels,input"));
    expect(await read(text, { columns: ["labels", "input"] })).toMatchObject({ rows: 8, warnings: [] });
  });

  test.each([
    ["labels come second", (n: number) => `The gate opens at ${n} today.\t${n % 3 ? "ham" : "spam"}`],
    ["the first column names files", (n: number) => `clip${n}.wav\tThe gate opens at ${n} today.`],
    ["a sentence has several translations", (n: number) => `Go.\tVa-t'en tout de suite, ${n} fois !`],
  ])("get no warning where %s", async (_, line) => {
    expect(await read(numbered(8, line))).toMatchObject({ names: ["input", "labels"], warnings: [] });
  });

  test.each([
    ["a-b", ["a-b"]],
    ["a-c", ["a", "b", "c"]],
    ["c-", ["c", "a-b", "2020", "2021"]],
    ["-b", ["a", "b"]],
    ["b-3", ["b", "c"]],
    ["a-b-2020", ["a-b", "2020"]],
    ["2020-2021", ["2020", "2021"]],
  ])("may end a range such as %s", async (range, names) => {
    const text = lines("a\tb\tc\ta-b\t2020\t2021", "1\t2\t3\t4\t5\t6");
    expect((await read(text, { header: true, select: [range] })).names).toEqual(names);
  });

  test("may not end a range that can be read in two ways", async () => {
    const { message } = await refusal(lines("a\ta-b\tb-c\tc", "1\t2\t3\t4"), { select: ["a-b-c"] });
    expect(message).toContain("could be the columns 1-3 or 2-4");
  });

  test("come from --columns, which must name every column", async () => {
    expect(await read(PARTS, { columns: ["a", "b", "c"] })).toMatchObject({ names: ["a", "b", "c"], rows: 3 });
    expect((await refusal(PARTS, { columns: ["a"] })).message).toContain("3 columns");
  });

  test("select columns, as positions and ranges do, in the order given", async () => {
    expect((await read(PARTS, { select: ["weight", "1-2"] })).names).toEqual(["weight", "id", "part"]);
    expect((await refusal(PARTS, { select: ["mass"] })).message).toContain("“mass”, which is not among");
  });
});
