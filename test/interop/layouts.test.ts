import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { LAYOUTS, SAMPLE, SAMPLE_ROWS, SAMPLE_TSV } from "../support/layouts.ts";
import { cellsOf, runCli, workshop } from "../support/outputs.ts";
import { outputOf } from "../support/program.ts";
import { python, pythonJson } from "../support/python.ts";

const { convert, path } = workshop();

/** Follows docs/format.md, and prints 64-bit integers as text and NaN as null. */
const READ_WITH_H5PY = `
  import h5py, json, sys
  def cells(values):
      if values.dtype.kind in "OS": return [cell.decode("utf-8") for cell in values]
      if values.dtype.kind == "i": return [str(cell) for cell in values.tolist()]
      return [None if cell != cell else cell for cell in values.tolist()]
  columns = {}
  with h5py.File(sys.argv[1], "r") as file:
      for path in file.attrs["column-order"]:
          node = file[path]
          name = node.attrs["source_name"] if path == "obs/_index" else path.split("/")[-1]
          if isinstance(node, h5py.Group):
              text, offsets = node["bytes"][:].tobytes(), node["offsets"][:]
              columns[name] = [text[a:b].decode("utf-8") for a, b in zip(offsets, offsets[1:])]
          elif node.ndim == 2:
              names = cells(file[node.attrs.get("column_names", "var/_index")][:])
              columns.update(zip(names, map(cells, node[:].T)))
          else:
              columns[name] = cells(node[:])
      assert all(len(column) == file.attrs["NROWS"] for column in columns.values())
  print(json.dumps(columns))
`;
const SAMPLE_AS_JSON: unknown = JSON.parse(
  JSON.stringify(SAMPLE, (_, cell) => (typeof cell === "bigint" ? `${cell}` : cell)),
);

const h5dump = (...args: string[]) =>
  outputOf("h5dump", args, { hint: "Install it with `apt-get install hdf5-tools`." });

async function dumpedBytes(output: string, dataset: string): Promise<Buffer> {
  const dump = path("dump.bin");
  await h5dump("-d", dataset, "-b", "NATIVE", "-o", dump, output);
  return readFile(dump);
}

const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

/** h5dump 1.10 crashes on a binary dump of any file's variable-length text, so this reads its C strings. */
async function dumpedStrings(output: string, dataset: string): Promise<string[]> {
  const dump = path("dump.txt");
  await h5dump("-d", dataset, "--escape", "--noindex", "-w", "1", "-o", dump, output);
  return [...(await readFile(dump, "latin1")).matchAll(/^ *"(.*)",?$/gm)].map(([, escaped = ""]) => {
    // A byte past ASCII is printed as the octal of a negative int.
    const bytes = escaped.replace(/\\(?:(?:37777777)?([0-7]{3})|(.))/g, (_, octal?: string, letter = "") =>
      octal === undefined ? (ESCAPES[letter] ?? letter) : String.fromCharCode(Number.parseInt(octal, 8) & 0xff),
    );
    return Buffer.from(bytes, "latin1").toString().replace(/\0+$/, "");
  });
}

const numbersIn = <Cell>(Kind: new (buffer: ArrayBuffer) => Iterable<Cell>, bytes: Buffer) => [
  ...new Kind(Uint8Array.from(bytes).buffer),
];

async function expectH5dumpAgrees(output: string, flags: string): Promise<void> {
  const isAnndata = flags.includes("--anndata");
  const pathOf = (name: string) => (isAnndata ? `obs/${name === "name" ? "_index" : name}` : name);
  const dump = (name: string) => dumpedBytes(output, pathOf(name));
  expect(await h5dump("--onlyattr", "--properties", output)).toContain('ATTRIBUTE "NROWS"');
  for (const name of ["name", "note"] as const) {
    if (!flags.includes("packed")) {
      expect(await dumpedStrings(output, pathOf(name))).toEqual(SAMPLE[name]);
      continue;
    }
    const text = await dump(`${name}/bytes`);
    const offsets = numbersIn(BigInt64Array, await dump(`${name}/offsets`)).map(Number);
    expect(offsets.slice(1).map((end, row) => text.toString("utf8", offsets[row], end))).toEqual(SAMPLE[name]);
  }
  expect(numbersIn(BigInt64Array, await dump("count"))).toEqual(SAMPLE.count);
  expect(numbersIn(Float64Array, await dump("score"))).toEqual(SAMPLE.score);
  expect([...(await dump("passed"))]).toEqual(SAMPLE.passed.map(Number));
  if (flags.includes("--matrix")) {
    const cells = numbersIn<number>(
      flags.includes("float32") ? Float32Array : Float64Array,
      await dumpedBytes(output, isAnndata ? "X" : "x"),
    );
    expect(cells).toEqual(SAMPLE.a.flatMap((a, row) => [a, SAMPLE.b[row], SAMPLE.c[row]]));
  } else {
    for (const name of ["a", "b", "c"] as const)
      expect(numbersIn(Float64Array, await dump(name))).toEqual(SAMPLE[name]);
  }
}

describe.each(LAYOUTS)("%s", (flags) => {
  test.each(["700", "40000", "64M"])(
    "in shards of %s bytes, h5py, h5dump and h5wasm read the same values",
    async (size) => {
      const output = await convert(SAMPLE_TSV, ...flags.split(" "), "--shard-size", size);
      expect(await pythonJson(READ_WITH_H5PY, output)).toEqual(SAMPLE_AS_JSON);
      await expectH5dumpAgrees(output, flags);
      expect(await cellsOf(output)).toEqual(SAMPLE);
    },
  );
});

test("h5py sees every number type as its own, and the attributes that the format promises", async () => {
  const types = [
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
    "bool",
  ];
  const tsv = [
    [...types, "a/b"],
    [...types.map(() => "1"), "x"],
    [...types.map(() => "0"), "y"],
  ]
    .map((row) => `${row.join("\t")}\n`)
    .join("");
  const output = await convert(tsv, ...types.flatMap((type) => ["--type", `${type}=${type}`]));
  await python(
    `
    import h5py, json, sys
    with h5py.File(sys.argv[1], "r") as file:
        types = sys.argv[2:]
        assert list(file) == list(file.attrs["column-order"]) == [*types, "a_b"], list(file)
        for name in types:
            assert file[name].dtype == name and file[name][:].tolist() == [1, 0], name
            assert dict(file[name].attrs) == {"encoding-type": "array", "encoding-version": "0.2.0"}, name
        assert h5py.check_string_dtype(file["a_b"].dtype) == ("utf-8", None)
        assert dict(file["a_b"].attrs) == {"encoding-type": "string-array", "encoding-version": "0.2.0", "source_name": "a/b"}
        as_frame = {"encoding-type": "dataframe", "encoding-version": "0.2.0", "_index": types[0]}
        assert set(file.attrs) == {"tsv2h5_format", "NROWS", "column-order", "source-columns", "sources", "settings", *as_frame}
        assert {name: file.attrs[name] for name in as_frame} == as_frame
        assert (file.attrs["tsv2h5_format"], file.attrs["NROWS"], file.attrs["NROWS"].dtype) == (1, 2, "int64")
        assert file.attrs["source-columns"].tolist() == list(range(1, 14))
        assert json.loads(file.attrs["sources"])[0]["rows"] == 2
        assert json.loads(file.attrs["settings"])["types"]["bool"] == "bool"
    `,
    output,
    ...types,
  );
});

// Enough repeats to split the index's nodes, and not only to fill the last chunk. 61 copies are enough for a relay.
test.each([
  { size: "700", copies: 1, repeats: 40 },
  { size: "64M", copies: 1, repeats: 40 },
  { size: "300K", copies: 61, repeats: 2 },
])("h5py can add a dataset and append rows with r+: %o", async ({ size, copies, repeats }) => {
  const rows = SAMPLE_TSV.slice(SAMPLE_TSV.indexOf("\n") + 1);
  const output = await convert(SAMPLE_TSV + rows.repeat(copies - 1), "--shard-size", size);
  await python(
    `
    import h5py, numpy, sys
    with h5py.File(sys.argv[1], "r+") as file:
        rows, repeats = file.attrs["NROWS"], int(sys.argv[2])
        file["extra"] = ["added", "later"]
        for name in file.attrs["column-order"]:
            values = file[name][:]
            file[name].resize((repeats * rows,))
            file[name][rows:] = numpy.tile(values, repeats - 1)
        file.attrs["NROWS"] = repeats * rows
    with h5py.File(sys.argv[1], "r") as file:
        assert file["extra"].asstr()[:].tolist() == ["added", "later"]
        for name in file.attrs["column-order"]:
            numpy.testing.assert_array_equal(file[name][:], numpy.tile(file[name][:rows], repeats))
    `,
    output,
    String(repeats),
  );
  const all = copies * repeats;
  const repeated = Object.entries(SAMPLE).map(([name, cells]) => [name, new Array(all).fill(cells).flat()]);
  expect(await cellsOf(output)).toEqual(Object.fromEntries(repeated));
  expect(await dumpedStrings(output, "note")).toEqual(new Array(all).fill(SAMPLE.note).flat());
  expect((await runCli("inspect", output)).stdout).toContain(`${(all * SAMPLE_ROWS).toLocaleString("en-US")} rows`);
});

test.each([
  "--latest",
  "--low=0 --high=1",
  "--low=1 --high=1",
  "--layout=CONTI",
  "--layout=passed,count:COMPA",
  "--layout=x:CHUNK=100x2",
  "--filter=SHUF --filter=GZIP=1",
  "--filter=count,x:FLET",
  "--filter=count:NBIT",
])("an output that h5repack %s has rewritten still reads back", async (flags) => {
  const [output, repacked] = [await convert(SAMPLE_TSV, "--matrix", "x=6-"), path("repacked.h5")];
  await outputOf("h5repack", [...flags.split(" "), output, repacked], { hint: "It comes with h5dump." });
  expect(await cellsOf(repacked)).toEqual(SAMPLE);
  expect((await runCli("export", repacked)).stdout === (await runCli("export", output)).stdout).toBe(true);
});

test("so does one that h5py has copied into an old kind of group, with a soft link and a fill value", async () => {
  const names = Array.from({ length: 300 }, (_, at) => `c${at}`);
  const output = await convert(`${names.join("\t")}\n${names.map((_, at) => at).join("\t")}\n`, "--header");
  const copy = path("copy.h5");
  await python(
    `
    import h5py, sys
    with h5py.File(sys.argv[1], "r") as file, h5py.File(sys.argv[2], "w", libver="earliest") as copy:
        copy.attrs.update(file.attrs)
        for name in file: file.copy(name, copy)
        copy.move("c1", "moved/c1")
        copy["c1"] = h5py.SoftLink("moved/c1")
        del copy["c2"]
        copy.create_dataset("c2", (1,), "int64", fillvalue=2)
    `,
    output,
    copy,
  );
  expect(await cellsOf(copy)).toEqual(Object.fromEntries(names.map((name, at) => [name, [BigInt(at)]])));
});

test("cells that lie past 4 GiB read back", async () => {
  const output = await convert("word\tn\nnear\t1\n");
  // A dataset with one byte written leaves a hole, which takes no room on disk.
  await python(
    `
    import h5py, sys
    with h5py.File(sys.argv[1], "r+") as file:
        file.create_dataset("hole", (5 << 30,), "uint8", fill_time="never")[0] = 1
        for name, cell in (("word", "far"), ("n", 2)):
            file[name].resize((1001,))
            file[name][1:] = [cell] * 1000
        assert file["n"].id.get_chunk_info_by_coord((1000,)).byte_offset > 4 << 30
    `,
    output,
  );
  expect(await cellsOf(output)).toEqual({
    word: ["near", ...new Array(1000).fill("far")],
    n: [1n, ...new Array(1000).fill(2n)],
  });
});
