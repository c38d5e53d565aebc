import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { workshop } from "../support/outputs.ts";
import { pythonJson } from "../support/python.ts";

const shop = workshop();

test("xarray and netCDF4 give a gap in a time as missing, and keep the others' nanoseconds", async () => {
  const output = await shop.convert("id\tat\n1\t2024-01-30 10:00:00.123456789\n2\t\n", "--type", "at=timestamp");
  const script = `
    import json, netCDF4, sys, xarray
    at = xarray.open_dataset(sys.argv[1], engine="h5netcdf", phony_dims="sort")["at"]
    print(json.dumps([*map(str, at.values), *map(str, netCDF4.Dataset(sys.argv[1])["at"][:].tolist())]))`;
  expect(await pythonJson(script, output)).toEqual([
    "2024-01-30T10:00:00.123456789",
    "NaT",
    "1706608800123456789",
    "None",
  ]);
});

test.each([
  ["names", "cell\tkind\tg1\tg2\na\tx\t1\t2\nb\tx\t3\t4\n", ["--type", "kind=category"], ["a", "b"]],
  ["row numbers", "g1\tg2\n1\t2\n3\t4\n", [], ["0", "1"]],
])("anndata reads an output with %s lazily, and concatenates it on disk", async (_, text, flags, index) => {
  const [output, joined] = [shop.path("one.h5ad"), shop.path("two.h5ad")];
  renameSync(await shop.convert(text, "--anndata", ...flags), output);
  const script = `
    import json, sys, anndata
    lazy = anndata.experimental.read_lazy(sys.argv[1]).to_memory()
    anndata.experimental.concat_on_disk([sys.argv[1]] * 2, sys.argv[2], index_unique="-")
    print(json.dumps([lazy.X.tolist(), list(lazy.obs_names), anndata.read_h5ad(sys.argv[2]).X.tolist()]))`;
  const x = [
    [1, 2],
    [3, 4],
  ];
  expect(await pythonJson(script, output, joined)).toEqual([x, index, [...x, ...x]]);
});
