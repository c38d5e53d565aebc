import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { convertAll } from "../../../cli/batch.ts";
import { loadH5wasm } from "../../../core/hdf5/h5wasm.ts";
import { clearAbandoned, Scratch } from "../../../library/scratch.ts";
import { zipOf } from "../../support/archives.ts";
import { BIN, cellsOf, workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";

const shop = workshop();
const part = (id: number) => `id\tname\n${id}\trow ${id}\n`;

/** The status of each job. */
async function batch(inputs: string[], settings = {}, options = {}) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  const errors = vi.spyOn(process.stderr, "write").mockImplementation(() => true);
  try {
    await convertAll(inputs, settings, { json: true, skipExisting: true, ...options }, new AbortController().signal);
    return log.mock.calls.map(([line]) => JSON.parse(line).status).join(" ");
  } finally {
    log.mockRestore();
    errors.mockRestore();
  }
}

test("--skip-existing redoes only what is missing, damaged, or made from another source or with other settings", async () => {
  const { folder, at } = treeWith(shop, { "a.tsv": part(1), "b.tsv": part(2), "c.tsv": part(3) });
  expect(await batch([at("a.tsv"), at("c.tsv")])).toBe("succeeded succeeded");
  expect(await batch([folder], { shardSize: 9 })).toBe("skipped succeeded skipped");
  writeFileSync(at("a.tsv"), part(7));
  truncateSync(at("c.h5"), readFileSync(at("c.h5")).length - 100);
  expect(await batch([folder])).toBe("succeeded skipped succeeded");
  expect((await cellsOf(at("a.h5"))).id).toEqual([7n]);
  expect(await batch([folder], { allText: true })).toBe("succeeded succeeded succeeded");
});

test("--skip-existing replaces a file that tsv2h5 did not write only with --force", async () => {
  const { folder, at } = treeWith(shop, { "a.tsv": part(1), "a.h5": "someone's model" });
  expect([await batch([folder]), readFileSync(at("a.h5"), "utf8")]).toEqual(["failed", "someone's model"]);
  expect(await batch([folder], {}, { force: true })).toBe("succeeded");
  expect(await batch([folder], {}, { force: true })).toBe("skipped");
});

test.each([
  ["has gained a dataset", (file) => file.create_dataset({ name: "scores", data: [0.5] })],
  ["has gained an attribute", (file) => file.get("id").create_attribute("checked_by", "the lab")],
])("--skip-existing replaces an output that %s only with --force", async (_, change) => {
  const { folder, at } = treeWith(shop, { "a.tsv": part(1) });
  await batch([folder]);
  const file = new (await loadH5wasm()).File(at("a.h5"), "a");
  change(file);
  file.close();
  const changed = readFileSync(at("a.h5"));
  expect(await batch([folder])).toBe("skipped");
  writeFileSync(at("a.tsv"), part(70));
  expect([await batch([folder]), readFileSync(at("a.h5")).equals(changed)]).toEqual(["failed", true]);
  expect(await batch([folder], {}, { force: true })).toBe("succeeded");
});

test("--skip-existing leaves a user's own file that has copied an output's attributes", async () => {
  const { folder, at } = treeWith(shop, { "a.tsv": part(1) });
  const file = new (await loadH5wasm()).File(at("a.h5"), "w");
  file.create_attribute("tsv2h5_format", 1);
  file.create_dataset({ name: "weights", data: [0.5] });
  file.close();
  const own = readFileSync(at("a.h5"));
  expect([await batch([folder]), readFileSync(at("a.h5")).equals(own)]).toEqual(["failed", true]);
});

test("--skip-existing redoes an output whose rejects file is missing", async () => {
  const { folder, at, made } = treeWith(shop, { "a.tsv": `${part(1)}2\tb\n3\n4\tc\n` });
  const run = () => batch([folder], { badRows: "skip" });
  expect([await run(), await run()]).toEqual(["succeeded", "skipped"]);
  rmSync(at("a.h5.rejects.tsv"));
  expect([await run(), made()]).toEqual(["succeeded", ["a.h5", "a.h5.rejects.tsv"]]);
});

test("--skip-existing redoes a merge that has gained a part, and only the changed members of a new zip", async () => {
  const { at } = treeWith(shop, { "in/a.tsv": part(1), "z.zip": zipOf({ a: part(1), b: part(2) }) });
  const merge = () => batch([at("in")], {}, { merge: true });
  expect([await merge(), await merge(), await batch([at("z.zip")])]).toEqual([
    "succeeded",
    "skipped",
    "succeeded succeeded",
  ]);
  writeFileSync(at("in/b.tsv"), part(2));
  writeFileSync(at("z.zip"), zipOf({ b: part(3), a: part(1) }));
  expect([await merge(), await batch([at("z.zip")])]).toEqual(["succeeded", "skipped succeeded"]);
});

test("a batch that was killed goes on where it stopped, and its partial file is cleared", async () => {
  const large = "a sentence of some length\tand its correction\n".repeat(100_000);
  const { folder, run, made } = treeWith(shop, { "in/a.tsv": part(1), "in/b.tsv": large });
  // Tiny shards keep it busy for long enough.
  const child = spawn(process.execPath, [BIN, "convert", "in", "--shard-size", "1"], { cwd: folder });
  await once(child.stdout, "data");
  while (made().length < 2) await setTimeout(5);
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(made()).toContainEqual(expect.stringMatching(/\.partial$/));
  expect(run("convert in --skip-existing").stdout).toMatch(/^skipped in\/a\.h5.*\nwrote in\/b\.h5/);
  expect(made()).toEqual(["in/a.h5", "in/b.h5"]);
});

test("a partial file stays while its process lives, and for a day if it is another machine's", () => {
  const [fresh, old] = [0, 1].map((n) => `.tsv2h5-00000000-1-0123456789ab-${n}.partial`);
  const { folder, at, names } = treeWith(shop, { [fresh]: "", [old]: "", "mine.partial": "" });
  const living = new Scratch(folder).path();
  writeFileSync(living, "");
  for (const path of [living, at(old), at("mine.partial")]) utimesSync(path, 1, 1);
  clearAbandoned(folder);
  expect(names().map(at)).toEqual([at(fresh), living, at("mine.partial")].sort());
});

test("a batch starts its threads once, and again only after a failure", async () => {
  const { folder } = treeWith(shop, { a: part(1), b: part(2), c: `${part(3)}4\n`, d: part(4), e: part(5) });
  const started = vi.fn();
  process.on("worker", started);
  const statuses = await batch([folder], {}, { jobs: 2 }).finally(() => process.off("worker", started));
  expect([statuses, started.mock.calls.length]).toEqual(["succeeded succeeded failed succeeded succeeded", 4]);
});

test("--skip-existing says when it replaces an output", () => {
  const { run } = treeWith(shop, { "x.zip": zipOf({ "a.tsv": part(1) }), "y.zip": zipOf({ "a.tsv": part(2) }) });
  expect(run("convert x.zip --skip-existing").stderr).toBe("");
  expect(run("convert y.zip --skip-existing").stderr).toMatch(/^note: y.zip\/a.tsv: replaced a.h5, which was/);
});

test("a batch never replaces an output of its own that it reaches by another name", async () => {
  const { at } = treeWith(shop, { "in/x/a.tsv": part(1), "in/y/a.tsv": part(22) });
  mkdirSync(at("out/x"), { recursive: true });
  symlinkSync(at("out/x"), at("out/y"));
  expect(await batch([at("in")], {}, { output: at("out") })).toBe("succeeded failed");
  expect((await cellsOf(at("out/x/a.h5"))).id).toEqual([1n]);
});
