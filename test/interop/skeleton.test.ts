// The skeleton is written byte by byte, so the HDF5 library judges it: reading it, editing it and copying it.
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { buildSkeleton } from "../../core/hdf5/write/skeleton.ts";
import { workshop } from "../support/outputs.ts";
import { outputOf } from "../support/program.ts";
import { python } from "../support/python.ts";

const shop = workshop();
const hint = "Install hdf5-tools.";

const SCRIPT = `
import json, random, sys, h5py
names = json.load(open(sys.argv[2]))
attributes = {"texts": list(names), "numbers": list(range(-1, len(names))), "none": [], "text": "é ", "number": -7}

def check(group):
    assert list(group) == names and len(group) == len(names)
    assert all(name in group for name in names) and "absent" not in group
    assert {name: value if isinstance(value, str) else value.tolist() for name, value in group.attrs.items()} == attributes
    assert list(group.attrs) == list(attributes)

with h5py.File(sys.argv[1], "r+") as file:
    group = file["outer/inner"]
    check(group)
    random.seed(1)
    for name in random.sample(names, min(len(names), 300)) + [name for name in names if len(name) > 1000]:
        assert group[name].asstr()[:].tolist() == [name, ""]
        assert group.id.links.get_info(name.encode()).cset == (h5py.h5t.CSET_ASCII if name.isascii() else h5py.h5t.CSET_UTF8)
    for added in range(400):
        names.append(f"added {added} " + "y" * (5000 if added == 9 else 100))
        group[names[-1]] = [added]
    for name in random.sample(names, min(len(names) // 2, 1000)):
        names.remove(name)
        del group[name]
    del group.attrs["numbers"], attributes["numbers"]
    for added in range(70):
        group.attrs[f"added {added}"] = attributes[f"added {added}"] = [added] * (9000 if added == 69 else 3)
with h5py.File(sys.argv[1], "r+") as file:
    group = file["outer/inner"]
    check(group)
    # A small group is taken apart, until HDF5 moves its last links into its header.
    while 3 < len(names) < 1000:
        del group[names.pop(len(names) // 2)]
with h5py.File(sys.argv[1]) as file:
    check(file["outer/inner"])
print(len(names))
`;

// Links stand in the header up to 64. A leaf holds 135 or 185 of them, and a third level starts at about 11,400.
test.each([0, 1, 64, 65, 135, 136, 186, 700, 4200, 19_000])("a group of %i children", async (count) => {
  const long: Record<number, string> = { 100: "l".repeat(300), 150: "é".repeat(3000), 600: "h".repeat(70_000) };
  const names = Array.from(
    { length: count },
    (_, at) => long[at] ?? `${at % 5 === 4 ? "名" : "n"}${(at * 7919) % 20_011}`,
  );
  const numbers = { int64: Array.from({ length: count + 1 }, (_, at) => at - 1) };
  const { bytes } = await buildSkeleton({
    attributes: {},
    nodes: [
      { path: "outer", attributes: {} },
      { path: "outer/inner", attributes: { texts: names, numbers, none: [], text: "é ", number: -7 } },
      ...names.map((name) => ({ path: `outer/inner/${name}`, attributes: {}, names: [name, ""] })),
    ],
  });
  const [path, list] = [shop.path("skeleton.h5"), shop.path("names.json")];
  writeFileSync(path, bytes);
  writeFileSync(list, JSON.stringify(names));
  const listedByOldest = async () =>
    (await outputOf("h5dump", ["-n", path], { hint })).match(/^ dataset /gm)?.length ?? 0;

  expect(await listedByOldest()).toBe(count);
  const left = Number(await python(SCRIPT, path, list));
  expect(await listedByOldest()).toBe(left);
});
