// Faults of the local machine: standard output, the source, and the renames that publish an output.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { text } from "node:stream/consumers";
import { afterEach, describe, expect, test, vi } from "vitest";
import { exitStatusOf } from "../../../cli/messages.ts";
import { convert } from "../../../library/index.ts";
import { BIN, cellsOf, workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";

const disk = vi.hoisted(() => ({ calls: [] as string[], beforeRename: () => {} }));

vi.mock("node:fs", async (original) => {
  const real = await original<typeof fs>();
  const renameSync = (from: string, to: string) => {
    disk.calls.push("rename");
    disk.beforeRename();
    real.renameSync(from, to);
  };
  return { ...real, renameSync };
});
vi.mock("node:fs/promises", async (original) => {
  const real = await original<typeof fs.promises>();
  const open = async (path: string, flags: string) => {
    const file = await real.open(path, flags);
    const sync = file.sync.bind(file);
    return Object.assign(file, { sync: () => sync().then(() => disk.calls.push("flush")) });
  };
  return { ...real, open };
});
afterEach(() => Object.assign(disk, { calls: [], beforeRename: () => {} }));

const shop = workshop();
const GOOD = "part\tcount\nbolt\t4\nnut\t9\npin\t2\n";
const BAD = `${GOOD}one\ttoo\tmany\n`;

describe.each([
  ["convert a.tsv b.tsv -o out/ --json", ["out/a.h5", "out/b.h5"]],
  ["convert a.tsv --dry-run", []],
  ["inspect made.h5", []],
  ["head made.h5", []],
  ["export made.h5", []],
  ["verify a.tsv made.h5", []],
  ["--help", []],
])("`%s`", (command, outputs) => {
  const start = async () => {
    const made = fs.readFileSync(await shop.convert(GOOD));
    return treeWith(shop, { "a.tsv": GOOD, "b.tsv": GOOD, "made.h5": made });
  };

  test("does its work in silence when its reader has gone", async () => {
    const { folder, made } = await start();
    const child = spawn(process.execPath, [BIN, ...command.split(" ")], { cwd: folder });
    child.stdout.destroy();
    const [[status], stderr] = await Promise.all([once(child, "exit"), text(child.stderr)]);
    expect({ status, stderr, made: made() }).toEqual({ status: 0, stderr: "", made: outputs });
  });

  test("does its work, says once that its results are lost, and fails, when they cannot be written", async () => {
    const { folder, at, made } = await start();
    // A descriptor that is open for reading fails as a full disk does, and every system has one.
    const stdout = fs.openSync(at("a.tsv"), "r");
    const { status, stderr } = spawnSync(process.execPath, [BIN, ...command.split(" ")], {
      cwd: folder,
      stdio: ["ignore", stdout, "pipe"],
      encoding: "utf8",
    });
    fs.closeSync(stdout);
    expect({ status, made: made() }).toEqual({ status: 1, made: outputs });
    expect(stderr).toMatch(/^error: standard output cannot be written \(EBADF.*\n$/);
  });
});

test("a batch goes on when the reader of its messages has gone", async () => {
  const { folder, made } = treeWith(shop, { "a.tsv": BAD, "b.tsv": GOOD });
  const child = spawn(process.execPath, [BIN, "convert", "a.tsv", "b.tsv"], { cwd: folder });
  child.stderr.destroy();
  expect([(await once(child, "exit"))[0], made()]).toEqual([1, ["b.h5"]]);
});

describe("a source that is touched while it is read", () => {
  const TIME = 1_700_000_000;

  async function convertDuring(touch: (path: string) => void) {
    const { at } = treeWith(shop, { "a.tsv": GOOD });
    fs.utimesSync(at("a.tsv"), TIME, TIME);
    // The clock of a file system may tick only every few milliseconds.
    await new Promise((resolve) => setTimeout(resolve, 20));
    await convert(at("a.tsv"), { onProgress: vi.fn().mockImplementationOnce(() => touch(at("a.tsv"))) });
    return cellsOf(at("a.h5"));
  }

  test("is refused if it was rewritten in place, even with its size and time kept", async () => {
    const rewrite = (path: string) => {
      fs.writeFileSync(path, GOOD.replace("4", "5"), { flag: "r+" });
      fs.utimesSync(path, TIME, TIME);
    };
    await expect(convertDuring(rewrite)).rejects.toMatchObject({ kind: "superseded" });
  });

  test.each([
    ["made read-only", (path: string) => fs.chmodSync(path, 0o400)],
    ["linked", (path: string) => fs.linkSync(path, `${path}.link`)],
    ["moved", (path: string) => fs.renameSync(path, `${path}.moved`)],
    ["deleted", (path: string) => fs.rmSync(path)],
  ])("is converted if it was only %s", async (_, touch) => {
    expect((await convertDuring(touch)).count).toEqual([4n, 9n, 2n]);
  });

  test("is still up to date after a chmod, or a copy that keeps its time", () => {
    const { at, run } = treeWith(shop, { "a.tsv": GOOD });
    run("convert a.tsv");
    spawnSync("cp", ["-p", at("a.tsv"), at("copy")]);
    fs.renameSync(at("copy"), at("a.tsv"));
    fs.chmodSync(at("a.tsv"), 0o400);
    expect(run("convert a.tsv --skip-existing").stdout).toContain("up to date");
  });
});

describe("publishing", () => {
  const EARLIER = { "a.tsv": BAD, "a.h5": "earlier", "a.h5.rejects.tsv": "earlier" };
  const options = { force: true, badRows: "skip" } as const;

  test("flushes to disk before it replaces an output, and only then", async () => {
    const { at } = treeWith(shop, { "a.tsv": BAD });
    await convert(at("a.tsv"), options);
    expect(disk.calls.splice(0)).toEqual(["rename", "rename"]);
    await convert(at("a.tsv"), options);
    expect(disk.calls).toEqual(["flush", "flush", "rename", "rename", "rename"]);
  });

  test.each([
    [[1], 1, "EIO", ["earlier", "earlier"]],
    [[2], 1, "EIO", ["earlier", "earlier"]],
    [[2, 3], 3, "a.h5 was not written, but the earlier rejects file was removed (EIO)", ["earlier", "none"]],
    [[3], 3, "a.h5 was written, but its rejects file was not (EIO)", ["new", "none"]],
  ])("says what stands there when the renames %j fail", async (failing, status, message, standing) => {
    const { at, made } = treeWith(shop, EARLIER);
    const whose = (path: string) =>
      !fs.existsSync(path) ? "none" : fs.readFileSync(path, "utf8") === "earlier" ? "earlier" : "new";
    const state = () => [whose(at("a.h5")), whose(at("a.h5.rejects.tsv"))];
    const states: string[][] = [];
    disk.beforeRename = () => {
      if (failing.includes(states.push(state()))) throw new Error("EIO");
    };
    const error = await convert(at("a.tsv"), options).catch((thrown) => thrown);
    expect([exitStatusOf(error), state(), made()]).toEqual([status, standing, []]);
    expect(error.message).toContain(message);
    for (const [output, rejects] of states) expect(["none", output]).toContain(rejects);
  });
});
