// Each reader that is not ours opens each layout, in one process for them all, and must give the sample's values.
import { readFileSync, renameSync } from "node:fs";
import * as jsfive from "jsfive";
import { beforeAll, describe, expect, test } from "vitest";
import { LAYOUTS, SAMPLE, SAMPLE_TSV } from "../support/layouts.ts";
import { workshop } from "../support/outputs.ts";
import { outputOf } from "../support/program.ts";
import { pythonJson } from "../support/python.ts";

const ALL_LAYOUTS = [
  ...LAYOUTS,
  "--compact",
  "--type count=nullable-int64 --type passed=nullable-bool --type note=category",
  "--records",
  "--matrix x=6- --sparse",
  "--matrix x=6- --anndata --compact",
  "--matrix x=6- --anndata --sparse",
  "--matrix x=6- --anndata --sparse --transpose",
];
const ANNDATA_LAYOUTS = ALL_LAYOUTS.filter((flags) => flags.includes("--anndata"));

const shop = workshop();
const outputs = new Map<string, string>();

beforeAll(async () => {
  for (const flags of ALL_LAYOUTS) {
    const output = shop.path(flags.includes("--anndata") ? "table.h5ad" : "table.h5");
    renameSync(await shop.convert(SAMPLE_TSV, ...flags.split(" ")), output);
    outputs.set(flags, output);
  }
});

/** What a reader gave: each array by its path, as text in row-major order. Or else the error that it raised. */
type Reading = Record<string, string[]> | string;

/** Puts the sample's columns together from the arrays of any layout, as docs/format.md describes them. */
function columnsIn(arrays: Record<string, string[]>): Record<string, string[] | undefined> {
  const under = (...prefixes: string[]) => {
    const prefix = prefixes.find((each) => Object.keys(arrays).some((path) => `${path}/`.startsWith(`${each}/`)));
    return (member = "") => arrays[`${prefix}${member}`];
  };
  const runs = <Item>(items: Item[], offsets: string[]) =>
    offsets.slice(1).map((end, row) => items.slice(Number(offsets[row]), Number(end)));
  function single(name: string) {
    const index = name === "name" ? [arrays["obs/_index"]?.length === 3 ? "var/_index" : "obs/_index"] : [];
    const array = under(name, `obs/${name}`, `var/${name}`, `table/${name}`, ...index);
    if (array("/codes")) return array("/codes").map((code) => array("/categories")[code] ?? "");
    if (array("/bytes"))
      return runs(array("/bytes").map(Number), array("/offsets")).map((bytes) => Buffer.from(bytes).toString());
    return array("/values")?.map((value, row) => (isTrue(array("/mask")[row]) ? "" : value)) ?? array();
  }
  function inMatrix(column: number) {
    const array = under("x", "X");
    if (!array("/indptr")) return array()?.filter((_, at) => at % 3 === column);
    const data = runs(array("/data"), array("/indptr"));
    return runs(array("/indices"), array("/indptr")).map((own, row) => data[row][own.indexOf(`${column}`)] ?? "0");
  }
  return Object.fromEntries(Object.keys(SAMPLE).map((name) => [name, single(name) ?? inMatrix("abc".indexOf(name))]));
}

const isTrue = (cell: string) => /^(1|true)$/i.test(cell);
const PARSERS = {
  string: String,
  boolean: isTrue,
  number: Number,
  bigint: (cell) => (cell === "NA" ? cell : BigInt(cell)),
};

interface Reader {
  readonly name: string;
  /** By default, all. */
  readonly layouts?: readonly string[];
  read(paths: string[]): Promise<Reading[]>;
  /** The layouts that the reader's own features do not allow, each with the sign of that. */
  readonly lacks?: { readonly layouts: RegExp; readonly error: RegExp };
  /** What it should give in place of the sample, and how to parse its 64-bit integers. */
  readonly expected?: Record<string, unknown[]>;
  readonly integer?: (cell: string) => unknown;
}

async function withJsfive(paths: string[]): Promise<Reading[]> {
  const arraysIn = (group, prefix = "") =>
    group.keys.flatMap((name) => {
      const member = group.get(name);
      if (member instanceof jsfive.Group) return arraysIn(member, `${prefix}${name}/`);
      // It keeps the padding of fixed text.
      return [[prefix + name, member.value.map((cell) => String(cell).replace(/\0+$/, ""))]];
    });
  return paths.map((path) => {
    try {
      return Object.fromEntries(arraysIn(new jsfive.File(new Uint8Array(readFileSync(path)).buffer)));
    } catch (error) {
      return String(error);
    }
  });
}

/** @param script defines `read(path)`, which yields each array with its path */
const inPython = (script: string) => (paths: string[]) =>
  pythonJson(
    `${script}
    import json, sys, numpy as np
    def flat(name, array):
        array = np.asarray(array)
        if array.dtype.names:
            return [each for field in array.dtype.names for each in flat(f"{name}/{field}", array[field])]
        return [(name.strip("/"), [c.decode() if isinstance(c, bytes) else str(c) for c in array.ravel().tolist()])]
    def reading(path):
        try:
            return dict(each for name, array in read(path) for each in flat(name, array)) or "no variables"
        except Exception as error:
            return repr(error)
    print(json.dumps([reading(path) for path in sys.argv[1:]]))`,
    ...paths,
  );

const withXarray = (options: string) =>
  inPython(`
    import xarray
    def read(path):
        for group, dataset in xarray.open_groups(path, ${options}).items():
            yield from ((f"{group}/{name}", variable.values) for name, variable in dataset.variables.items())`);

/** @param reading an expression that gives an AnnData, a DataFrame or a dict, from `path` */
const withAnndata = (reading: string) =>
  inPython(`
    import anndata, h5py, pandas as pd, scipy.sparse
    def concatenated(path):
        axis = int(h5py.File(path)["var/_index"].size > 3)
        anndata.experimental.concat_on_disk([path, path], f"{path}.both.h5ad", axis=axis)
        return anndata.read_h5ad(f"{path}.both.h5ad")
    def read(path):
        found = ${reading}
        if isinstance(found, anndata.AnnData):
            found = found.T if found.n_obs == 3 else found
            assert list(found.var_names) == ["a", "b", "c"]
            found = {"X": found.X, "name": found.obs_names, **found.obs}
        for name, cells in found.items():
            if isinstance(cells, pd.Series) and cells.dtype.kind != "f":
                cells = cells.astype(object).where(cells.notna(), "")
            yield name, cells.toarray() if scipy.sparse.issparse(cells) else cells`);

const R_SCRIPT = `
  show <- function(name, cells) {
    if (is.data.frame(cells)) for (field in names(cells)) show(paste0(name, "/", field), cells[[field]])
    else if (is.double(cells) && !bit64::is.integer64(cells)) cat(name, sprintf("%.17g", cells), "\\x1e", sep = "\\x1f")
    else cat(name, as.character(cells), "\\x1e", sep = "\\x1f")
  }
  for (path in commandArgs(TRUE)) {
    file <- hdf5r::H5File$new(path, mode = "r")
    tryCatch(for (name in hdf5r::list.datasets(file)) show(name, file[[name]]$read()), error = function(e) cat("!", conditionMessage(e)))
    cat("\\x1d")
  }`;

async function withR(paths: string[]): Promise<Reading[]> {
  const options = { hint: "Install it with `apt-get install r-cran-hdf5r`.", env: { LC_ALL: "C.UTF-8" } };
  const lines = R_SCRIPT.trim().split("\n");
  const printed = await outputOf("Rscript", [...lines.flatMap((line) => ["-e", line]), ...paths], options);
  const arraysIn = (file: string) => file.split("\x1f\x1e").map((array) => array.split("\x1f"));
  return printed
    .split("\x1d")
    .map((file) =>
      file.startsWith("!") ? file : Object.fromEntries(arraysIn(file).map(([name, ...cells]) => [name, cells])),
    );
}

/** netCDF has no bit field, which is a record's boolean, and leaves the dataset out. */
const NETCDF_LACKS = { layouts: /--records/, error: /^no variables$/ };

const READERS: readonly Reader[] = [
  {
    name: "jsfive",
    read: withJsfive,
    lacks: { layouts: /--records/, error: /Compound type not yet implemented/ },
    // It gives every number as a float, and drops a byte order mark that starts a cell.
    integer: Number,
    expected: {
      ...SAMPLE,
      count: SAMPLE.count.map(Number),
      note: SAMPLE.note.map((cell) => cell.replace(/^\ufeff/, "")),
    },
  },
  {
    name: "netCDF4",
    read: inPython(`
    import netCDF4
    def read(path, group=None):
        group = group or netCDF4.Dataset(path)
        group.set_auto_mask(False)
        yield from ((f"{group.path}/{name}", variable[:]) for name, variable in group.variables.items())
        for inner in group.groups.values():
            yield from read(path, inner)`),
    lacks: NETCDF_LACKS,
  },
  { name: "xarray with netCDF4", read: withXarray('engine="netcdf4"'), lacks: NETCDF_LACKS },
  { name: "xarray with h5netcdf", read: withXarray('engine="h5netcdf", phony_dims="sort"') },
  {
    name: "xarray with our engine",
    read: inPython(`
    import sys, xarray
    sys.path.insert(0, "python/src")
    from tsv2h5.xarray_engine import Engine
    def read(path):
        for name, variable in xarray.open_dataset(path, engine=Engine).items():
            yield name, variable.fillna("") if variable.dtype == object else variable`),
    // xarray has no masks, so a nullable integer becomes a float.
    lacks: { layouts: /nullable-int64/, error: /integers that xarray's floats would round/ },
  },
  {
    name: "R",
    read: withR,
    // hdf5r cannot convert a bit field, which is a record's boolean.
    lacks: { layouts: /--records/, error: /unable to convert between src and dst/ },
    // The least int64 is its NA.
    expected: { ...SAMPLE, count: SAMPLE.count.map((cell) => (cell === -(2n ** 63n) ? "NA" : cell)) },
  },
  {
    name: "anndata",
    read: withAnndata('anndata.io.read_elem(h5py.File(path)["/"])'),
    // It has no encoding for packed text, which --compact chooses only without --anndata.
    lacks: { layouts: /packed|^--compact/, error: /No read method registered for .*packed-strings/ },
  },
  // These two take only whole AnnData files.
  {
    name: "anndata, lazily",
    layouts: ANNDATA_LAYOUTS,
    read: withAnndata("anndata.experimental.read_lazy(path).to_memory()"),
  },
  {
    name: "anndata, concatenating on disk",
    layouts: ANNDATA_LAYOUTS,
    read: withAnndata("concatenated(path)"),
    expected: Object.fromEntries(Object.entries(SAMPLE).map(([name, cells]) => [name, [...cells, ...cells]])),
  },
];

describe.each(READERS)("$name", ({ layouts = ALL_LAYOUTS, read, lacks, expected = SAMPLE, integer }) => {
  let readings: Reading[] = [];
  beforeAll(async () => {
    readings = await read(layouts.map((flags) => outputs.get(flags)));
  });
  const readingOf = (flags: string) => readings[layouts.indexOf(flags)];
  const refused = layouts.filter((flags) => lacks?.layouts.test(flags));

  test.each(layouts.filter((flags) => !refused.includes(flags)))("gives every value of %s", (flags) => {
    const reading = readingOf(flags);
    if (typeof reading === "string") throw new Error(reading);
    const parsers = { ...PARSERS, ...(integer && { bigint: integer }) };
    for (const [name, cells] of Object.entries(columnsIn(reading))) {
      // Packed text is put together here, so no reader's decoder has a part in it.
      const right = reading[`${name}/bytes`] ? SAMPLE : expected;
      expect(cells?.map(parsers[typeof SAMPLE[name][0]]), name).toEqual(right[name]);
    }
  });

  test.each(refused)("lacks what it needs for %s", (flags) => expect(readingOf(flags)).toMatch(lacks.error));
});
