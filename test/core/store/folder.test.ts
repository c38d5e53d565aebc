import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { slice } from "../../../core/job/source.ts";
import { folderStore } from "../../../core/store/folder.ts";
import { keysOf, md5, mustPut, storeContract } from "./contract.ts";

const root = mkdtempSync(join(tmpdir(), "tsv2h5-store-"));
afterAll(() => rmSync(root, { recursive: true }));

storeContract(() => folderStore(root, "contract"));

test("an object is a plain file, and its folder goes with it", async () => {
  const store = folderStore(root, "plain");
  await store.put("output/x/a.h5", Buffer.from("bytes"), { metadata: { run: "1" } });
  expect(readdirSync(join(root, "plain/output/x"))).toEqual(["a.h5"]);
  expect(readFileSync(join(root, "plain/output/x/a.h5"), "utf8")).toBe("bytes");
  await store.remove(["output/x/a.h5"]);
  expect(readdirSync(join(root, "plain"))).toEqual([]);
});

test("a file written by hand is an object, and a new one each time it changes", async () => {
  const store = folderStore(root, "by-hand");
  const path = join(root, "by-hand/a.tsv");
  const pin = await store.put("a.tsv", Buffer.from("one"), { metadata: { run: "1" } });
  const source = store.open("a.tsv", { size: 3, etag: md5("one") });
  expect(String(await slice(source, 0, 1))).toBe("o");

  writeFileSync(path, "two");
  utimesSync(path, 1, 1);
  expect(await store.head("a.tsv")).toEqual({ size: 3, etag: md5("two"), metadata: {} });
  await expect(slice(source, 1, 3)).rejects.toMatchObject({ kind: "superseded" });
  await source.close();
  expect(await store.put("a.tsv", Buffer.from("new"), { condition: pin })).toBeUndefined();

  writeFileSync(path, "six");
  expect(await store.put("a.tsv", Buffer.from("new"), { condition: { etag: md5("six") } })).toBeDefined();
});

test("every key has a file of its own inside the bucket's folder", async () => {
  const parent = join(root, "parent");
  const store = folderStore(join(parent, "root"), "keys");
  const keys = ["%../b", "../../a", "../b", "./b", "/b", "b", "c/%", "c//d"];
  for (const key of keys) await mustPut(store, key, key);
  expect(await keysOf(store, "")).toEqual(keys);
  for (const key of keys) expect(String((await store.get(key))?.bytes)).toBe(key);
  expect([readdirSync(parent), readdirSync(join(parent, "root"))]).toEqual([["root"], [".tsv2h5", "keys"]]);
  expect(() => folderStore(root, "..")).toThrow("is not a bucket's name");
});

test("a condition on a missing object does not hold", async () => {
  expect(await folderStore(root, "missing").put("a", Buffer.from("a"), { condition: { etag: "e" } })).toBeUndefined();
});

test("a lock that a killed process left is taken over", async () => {
  const lock = join(root, ".tsv2h5/locked/lock");
  mkdirSync(lock, { recursive: true });
  utimesSync(lock, 1, 1);
  expect(await mustPut(folderStore(root, "locked"), "a", "a")).toEqual({ size: 1, etag: md5("a") });
});
