// The inputs that a release's fixtures are made from, with the values that each output must hold.

/** A column's header, its cells in the input, and its stored values as text where those differ from the cells. */
type Column = readonly [header: string, cells: readonly string[], values?: readonly string[]];

/** A file's text, or an archive's members by name. It is compressed or packed as the end of its name says. */
export type Input = string | Readonly<Record<string, string>>;

export interface Case {
  readonly name: string;
  readonly inputs: Readonly<Record<string, Input>>;
  readonly flags: readonly string[];
  /** For each stored column, in order. */
  readonly values: readonly (readonly string[])[];
}

function table(columns: readonly Column[], delimiter = "\t", newline = "\n"): string {
  const rows = (columns[0]?.[1] ?? []).map((_, row) => columns.map(([, cells]) => cells[row]));
  return [columns.map(([header]) => header), ...rows].map((row) => row.join(delimiter) + newline).join("");
}

const valuesOf = (columns: readonly Column[]) => columns.map(([, cells, values]) => values ?? cells);
const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, at) => make(at));

function integers(bits: number): Column[] {
  const half = 2n ** BigInt(bits - 1);
  return [
    [`int${bits}`, [-half, half - 1n, 0, -1, 1, 42].map(String)],
    [`uint${bits}`, [0, 2n * half - 1n, half, 1, 2, 42].map(String)],
  ];
}

const NUMBERS: readonly Column[] = [
  ...[8, 16, 32, 64].flatMap(integers),
  [
    "float16",
    ["65504", "-0.0", "0.1", "", "6e-8", "-inf"],
    ["65504", "-0", "0.0999755859375", "NaN", `${2 ** -24}`, "-Infinity"],
  ],
  [
    "float32",
    ["0.1", "-2.5", "NaN", "16777216", "inf", "0"],
    [`${Math.fround(0.1)}`, "-2.5", "NaN", "16777216", "Infinity", "0"],
  ],
  [
    "float64",
    ["0.1", "1.7976931348623157e308", "NA", "-1e-300", "-0.0", "3"],
    ["0.1", `${Number.MAX_VALUE}`, "NaN", "-1e-300", "-0", "3"],
  ],
  ["bool", ["true", "false", "false", "true", "true", "false"]],
];
const TYPE_FLAGS = NUMBERS.flatMap(([type]) => ["--type", `${type}=${type}`]);

/** Only packed text keeps a NUL. */
function everyType(nul = "␀"): Column[] {
  return [
    [
      "text",
      ["plain", "", "naïve 日本語 🙂", "a\0b", '"tab\there, ""quoted""\nand a line"', " padded "],
      ["plain", "", "naïve 日本語 🙂", `a${nul}b`, 'tab\there, "quoted"\nand a line', " padded "],
    ],
    ...NUMBERS,
    // HDF5 cannot use the next three headers as names: one has a slash, one repeats and one is empty.
    ["km/h", ["007", "010", "1", "2", "3", "4"]],
    ["text", ["", "", "", "", "", ""]],
    ["", ["u", "v", "w", "x", "y", "z"]],
    ["größe", ["1", "2", "3", "4", "5", "6"]],
  ];
}

/** Long enough for several chunks of text. */
const LONG: readonly Column[] = [
  ["word", times(2100, (row) => "é".repeat(row % 5) + (row % 13))],
  ["step", times(2100, (row) => `${(row % 7) - 3}`)],
];
const CELLS: readonly Column[] = [
  ["cell", ["c1", "c2", "cé"]],
  ["age", ["31", "45", "27"]],
  ["g1", ["0", "1.5", ""], ["0", "1.5", "NaN"]],
  ["g/2", ["2", "0.25", "-3"]],
  ["g3", ["7", "8", "9"]],
];
const FIRST_PART: readonly Column[] = [
  ["id", ["1", "2"]],
  ["label", ["one", "two"]],
];
const SECOND_PART: readonly Column[] = [
  ["id", ["3.5"]],
  ["label", ['"three, or so"']],
];
const wide = (count: number, cell: (column: number, row: number) => string): Column[] =>
  times(count, (column) => [`c${column}`, times(2, (row) => cell(column, row))]);

const NULLABLE: readonly Column[] = [
  ...[8, 16, 32, 64]
    .flatMap(integers)
    .map(([type, cells]): Column => [`nullable-${type}`, cells.with(3, ""), cells.with(3, "NaN")]),
  ["nullable-bool", ["true", "", "false", "true", "NA", "false"], ["true", "NaN", "false", "true", "NaN", "false"]],
];
/** A timestamp in each unit. */
const TIMES: readonly Column[] = [
  ["date", ["2024-02-29", "", "1969-12-31"]],
  ["day_first", ["01/02/2024", "03/04/2024", ""], ["2024-02-01", "2024-04-03", ""]],
  ["midnights", ["2024-02-29T00:00:00", "", "1969-12-31T00:00:00"], ["2024-02-29", "", "1969-12-31"]],
  ["seconds", ["2024-02-29T23:59:58", "", "1969-12-31T00:00:01"]],
  ["milliseconds", ["2024-02-29T23:59:58.123", "", "1969-12-31T00:00:01.001"]],
  ["microseconds", ["2024-02-29T23:59:58.123456", "", "1969-12-31T00:00:01.000001"]],
  ["nanoseconds", ["2024-02-29T23:59:58.123456789", "", "1969-12-31T00:00:01.000000001"]],
  [
    "zoned",
    ["2024-03-01T01:30:00+02:00", "", "1970-01-01T00:00:00Z"],
    ["2024-02-29T23:30:00Z", "", "1970-01-01T00:00:00Z"],
  ],
];
const TIME_FLAGS = [
  ...TIMES.flatMap(([name], at) => ["--type", `${name}=${at < 2 ? "date" : "timestamp"}`]),
  ...["--date-order", "dmy"],
];
/** More categories than int8 can number. */
const CATEGORIES: readonly Column[] = [
  ["few/kinds", times(200, (row) => ["b", "", "日本", "a"][row % 4] ?? "")],
  ["many", times(200, (row) => `k${(7 * row) % 150}`)],
];
/** A column for each choice that `--compact` makes. */
const COMPACT: readonly Column[] = [
  ["small", times(24, (row) => `${row - 5}`)],
  ["large", times(24, (row) => `${row * 100_003}`)],
  ["gaps", times(24, (row) => (row % 5 ? `${row * 20}` : "")), times(24, (row) => (row % 5 ? `${row * 20}` : "NaN"))],
  [
    "flag",
    times(24, (row) => ["true", "false", ""][row % 3] ?? ""),
    times(24, (row) => ["true", "false", "NaN"][row % 3] ?? ""),
  ],
  ["fraction", times(24, (row) => `${row + 0.25}`)],
  ["day", times(24, (row) => `2024-0${1 + (row % 9)}-15`)],
  ["kind", times(24, (row) => (row % 2 ? "odd" : "even"))],
  ["code", times(24, (row) => `c${10 + row}`)],
  ["note", times(24, (row) => (row === 7 ? "long ".repeat(40).trim() : `n${row}`))],
];
const SPARSE: readonly Column[] = [
  ["gene", ["g1", "g2", "gé"]],
  ["c1", ["0", "0", "5"]],
  ["c2", ["1.5", "0", ""], ["1.5", "0", "NaN"]],
  ["c3", ["0", "0", "-2"]],
  ["c4", ["7", "0", "0"]],
];

/** CELLS, with a line of units under the names. */
const UNITS = table(CELLS).replace("\n", "\nid\tyears\tµg\tµg\t%\n");

function withUnits(name: string, flags: readonly string[]): Case {
  return { name, inputs: { "units.tsv": UNITS }, flags: ["--header-lines", "2", ...flags], values: valuesOf(CELLS) };
}

const PARTS = { "parts/a.tsv": table(FIRST_PART), "parts/b.csv": table(SECOND_PART, ",") };
const MERGED_VALUES = [
  ["1", "2", "3.5"],
  ["one", "two", "three, or so"],
];

function single(name: string, input: string, columns: readonly Column[], flags: readonly string[]): Case {
  return { name, inputs: { [input]: table(columns) }, flags, values: valuesOf(columns) };
}

export const CASES: readonly Case[] = [
  ...["vlen", "fixed", "packed"].flatMap((strings) => {
    const columns = everyType(strings === "packed" ? "\0" : undefined);
    const flags = [...TYPE_FLAGS, "--header", "--strings", strings];
    const longFlags = ["--strings", strings, "--shard-size", "4096"];
    return [
      single(strings, "types.tsv", columns, flags),
      single(`${strings}-gzip`, "types.tsv", columns, [...flags, "--compress", "gzip"]),
      single(
        `${strings}-long`,
        "long.tsv.gz",
        LONG,
        strings === "vlen" ? longFlags : [...longFlags, "--compress", "gzip:9"],
      ),
    ];
  }),
  single("matrix", "cells.tsv", CELLS, ["--matrix", "x=3-5:float32"]),
  single("matrix-gzip", "cells.tsv", CELLS, [
    "--matrix",
    "x=3-4:float16",
    "--matrix",
    "y=5:uint8",
    "--compress",
    "gzip",
  ]),
  single("anndata", "cells.tsv", CELLS, ["--anndata", "--matrix", "X=3-"]),
  single("anndata-no-text", "counts.tsv", CELLS.slice(1), ["--anndata", "--compress", "gzip"]),
  single(
    "no-rows",
    "header.tsv",
    [
      ["a", []],
      ["b", []],
    ],
    ["--header"],
  ),
  // From 65 datasets that are alike, the writer copies the first one's header.
  single(
    "wide",
    "wide.tsv",
    wide(140, (column, row) => `${column % 2 ? "t" : ""}${2 * column + row}`),
    [],
  ),
  // Past 4,096 datasets, those that fit one chunk are contiguous.
  single(
    "contiguous",
    "contiguous.tsv.gz",
    wide(4100, (column, row) => `${column % 1000 ? "" : "t"}${(column + row) % 7}`),
    [],
  ),
  {
    name: "merge",
    inputs: { "part-1.tsv": table(FIRST_PART), "part-2.csv.gz": table(SECOND_PART, ",", "\r\n") },
    flags: ["--merge"],
    values: MERGED_VALUES,
  },
  { name: "merge-zip", inputs: { "parts.zip": PARTS }, flags: ["--merge"], values: MERGED_VALUES },
  { name: "merge-tar", inputs: { "parts.tar.gz": PARTS }, flags: ["--merge"], values: MERGED_VALUES },
  { name: "member", inputs: { "parts.zip": PARTS }, flags: ["--member", "parts/a.tsv"], values: valuesOf(FIRST_PART) },
  ...["zst", "bz2", "xz"].map((extension) => single(extension, `part.tsv.${extension}`, FIRST_PART, [])),
  single("categories", "kinds.tsv", CATEGORIES, [
    "--header",
    "--type",
    "few/kinds=category",
    "--type",
    "many=category",
  ]),
  ...[[], ["--compress", "gzip"]].flatMap((flags) => {
    const suffix = flags.length > 0 ? "-gzip" : "";
    const nullableFlags = NULLABLE.flatMap(([type]) => ["--type", `${type}=${type}`]);
    // A record cannot hold a NUL.
    const fields = everyType().with(0, ["text", ["plain", "", "naïve 日本語 🙂", "a", "b", " padded "]]);
    return [
      single(`nullable${suffix}`, "nullable.tsv", NULLABLE, [...nullableFlags, ...flags]),
      single(`times${suffix}`, "times.tsv", TIMES, ["--header", ...TIME_FLAGS, ...flags]),
      single(`records${suffix}`, "fields.tsv", fields, ["--records", "--header", ...TYPE_FLAGS, ...flags]),
      single(`sparse${suffix}`, "sparse.tsv", SPARSE, [
        "--sparse",
        "--matrix",
        "x=2-3:float32",
        "--matrix",
        "y=4-5:int16",
        ...flags,
      ]),
    ];
  }),
  single("records-times", "times.tsv", TIMES, ["--records", "--header", ...TIME_FLAGS]),
  single("compact", "compact.tsv", COMPACT, ["--compact"]),
  single("compact-records", "no-flag.tsv", COMPACT.toSpliced(3, 1), ["--compact", "--records"]),
  single(
    "compact-anndata",
    "last-number.tsv",
    [...COMPACT.slice(7), ...COMPACT.slice(2, 7), ...COMPACT.slice(0, 2)],
    [...["--compact", "--anndata", "--matrix", "X=8-"]],
  ),
  single("sparse-anndata", "sparse.tsv", SPARSE, ["--anndata", "--sparse"]),
  single("transposed", "sparse.tsv", SPARSE, ["--anndata", "--sparse", "--transpose"]),
  withUnits("header-lines", ["--matrix", "x=3-"]),
  withUnits("header-lines-records", ["--records"]),
  withUnits("header-lines-anndata", ["--anndata", "--matrix", "X=3-"]),
  withUnits("header-lines-transposed", ["--anndata", "--sparse", "--transpose", "--matrix", "X=3-"]),
  {
    name: "limit",
    inputs: { "cells.tsv": table(CELLS) },
    flags: ["--limit", "2"],
    values: valuesOf(CELLS).map((cells) => cells.slice(0, 2)),
  },
  {
    name: "dialect-joined",
    inputs: { "joined.txt": "id::note\n1:: 'a::b'\nid::note\n2:: 'it\\'s'\nThe end\n" },
    flags: [
      ...["-d", "::", "--header", "--quotes", "csv", "--quote-char", "'", "--escapes", "quotes"],
      ...["--skip-initial-space", "--concatenated", "--skip-footer", "1"],
    ],
    values: [
      ["1", "2"],
      ["a::b", "it's"],
    ],
  },
  {
    name: "dialect-whitespace",
    inputs: { "aligned.txt": "id   label\n 1   one\n 2\ttwo\n" },
    flags: ["-d", "whitespace"],
    values: valuesOf(FIRST_PART),
  },
  {
    name: "dialect",
    inputs: { "dialect.txt": "A title\n1;a\\tb;1.234,5\n% a comment\n2;short\n3;c;-999\n" },
    flags: [
      ...["-d", "semicolon", "--no-header", "--columns", "id,note,price", "--skip-lines", "1", "--comment", "%"],
      ...["--escapes", "backslash", "--quotes", "none", "--decimal", ",", "--null=-999", "--bad-rows", "pad"],
      ...["--encoding", "windows-1252", "--select", "price,note"],
    ],
    values: [
      ["1234.5", "NaN", "NaN"],
      ["a\tb", "short", "c"],
    ],
  },
];

/** The bucket's `tsv2h5.json` files. Between them they give every setting that a bucket takes. */
export const BUCKET_SETTINGS = {
  "input/tsv2h5.json": { badRows: "skip" },
  "input/plain/tsv2h5.json": {
    delimiter: "tab",
    header: false,
    columns: ["id", "label", "x1", "x2", "dropped"],
    quotes: "csv",
    escapes: "none",
    decimal: ".",
    encoding: "utf-8",
    skipLines: 1,
    comment: "#",
    nulls: ["-999"],
    types: { id: "uint16" },
    allText: false,

    select: ["1-4"],
    strings: "packed",
    compress: "gzip:6",
    matrix: ["x=x1,x2:float32"],
    anndata: false,
    extension: "hdf5",
    shardSize: 40,
  },
  "input/plain/strict/tsv2h5.json": { badRows: "stop" },
  "input/compact/tsv2h5.json": {
    compact: true,
    dateOrder: "mdy",
    quoteChar: "'",
    skipInitialSpace: false,
    concatenated: false,
    skipFooter: 0,
  },
  "input/records/tsv2h5.json": { records: true, headerLines: 2, limit: 2 },
  "input/transposed/tsv2h5.json": { anndata: true, sparse: true, transpose: true },
};

/** What is dropped in the bucket. `good.tsv` has one bad row, which is skipped. An upload with no `values` fails. */
export const UPLOADS: readonly { name: string; key: string; text: string; values?: Case["values"] }[] = [
  {
    name: "bucket",
    key: "input/plain/good.tsv",
    text: 'A title\n1\tone\t0.5\t-999\ta\n# a comment\n2\tshort\n3\t"t\thrée"\t2\t4\tb\n4\t\t-1\t8\tc\n',
    values: [
      ["1", "3", "4"],
      ["one", "t\thrée", ""],
      ["0.5", "2", "-1"],
      ["NaN", "4", "8"],
    ],
  },
  {
    name: "bucket-failed",
    key: "input/plain/strict/bad.tsv",
    text: "A title\n1\tone\t0.5\t1\ta\n2\ttwo\t0.5\t1\ta\n3\tshort\n",
  },
  { name: "bucket-compact", key: "input/compact/kinds.tsv.zst", text: table(COMPACT), values: valuesOf(COMPACT) },
  {
    name: "bucket-records",
    key: "input/records/units.tsv",
    text: UNITS,
    values: valuesOf(CELLS).map((cells) => cells.slice(0, 2)),
  },
  { name: "bucket-transposed", key: "input/transposed/counts.tsv", text: table(SPARSE), values: valuesOf(SPARSE) },
];
