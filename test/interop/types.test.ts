import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { convertInBucket } from "../support/bucket-output.ts";
import { cellsOf, workshop } from "../support/outputs.ts";
import { outputOf } from "../support/program.ts";
import { python } from "../support/python.ts";

const { convert, path } = workshop();

// The last row has the first new category, gap, finer fraction and day over 12.
const ROWS = [
  ...Array.from(
    { length: 20_000 },
    (_, row) =>
      `r${row}\t${["tram", "bus", ""][row % 3]}\t${row % 9}\ttrue\t2024-01-01T10:00:00+01:00\t01/02/2024\t${row}.5`,
  ),
  "last\tbärge\t\t\t2024-01-01T10:00:00.25Z\t01/13/2024\t",
];
const TSV = `name\tkind\triders\tshared\tat\tday\tfare\n${ROWS.join("\n")}\n`;

test("anndata, xarray and h5dump 1.10 read each new type, made here or in the bucket", async () => {
  const outputs = [
    await convert(TSV, "--compact"),
    (await convertInBucket(TSV, { compact: true, shardSize: 50_000 })).path,
  ];
  expect(await cellsOf(outputs[1])).toEqual(await cellsOf(outputs[0]));
  const script = `
    import anndata, h5py, sys, xarray as xr
    for path in sys.argv[1:]:
        with h5py.File(path) as file:
            frame = anndata.io.read_elem(file["/"])
            times = {name: ("row", file[name][:], {key: file[name].attrs[key] for key in ("units", "calendar")}) for name in ("at", "day")}
        print(*frame.dtypes[1:4], list(frame["kind"].cat.categories), *frame.iloc[-1, :4], *frame.iloc[1, :4])
        decoded = xr.decode_cf(xr.Dataset(times))
        print(*(str(decoded[name].values[row].astype("M8[ms]")) for name in ("at", "day") for row in (0, -1)))
  `;
  const expected = [
    "category Int8 boolean ['bus', 'bärge', 'tram'] last bärge <NA> <NA> r1 bus 1 True",
    "2024-01-01T09:00:00.000 2024-01-01T10:00:00.250 2024-01-02T00:00:00.000 2024-01-13T00:00:00.000",
  ];
  expect((await python(script, ...outputs)).trim().split("\n")).toEqual([...expected, ...expected]);
  expect(await outputOf("h5dump", ["-d", "/fare", "-s", "19999", "-c", "2", outputs[0]])).toContain("19999.5, nan");
});

test("read_h5ad gives a compact table's annotations their types, and xarray sees a missing time", async () => {
  const output = await convert(`${TSV}gap\tbus\t1\tfalse\t\t\t1\n`, "--compact", "--anndata", "--matrix", "X=fare");
  const script = `
    import anndata, h5py, sys, xarray as xr
    data = anndata.read_h5ad(sys.argv[1])
    print(data.obs_names[-1], *data.obs.dtypes[:3], data.X.dtype)
    at = h5py.File(sys.argv[1])["obs/at"]
    print(*xr.decode_cf(xr.Dataset({"at": ("row", at[:], dict(at.attrs))}))["at"].values[-2:].astype("M8[ms]"))
  `;
  expect(await python(script, output)).toBe("gap category Int8 boolean float64\n2024-01-01T10:00:00.250 NaT\n");
});

test("read_elem gives a default output as a DataFrame", async () => {
  const script = "import anndata, h5py, sys; print(anndata.io.read_elem(h5py.File(sys.argv[1])['/']).to_dict('list'))";
  expect(await python(script, await convert("part\tn\nnut\t1\nbolt\t2\n"))).toBe(
    "{'part': ['nut', 'bolt'], 'n': [1, 2]}\n",
  );
});

test("times agree with Python's datetime from the year 1 to 9999, in every spelling", async () => {
  const input = path("times.tsv");
  const write = `
    import calendar, random, sys
    from datetime import datetime, timedelta, timezone
    random.seed(12)
    EPOCH, MICRO = datetime(1970, 1, 1), timedelta(microseconds=1)
    def some_time():
        year = random.choice([1, 4, 100, 400, 1900, 1969, 1970, 2000, 9999, *[random.randint(1, 9999)] * 9])
        month = random.choice([2, 2, 3, random.randint(1, 12)])
        last = calendar.monthrange(year, month)[1]
        day = random.choice([1, last, random.randint(1, last)])
        return datetime(year, month, day) + random.randrange(86_400_000_000) * MICRO
    with open(sys.argv[1], "w") as file:
        print("iso", "zoned", "dmy", "mdy", "named", *(f"expected_{at}" for at in range(5)), sep="\\t", file=file)
        for _ in range(30_000):
            t, offset = some_time(), timedelta(minutes=random.randint(-14 * 60, 14 * 60))
            if (t.year, t.month) in ((1, 1), (9999, 12)):
                offset = timedelta()
            cells = [
                t.isoformat(random.choice("T ")),
                t.replace(tzinfo=timezone(offset)).isoformat(),
                f"{t.day}.{t.month}.{t.year:04} {t:%H:%M:%S}",
                f"{t.month}/{t.day}/{t.year:04} {t:%I:%M %p}",
                random.choice([f"{t.day}-{t:%b}-{t.year:04}", f"{t:%B} {t.day}, {t.year:04}"]),
            ]
            since = t - EPOCH
            seconds = since // timedelta(seconds=1)
            print(*cells, since // MICRO, (since - offset) // MICRO, seconds, seconds - t.second, since.days, sep="\\t", file=file)
  `;
  await python(write, input);
  const output = await convert(
    readFileSync(input),
    "--type",
    "1-4=timestamp",
    "--type",
    "5=date",
    "--shard-size",
    "100000",
  );
  const compare = `
    import h5py, sys
    file = h5py.File(sys.argv[1])
    for at, name in enumerate(list(file)[:5]):
        print(file[name].attrs["units"].split()[0], len(file[name]), int((file[name][:] != file[f"expected_{at}"][:]).sum()))
  `;
  const units = ["microseconds", "microseconds", "seconds", "seconds", "days"];
  expect(await python(compare, output)).toBe(units.map((unit) => `${unit} 30000 0\n`).join(""));
});
