// The attribute `chunk_bounds`, judged by h5py, NumPy and the h5dump of HDF5 1.10.
import { writeFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { generateBlocks } from "../../bench/generate.ts";
import { required } from "../../core/job/required.ts";
import { drop, newBucket, runToEnd } from "../lambda/steps/bucket.ts";
import { workshop } from "../support/outputs.ts";
import { outputOf } from "../support/program.ts";
import { pythonJson } from "../support/python.ts";

const { convert, path } = workshop();
const JOURNEYS = Buffer.concat([...generateBlocks("journeys", { rows: 300_000 })]);

async function convertInBucket(): Promise<string> {
  const [bucket, output] = [newBucket(), path("bucket.h5")];
  await bucket.input.put("input/tsv2h5.json", Buffer.from('{"compact": true}'));
  await runToEnd(bucket, await drop(bucket, "input/a.tsv", JOURNEYS));
  await writeFile(output, required(bucket.output.objects.get("output/a.h5"), "the output").bytes);
  return output;
}

async function convertAndRepack(): Promise<string> {
  const output = path("repacked.h5");
  await outputOf("h5repack", [await convert(JOURNEYS, "--compact"), output]);
  return output;
}

test.each([
  ["on one machine", () => convert(JOURNEYS, "--compact")],
  ["in the bucket", convertInBucket],
  ["after h5repack", convertAndRepack],
])("%s, each chunk has its true bounds and a check that fits it, and the root only columns", async (_, make) => {
  const output = await make();
  const found = await pythonJson(
    `
    import h5py, json, sys, zlib
    file, bounded = h5py.File(sys.argv[1]), []
    def judge(name, dataset):
        if "chunk_bounds" not in dataset.attrs: return
        lines, (step,) = dataset.attrs["chunk_bounds"].splitlines(), dataset.chunks
        for start, line in zip(range(0, len(dataset), step), lines, strict=True):
            values, (_, stored) = dataset[start : start + step], dataset.id.read_direct_chunk((start,))
            figures, _, check = line.rpartition(" ")
            assert list(map(float, figures.split())) == [values.min(), values.max(), 0], (name, line)
            assert int(check) == zlib.crc32(stored[-16:] + f"{values.dtype} {len(values)} {len(stored)} {figures}".encode())
        bounded.append(name)
    file.visititems(judge)
    assert sorted(file) == sorted(file.attrs["column-order"])
    print(json.dumps(" ".join(sorted(bounded))))
    `,
    output,
  );
  expect(found).toBe(
    "end fare miles operator/codes payment/codes riders/mask riders/values shared/mask shared/values start zone",
  );
  expect(await outputOf("h5dump", ["-a", "/zone/chunk_bounds", output])).toMatch(/"0 262 0 \d+/);
});
