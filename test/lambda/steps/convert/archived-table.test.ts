import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { verify } from "../../../../library/verify/verify.ts";
import { type Files, tarOf, zipOf } from "../../../support/archives.ts";
import { cellsOf, workshop } from "../../../support/outputs.ts";
import { drop, newBucket, reportOf, runToEnd } from "../bucket.ts";

const shop = workshop();
const part = (id: number) => `id\tname\n${id}\trow ${id}\n`;

describe.each([
  ["input/data.zip", (files: Files) => zipOf(files)],
  ["input/data.tar", tarOf],
  ["input/data.tar.gz", (files: Files) => gzipSync(tarOf(files))],
])("%s", (key, pack) => {
  async function upload(archive: Buffer, settings?: object) {
    const bucket = newBucket();
    if (settings) await drop(bucket, "input/tsv2h5.json", JSON.stringify(settings));
    await runToEnd(bucket, await drop(bucket, key, archive));
    expect([...bucket.work.objects.keys()]).toEqual([]);
    const bytes = bucket.output.objects.get("output/data.h5")?.bytes;
    if (bytes === undefined) return reportOf(bucket, key);
    const [input, output] = [shop.path("archive"), shop.path("data.h5")];
    writeFileSync(input, archive);
    writeFileSync(output, bytes);
    await verify([input], output);
    return { ...reportOf(bucket, key), ...(await cellsOf(output)) };
  }

  test("with one table is converted under its own name, and its notes outlast a second plan", async () => {
    const table = `${part(1)}${"2\tplain\n".repeat(200)}3\t"a stray" quote\n`;
    const { id, notes } = await upload(pack({ README: "Hello.", "d/t.tsv": table, LICENSE: "Free." }));
    expect([id.length, notes[0]]).toEqual([202, "skipped what is not named like a table: “README”, “LICENSE”"]);
  });

  test("with several is refused with their names, until tsv2h5.json chooses one", async () => {
    const archive = pack({ "a.tsv": part(1), "b.tsv.gz": gzipSync(part(2)), "c.tsv": part(3) });
    expect((await upload(archive)).error).toEqual({
      kind: "input",
      message: expect.stringMatching(/several tables: “a.tsv”, “b.tsv.gz”, “c.tsv”; .*member/),
    });
    expect(await upload(archive, { member: "b.*" })).toMatchObject({ status: "succeeded", id: [2n] });
  });

  test("is refused if it is cut after its table, or holds an archive", async () => {
    const archive = pack({ "a.tsv": part(1) });
    expect((await upload(archive.subarray(0, -6))).error.message).toContain("cut short");
    expect((await upload(pack({ inner: archive }))).error.message).toContain("archive inside an archive");
  });
});
