// Tables whose cells are known, written in every dialect.
import fc from "fast-check";
import type { Settings } from "../../../core/job/settings.ts";

const PIECES = [
  "a",
  "word ",
  "é",
  "한",
  "🙂",
  " ",
  "#",
  '"',
  '""',
  ",",
  ";",
  "|",
  "\t",
  "\n",
  "\r\n",
  "\\",
  "\0",
  "'",
  "::",
  "§",
  "\ufeff",
  "x".repeat(70),
];

const text = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 5 })
  .map((pieces) => `t${pieces.join("")}`.slice(pieces.length % 2));
const integer = fc.oneof(
  fc.integer({ min: -999, max: 999 }).map(BigInt),
  fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
);
const float = fc.oneof(
  fc.double({ noDefaultInfinity: true }),
  fc.integer().map((value) => value / 1000),
);

const column = (rows: number) => {
  const cells = <T>(cell: fc.Arbitrary<T>) => fc.array(cell, { minLength: rows, maxLength: rows });
  return fc.oneof(
    // The last cell settles the type, so that the samples and the first shards see less than the whole.
    { weight: 3, arbitrary: cells(text).map((values) => ({ type: "text", values: [...values, "end"] })) },
    cells(integer).map((values) => ({ type: "int64", values: [...values, 1n] })),
    cells(float).map((values) => ({ type: "float64", values: [...values, 0.5] })),
    cells(fc.boolean()).map((values) => ({ type: "bool", values: [...values, true] })),
    cells(integer).map((values) => ({ type: "text", values: [...values.map(String), "n/k"] })),
  );
};

const spelled = (value: unknown): string =>
  typeof value !== "number"
    ? String(value)
    : Object.is(value, -0)
      ? "-0.0"
      : Math.abs(value) > 2 ** 53
        ? value.toExponential()
        : String(value);

export const writtenTable = fc
  .record({
    columns: fc.integer({ min: 0, max: 12 }).chain((rows) => fc.array(column(rows), { minLength: 2, maxLength: 4 })),
    delimiter: fc.constantFrom("\t", "\t", ",", ",", ";", "|", "\x01", "::", "§", " +++$+++ ", "whitespace"),
    quote: fc.constantFrom('"', '"', "'", "`"),
    extra: fc.constantFrom("none", "none", "initial spaces", "trailing delimiter", "joined"),
    newlines: fc.constantFrom(["\n"], ["\r\n"], ["\r\r\n"], ["\n", "\r\n", "\n\n"], ["\r"]),
    style: fc.constantFrom("plain", "minimal quotes", "all quotes", "escapes", "quotes and escapes", "escaped quotes"),
    header: fc.boolean(),
    comments: fc.boolean(),
    closed: fc.boolean(),
    strings: fc.constantFrom("vlen", "vlen", "fixed", "packed"),
  })
  .map(({ columns: given, delimiter, quote, extra, newlines, style, header, comments, closed, strings }) => {
    const isAligned = delimiter === "whitespace";
    const isSpaced = extra === "initial spaces" && !isAligned && delimiter[0] !== " ";
    const between = isAligned ? " \t " : delimiter + (isSpaced ? "  " : "");
    const ending = isAligned ? " " : extra === "trailing delimiter" ? delimiter : "";
    const separators = isAligned ? [" ", "\t"] : [delimiter];
    /** As much of a cell as can stand with no quotes or escapes. */
    const plain = (cell: string) => {
      const whole = separators.reduce((text, each) => text.replaceAll(each, ""), cell.replace(/[\r\n\ufeff]/g, ""));
      const kept = (isSpaced ? whole.replace(/^ +/, "") : whole).replace(/^#/, "+#");
      return kept === "" && isAligned ? "-" : kept;
    };
    const columns = given.map(({ type, values }) => ({
      type,
      values: values.map((value, row) => {
        if (typeof value !== "string") return value;
        // An opening # is a preamble's, and a table's first lines decide what ends a line.
        const cell = (row === 0 || newlines[0] === "\r" ? value.replaceAll("\n", "") : value).replace(/^#/, "+#");
        if (style === "escapes" && cell === "") return plain(cell);
        return style === "plain" ? plain(cell) : row === 0 ? cell.replaceAll("\r", "") : cell;
      }),
    }));
    const escaped = (cell: string) => cell.replace(/[\\"'\r\n\t ,;|:§\ufeff]/g, "\\$&");
    const write = (cell: string) => {
      if (style === "plain") return cell;
      if (style === "escapes") return escaped(cell);
      if (style === "quotes and escapes" || style === "escaped quotes")
        return quote + cell.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`) + quote;
      return style === "all quotes" || cell !== plain(cell) || cell.includes(quote)
        ? quote + cell.replaceAll(quote, quote + quote) + quote
        : cell;
    };
    const rows = columns[0].values.map(
      (_, row) => columns.map(({ values }) => write(spelled(values[row]))).join(between) + ending,
    );
    const names = header ? [columns.map((_, index) => write(`name${index}`)).join(between) + ending] : [];
    const lines = [
      ...names,
      ...rows.flatMap((row, index) => {
        const own = comments && index % 3 === 1 ? ['# a "remark', row] : [row];
        if (extra !== "joined" || index % 4 !== 2) return own;
        const [first, ...others] = [...names, ...own];
        return [`\ufeff${first}`, ...others];
      }),
    ];
    const ended = lines.map((line, index) =>
      closed || index < lines.length - 1 ? line + newlines[index % newlines.length] : line,
    );
    const settings: Settings = {
      delimiter,
      header,
      strings,
      skipLines: 0,
      decimal: ".",
      ...(style === "plain" && { quotes: "none" }),
      ...(style.includes("escapes") && { escapes: "backslash" }),
      ...(style === "escaped quotes" && { escapes: "quotes" }),
      ...(comments && { comment: "#" }),
      ...(quote !== '"' && { quoteChar: quote }),
      ...(isSpaced && { skipInitialSpace: true }),
      ...(extra === "joined" && { concatenated: true }),
    };
    const stored = (value: unknown) =>
      typeof value === "string" && strings !== "packed" ? value.replaceAll("\0", "␀") : value;
    return {
      bytes: Buffer.from(ended.join("")),
      settings,
      truth: {
        types: columns.map(({ type }) => type),
        columns: columns.map(({ values }) => values.map(stored)),
        skippedLines: [],
      },
    };
  });

/** The columns as the readers give them, with each NUL restored. */
export const asRead = ({ columns }) =>
  columns.map((cells) => cells.map((cell) => (typeof cell === "string" ? cell.replaceAll("␀", "\0") : cell)));
