import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { convert } from "../../../library/index.ts";
import { verify } from "../../../library/verify/verify.ts";
import { type Files, fields, tarHeader, tarOf, zipOf } from "../../support/archives.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";

const shop = workshop();
const part = (id: number) => `id\tname\n${id}\trow ${id}\n`;

async function read(archive: Buffer, settings = {}, isMerge = false) {
  const [path, output] = [shop.path("download"), shop.path("out.h5")];
  writeFileSync(path, archive);
  const report = await convert(isMerge ? [path] : path, { ...settings, output });
  await verify([path], output);
  return { ...report, ...(await cellsOf(output)) };
}

describe.each([
  ["zip", (files: Files) => zipOf(files)],
  ["stored zip", (files: Files) => zipOf(files, { method: 0 })],
  ["tar", tarOf],
  ["tar.gz", (files: Files) => gzipSync(tarOf(files))],
])("a %s", (_, pack) => {
  test("with one table acts as that file, and says what it skipped", async () => {
    const extras = { "README.txt": "Hello.", "__MACOSX/._a.tsv": "\0", "l.tsv": { linkTo: "d/é.tsv.gz" } };
    expect(await read(pack({ ...extras, "d/é.tsv.gz": gzipSync(part(1)) }))).toMatchObject({
      id: [1n],
      source: { member: "d/é.tsv.gz" },
      dialect: { compression: "gzip" },
      notes: [
        "skipped what is not named like a table: “README.txt”",
        "skipped what is a link or a special file: “l.tsv”",
      ],
    });
  });

  test("merges in natural order, on threads, with a column that must be read again", async () => {
    const rows = Array.from({ length: 300 }, (_, row) => `${row}\tx\n`).join("");
    const files = { "p-10": `id\tname\n${rows}last\tx\n`, "p-2": gzipSync(part(-2)), "p-3": "", "p-1": part(-1) };
    const { id } = await read(pack(files), { workers: 2, shardSize: 500 }, true);
    expect(id).toEqual(["-1", "-2", ...rows.split("\tx\n").slice(0, -1), "last"]);
  });

  test("of several tables lists them, and `member` chooses", async () => {
    const archive = pack({ "d/a.tsv": part(1), "d/b[1].csv": part(2), "_c.txt": part(3), "e/f": part(4) });
    await expect(read(archive)).rejects.toThrow("several tables: “d/a.tsv”, “d/b[1].csv”, “e/f”");
    await expect(read(archive, { member: "*.x" })).rejects.toThrow(/selects no table.*members: “d\/a.tsv”/);
    for (const [at, member] of ["*.tsv", "d/b[1].csv", "_c.txt", "e"].entries())
      expect((await read(archive, { member })).id).toEqual([BigInt(at + 1)]);
    expect((await read(archive, { member: ["e/*", "a.*"] }, true)).id).toEqual([1n, 4n]);
  });

  test("keeps every output inside the folder that was asked for", () => {
    const names = ["../a.tsv", "/b.tsv", "c/../../../d.tsv", "..\\..\\e.tsv", ".."];
    const archive = pack(Object.fromEntries(names.map((name) => [name, part(1)])));
    const { run, made } = treeWith(shop, { "in/deep/download": archive });
    expect(run("convert in/deep/download -o in/deep/out -j 1")).toMatchObject({ status: 0, stderr: "" });
    expect(made()).toEqual(["a.h5", "b.h5", "c/d.h5", "e.h5"].map((name) => `in/deep/out/${name}`));
  });

  test("inside another archive is refused", async () => {
    await expect(read(pack({ inner: pack({ "a.tsv": part(1) }) }))).rejects.toThrow("archive inside an archive");
  });

  test("is refused wherever it is cut", async () => {
    const archive = pack({ "a.tsv": part(1), "b.tsv": part(2) });
    for (
      let length = archive.length - 1;
      length > 3;
      length -= length % 512 === 0 || archive.length < 2048 ? 7 : length % 512
    )
      await expect(read(archive.subarray(0, length), {}, true)).rejects.toThrow(/cut short|not text|NUL/);
  });
});

test.each([
  ["a workbook", zipOf({ "[Content_Types].xml": "<a/>", "xl/workbook.xml": "<a/>" }), /Excel workbook.*save the sheet/],
  ["an empty zip", zipOf({}), /the archive is empty/],
  ["a zip of documents", zipOf({ "a.pdf": "%PDF" }), /holds no table.*“a.pdf”/],
  ["an encrypted zip", zipOf({ a: part(1) }, { flags: 1 }), /encrypted/],
  ["Deflate64", zipOf({ a: part(1) }, { method: 9 }), /Deflate64.*unpack the archive first/],
  [
    "a changed byte",
    Buffer.from(
      zipOf({ a: part(1) }, { method: 0 })
        .toString("latin1")
        .replace("row", "raw"),
      "latin1",
    ),
    /checksum is wrong/,
  ],
  ["a changed tar header", tarOf({ a: part(1), b: part(2) }).fill("c", 1024, 1025), /no valid header at byte 1024/],
])("%s is refused", async (_, archive, message) => {
  await expect(read(archive)).rejects.toMatchObject({ kind: "input", message: expect.stringMatching(message) });
});

test("a long deflated member is streamed, and refused with a byte changed or a wrong size", async () => {
  const ids = Array.from({ length: 60_000 }, (_, id) => BigInt(id));
  const archive = zipOf({ a: `id\n${ids.join("\n")}\n` });
  expect((await read(archive)).id).toEqual(ids);
  const sizeAt = archive.lastIndexOf("PK\x01\x02") + 24;
  for (const [at, byte] of [
    [archive.length >> 1, 0xff],
    [sizeAt, 0],
    [sizeAt + 2, 0],
    [sizeAt + 2, 9],
  ])
    await expect(read(Buffer.from(archive).fill(byte, at, at + 1), { badRows: "skip" })).rejects.toThrow("damaged");
});

test("a million members are refused before they are all listed", async () => {
  const first = zipOf({ a: part(1) }).subarray(0, -22);
  const count: [number, number] = [8, 1e6];
  const zip = Buffer.concat([
    first,
    fields([4, 0x06064b50], [8, 44], [4, 0], [8, 0], count, count, [8, 0], [8, 0]),
    fields([4, 0x07064b50], [4, 0], [8, first.length], [4, 1]),
    zipOf({}),
  ]);
  const thousand = gzipSync(Buffer.concat(new Array(1000).fill(tarHeader("a", 0))));
  for (const archive of [zip, Buffer.concat(new Array(1000).fill(thousand))])
    await expect(read(archive)).rejects.toMatchObject({ kind: "limit", message: expect.stringContaining("100,000") });
});

test("a compressed tar of one endless line is refused before it is all unpacked", async () => {
  const text = new Array(100).fill(gzipSync(Buffer.alloc(2 ** 23, "a")));
  // The archive stops long before the size that it declares, and reading as far as that would be another error.
  const archive = Buffer.concat([gzipSync(tarHeader("a.tsv", 2 ** 40)), ...text]);
  await expect(read(archive)).rejects.toMatchObject({
    kind: "limit",
    message: expect.stringContaining("a line of over"),
  });
});

test("tars joined end to end are read whole, and a member that was added again counts once", async () => {
  const joined = Buffer.concat([tarOf({ a: part(1), b: part(2) }), tarOf({ a: part(3) })]);
  expect(await read(joined, {}, true)).toMatchObject({ id: [3n, 2n], notes: ["took only the last version of “a”"] });
});

test("an archive can be piped in", async () => {
  const { run, at } = treeWith(shop, {});
  const archive = gzipSync(tarOf({ "b.tsv": part(2), "a.tsv": part(1) }));
  expect(run("convert - -o all.h5", archive).stderr).toContain("several tables: “b.tsv”, “a.tsv”; give --member");
  expect(run("convert - -o all.h5 --merge", archive).status).toBe(0);
  expect((await cellsOf(at("all.h5"))).id).toEqual([1n, 2n]);
});

test("verify checks a folder of outputs, or one of them, against their archive", () => {
  const { run, at } = treeWith(shop, { "all.zip": zipOf({ "a.tsv": part(1), "d/b.tsv": part(2) }) });
  expect(run("convert all.zip").status).toBe(0);
  writeFileSync(at("all.zip"), zipOf({ "a.tsv": part(7), "d/b.tsv": part(2) }));
  expect(run("verify all.zip all/d/b.h5").status).toBe(0);
  expect(run("verify all.zip all")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("all/d/b.h5 matches"),
    stderr: expect.stringContaining("error: all.zip/a.tsv: line 2"),
  });
});

test("a `member` that selects nothing, beside one that does, gets a note", async () => {
  const { id, notes } = await read(zipOf({ "a.tsv": part(1), "b.tsv": part(2) }), { member: ["a.tsv", "bb.tsv"] });
  expect([id, notes]).toEqual([[1n], ["--member “bb.tsv” selects no table in the archive"]]);
});

test("what zip took from its standard input is named after the archive", async () => {
  const { at } = treeWith(shop, { "dump.zip": zipOf({ "-": part(1) }) });
  expect((await convert(at("dump.zip"))).output.location).toBe(at("dump.h5"));
});

test("members of a tar whose names differ only in bytes that are not UTF-8 are all read", async () => {
  const entry = (name: string, type: string, text: string) => {
    const header = tarHeader("x", text.length).fill(" ", 148, 156).fill(type, 156, 157);
    header.write(name, "latin1");
    header.write(
      `${header
        .reduce((sum, byte) => sum + byte)
        .toString(8)
        .padStart(6, "0")}\0`,
      148,
    );
    return [header, Buffer.from(text, "latin1"), Buffer.alloc(-text.length & 511)];
  };
  const blocks = ["è", "é"].flatMap((letter, at) => [
    ...entry(`a${letter}`, "0", part(at)),
    ...entry("gnu", "L", `b${letter}\0`),
    ...entry("b?", "0", part(at + 2)),
    ...entry("pax", "x", `11 path=c${letter}\n`),
    ...entry("c?", "0", part(at + 4)),
  ]);
  const { merged, notes } = await read(Buffer.concat([...blocks, tarOf({})]), {}, true);
  expect([merged?.map(({ member }) => member), notes]).toEqual([["aè", "aé", "bè", "bé", "cè", "cé"], []]);
});

test.each([
  ["zeros after it", Buffer.concat([zipOf({ "a.tsv": "id\tn\n1\t2\n" }), Buffer.alloc(70_000)])],
  ["attributes that are no Unix mode", zipOf({ "a.tsv": { linkTo: "id\tn\n1\t2\n" } }, { host: 0 })],
])("a zip with %s is read", async (_, bytes) => {
  expect(await cellsOf(await shop.convert(bytes))).toEqual({ id: [1n], n: [2n] });
});
