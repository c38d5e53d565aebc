import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { convert } from "../../library/convert/convert.ts";
import { workshop } from "../support/outputs.ts";
import { outputOf } from "../support/program.ts";

const shop = workshop();
const SCRIPT = `
import json, sys, h5py
with h5py.File(sys.argv[1], "r+") as file:
    names = list(file)
    file[names[6]].attrs.modify("encoding-type", "changed")
    file[names[7]].attrs["unit"] = "mm"
    del file[names[0]], file[names[8]]
    file["added"] = [1]
    if file[names[9]].chunks:
        file[names[9]].resize((3,))
        file[names[9]][2] = 77
with h5py.File(sys.argv[1]) as file:
    kept = [name for name in names if name in file]
    values = [(file[name].asstr() if file[name].dtype.kind == "O" else file[name])[:].tolist() for name in kept]
    print(json.dumps({"names": names, "values": values, "types": [file[name].attrs["encoding-type"] for name in kept]}))
`;

test.each([600, 4200])(
  "each of %i columns is a dataset of its own, which h5py can change without harm to the rest",
  async (width) => {
    const names = Array.from({ length: width }, (_, at) =>
      at === 300 ? "n".repeat(5000) : `FHDB é ${"x".repeat(at % 290)}${at}`,
    );
    const columns = names.map(
      (_, at) =>
        [
          [at, -at - 1],
          [`t${at}`, "u"],
          [at % 2 === 0, true],
        ][at % 3],
    );
    const input = shop.path("wide.tsv");
    writeFileSync(
      input,
      [names, ...[0, 1].map((row) => columns.map((cells) => cells[row]))].map((cells) => cells.join("\t")).join("\n"),
    );
    const { output } = await convert(input, { header: true });

    const found = JSON.parse(
      await outputOf("python3", ["-c", SCRIPT, output.location], { hint: "Install Python and h5py." }),
    );
    const isKept = (_: unknown, at: number) => at !== 0 && at !== 8;
    expect(found.names).toEqual(names);
    // Only a table of over 4,096 columns gives up the room to grow.
    expect(found.values).toEqual(
      columns.map((cells, at) => (at === 9 && width < 4096 ? [...cells, 77] : cells)).filter(isKept),
    );
    expect(found.types).toEqual(
      names.map((_, at) => (at === 6 ? "changed" : at % 3 === 1 ? "string-array" : "array")).filter(isKept),
    );
    expect(await outputOf("h5dump", ["-d", names[12], output.location], { hint: "Install hdf5-tools." })).toContain(
      "12, -13",
    );
  },
);
