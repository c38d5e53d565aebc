// Archives as the standard tools make them.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { convert } from "../../library/index.ts";
import { cellsOf, workshop } from "../support/outputs.ts";
import { treeWith } from "../support/tree.ts";

const shop = workshop();
const rows = (from: number) => Array.from({ length: 2000 }, (_, at) => `${from + at}\tcafé ${at ** 3}\n`).join("");
const [FIRST, SECOND] = ["d/été-2.tsv", `d/été-10-${"long".repeat(40)}.tsv`];
const tree = treeWith(shop, {
  [FIRST]: `id\ttext\n${rows(0)}`,
  [SECOND]: `id\ttext\n${rows(2000)}`,
  "d/README": "Hi.",
});

async function cellsFrom(inputs: string[]) {
  const { output } = await convert(inputs, { output: shop.path("out.h5") });
  return cellsOf(output.location);
}

function cellsIn(archive: Buffer, name = "archive") {
  const path = shop.path(name);
  writeFileSync(path, archive);
  return cellsFrom([path]);
}

const shell = (command: string) => execFileSync("sh", ["-ec", command], { cwd: tree.folder });
const ZIPPED = "-q -r a.zip d; cat a.zip; rm a.zip";
let expected: object;

beforeAll(async () => {
  shell("ln -s /nowhere d/link.tsv; mkdir old; cp d/*-2.tsv old/2.tsv; cp d/*-10-*.tsv old/10.tsv");
  expected = await cellsFrom([FIRST, SECOND].map(tree.at));
});

describe.each([
  `zip -y ${ZIPPED}`,
  `zip -y -0 ${ZIPPED}`,
  `zip -y -fz ${ZIPPED}`,
  `zip -y -Z bzip2 ${ZIPPED}`,
  "zip -q -r - old | cat",
  "tar -c -b 1 --format gnu d",
  "tar -c -b 1 --format posix d",
  "tar -c -b 1 --format v7 old",
  "tar -cz d",
  "tar -cj d",
  "tar -cJ d",
  "tar -c --zstd d",
])("%s", (command) => {
  const isPlainTar = command.includes("--format");
  let archive: Buffer;
  beforeAll(() => {
    archive = shell(command);
  });
  const atRandom = (min: number, max: number) =>
    fc.sample(fc.noBias(fc.integer({ min, max })), { seed: 13, numRuns: 6 });

  test("gives the plain files' values", async () => {
    expect(await cellsIn(archive)).toEqual(expected);
  });

  test("is refused when it is cut", async () => {
    for (const length of [...atRandom(16, archive.length - 1), archive.length - 1, archive.length - 1024])
      await expect(cellsIn(archive.subarray(0, length))).rejects.toMatchObject({ kind: "input" });
  });

  test("is refused with a byte changed under a checksum", async () => {
    // A plain tar has checksums only for its headers. In the others, these stretches lie within the tables' data.
    const stretch = (from: number, to: number) =>
      atRandom(...[from, to].map((share) => Math.round(share * archive.length)));
    for (const at of isPlainTar ? atRandom(0, 147) : [...stretch(0.15, 0.35), ...stretch(0.65, 0.8)]) {
      const changed = Buffer.from(archive).fill(archive[at] ^ 1, at, at + 1);
      await expect(cellsIn(changed)).rejects.toMatchObject({ kind: "input" });
    }
  });
});

test("an encrypted zip and a split one are refused with what to do", async () => {
  await expect(cellsIn(shell(`zip -y -P secret ${ZIPPED}`))).rejects.toThrow("encrypted");
  await expect(cellsIn(shell(`zip -y -0 -s 64k ${ZIPPED}`), "a.zip")).rejects.toThrow("split into several files");
});
