import { createHash, randomBytes, randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { MiB } from "../../../core/job/limits.ts";
import { bufferSource, pieces as piecesOf, type Source, slice } from "../../../core/job/source.ts";
import { MIN_PART_BYTES, type Pin, type Store } from "../../../core/store/index.ts";

export const md5 = (bytes: Uint8Array | string) => createHash("md5").update(bytes).digest("hex");

export async function mustPut(store: Store, key: string, bytes: Uint8Array | string): Promise<Pin> {
  const pin = await store.put(key, Buffer.from(bytes));
  if (pin === undefined) throw new Error("an unconditional put was refused");
  return pin;
}

export async function keysOf(store: Store, prefix: string, after?: string): Promise<string[]> {
  const keys: string[] = [];
  for await (const { key } of store.list(prefix, after)) keys.push(key);
  return keys;
}

/** What every Store promises. Each test keeps to keys of its own, so one bucket serves them all. */
export function storeContract(storeOf: () => Store): void {
  const promise = (name: string, body: (store: Store, key: string) => Promise<void>) =>
    test(name, () => body(storeOf(), randomUUID()));
  const text = async (store: Store, key: string) => (await store.get(key))?.bytes.toString();

  promise("gives back an object's bytes, size, MD5 and metadata", async (store, key) => {
    const head = { size: 5, etag: md5("hello"), metadata: { "made-by": "a+test%20" } };
    expect(await store.put(key, Buffer.from("hello"), head)).toEqual({ size: 5, etag: head.etag });
    expect(await store.head(key)).toEqual(head);
    expect(await store.get(key)).toEqual({ ...head, bytes: Buffer.from("hello") });
  });

  promise("holds an empty object", async (store, key) => {
    await store.put(key, new Uint8Array());
    await store.upload(`${key}-streamed`, Readable.from([]));
    expect([await text(store, key), await text(store, `${key}-streamed`)]).toEqual(["", ""]);
  });

  promise("finds nothing at a missing key, nor at a mere prefix", async (store, key) => {
    await mustPut(store, `${key}/inner`, "x");
    expect([await store.head(key), await store.get(key), await store.head(`${key}/other`)]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  promise("lists a prefix in byte order, with keys exactly as they were written", async (store, key) => {
    const names = ["a b+c%20&<.tsv", "a-b", "a/b", "a/c/d", "año 1+2 100%/x", "\uffee", "😀"];
    for (const name of [...names].reverse()) await mustPut(store, `${key}/${name}`, name);
    expect(await keysOf(store, `${key}/`)).toEqual(names.map((name) => `${key}/${name}`));
    expect(await keysOf(store, `${key}/a-`)).toEqual([`${key}/a-b`]);
    expect(await keysOf(store, `${key}/none/`)).toEqual([]);
    for (const [index, name] of names.entries()) {
      const rest = names.slice(index + 1).map((later) => `${key}/${later}`);
      expect(await keysOf(store, `${key}/`, `${key}/${name}`)).toEqual(rest);
    }
    for await (const entry of store.list(`${key}/a/b`)) {
      expect(entry).toMatchObject({ key: `${key}/a/b`, size: 3, etag: md5("a/b") });
    }
  });

  promise("lists and removes more than a page of keys, and takes a missing one in its stride", async (store, key) => {
    const keys = Array.from({ length: 1003 }, (_, index) => `${key}/${String(index).padStart(4, "0")}`);
    for (const each of keys) await mustPut(store, each, "");
    expect(await keysOf(store, key)).toEqual(keys);
    await store.remove([...keys.slice(1), `${key}/missing`]);
    expect(await keysOf(store, key)).toEqual(keys.slice(0, 1));
  });

  promise("lets exactly one of several racing first writes through", async (store, key) => {
    const texts = ["a", "b", "c", "d", "e"];
    const pins = await Promise.all(texts.map((each) => store.put(key, Buffer.from(each), { condition: "absent" })));
    expect(texts.filter((_, index) => pins[index])).toEqual([await text(store, key)]);
  });

  promise("replaces an object only for the holder of its ETag", async (store, key) => {
    const first = await mustPut(store, key, "first");
    expect(await store.put(key, Buffer.from("second"), { condition: first })).toBeDefined();
    expect(await store.put(key, Buffer.from("third"), { condition: first })).toBeUndefined();
    expect(await store.upload(key, Readable.from([Buffer.from("third")]), { condition: first })).toBeUndefined();
    expect(await text(store, key)).toBe("second");
  });

  promise("removes an object only for the holder of its ETag", async (store, key) => {
    const { etag } = await mustPut(store, key, "kept");
    expect(await store.removeIfMatch(key, md5("other"))).toBe(false);
    expect(await text(store, key)).toBe("kept");
    expect([await store.removeIfMatch(key, etag), await store.removeIfMatch(key, etag)]).toEqual([true, true]);
    expect(await store.head(key)).toBeUndefined();
  });

  promise("uploads a long stream, and keeps to its condition", async (store, key) => {
    const pieces = Array.from({ length: 18 }, () => randomBytes(MiB + 1));
    const pin = await store.upload(key, Readable.from(pieces), { condition: "absent", metadata: { a: "b" } });
    expect(await store.head(key)).toEqual({ size: 18 * (MiB + 1), etag: pin?.etag, metadata: { a: "b" } });
    expect(await store.upload(key, Readable.from([...pieces].reverse()), { condition: "absent" })).toBeUndefined();
    expect(md5((await store.get(key))?.bytes ?? "")).toBe(md5(Buffer.concat(pieces)));
  });

  promise("uploads a body that has a source, and leaves the old object when that fails", async (store, key) => {
    const bytes = randomBytes(65 * MiB + 1);
    const bodyOf = (source: Source) => ({ source, [Symbol.asyncIterator]: () => piecesOf(source, MiB) });
    const pin = await store.upload(key, bodyOf(bufferSource(bytes)), { condition: "absent", metadata: { a: "b" } });
    expect(await store.head(key)).toEqual({ size: bytes.length, etag: pin?.etag, metadata: { a: "b" } });
    const zeros = bufferSource(Buffer.alloc(17 * MiB));
    expect(await store.upload(key, bodyOf(zeros), { condition: "absent" })).toBeUndefined();
    const error = new Error("the file broke");
    const broken = { ...zeros, read: (into, at) => (at < 16 * MiB ? zeros.read(into, at) : Promise.reject(error)) };
    await expect(store.upload(key, bodyOf(broken))).rejects.toBe(error);
    expect(md5((await store.get(key))?.bytes ?? "")).toBe(md5(bytes));
  });

  promise("leaves the old object when a stream fails, and throws the stream's own error", async (store, key) => {
    const error = new Error("the body broke");
    async function* broken() {
      yield Buffer.alloc(17 * MiB);
      throw error;
    }
    await mustPut(store, key, "old");
    await expect(store.upload(key, broken())).rejects.toBe(error);
    expect(await text(store, key)).toBe("old");
  });

  promise("reads a pinned object in order, by jumps, and several places at once", async (store, key) => {
    const bytes = randomBytes(5 * MiB + 3);
    const source = store.open(key, await mustPut(store, key, bytes));
    const ranges = [
      [0, 10],
      [10, MiB],
      [MiB, 2 * MiB],
      [2 * MiB + 70_000, 3 * MiB],
      [3 * MiB - 1, 3 * MiB + 1],
      [5 * MiB, 5 * MiB + 3],
      [0, 5 * MiB + 3],
    ] as const;
    const expected = ranges.map(([start, end]) => md5(bytes.subarray(start, end)));
    for (const [index, [start, end]] of ranges.entries())
      expect(md5(await slice(source, start, end))).toBe(expected[index]);
    expect((await Promise.all(ranges.map(([start, end]) => slice(source, start, end)))).map(md5)).toEqual(expected);
    await source.close();
  });

  promise("calls a read superseded once its object is replaced, shortened or removed", async (store, key) => {
    for (const change of [
      () => mustPut(store, key, "9876543210"),
      () => mustPut(store, key, "0"),
      () => store.remove([key]),
    ]) {
      const source = store.open(key, await mustPut(store, key, "0123456789"));
      expect(String(await slice(source, 0, 2))).toBe("01");
      await change();
      await expect(slice(source, 5, 7)).rejects.toMatchObject({ kind: "superseded" });
      await source.close();
    }
  });

  promise("joins parts whose numbers have gaps, by the last bytes sent for each", async (store, key) => {
    const [first, last] = [randomBytes(MIN_PART_BYTES), Buffer.from("the end")];
    const upload = await store.createMultipart(key, { metadata: { run: "1" } });
    await store.putPart(upload, 10_000, last);
    await store.putPart(upload, 7, Buffer.from("left out"));
    await store.putPart(upload, 3, randomBytes(MIN_PART_BYTES));
    expect(await store.putPart(upload, 3, first)).toBe(true);
    expect(await store.head(key)).toBeUndefined();
    const parts = [
      { number: 3, size: first.length },
      { number: 10_000, size: last.length },
    ];
    expect(await store.completeMultipart(upload, parts, "absent")).toBe("completed");
    const found = await store.get(key);
    expect(md5(found?.bytes ?? "")).toBe(md5(Buffer.concat([first, last])));
    expect(found).toMatchObject({
      metadata: { run: "1" },
      etag: `${md5(Buffer.from(md5(first) + md5(last), "hex"))}-2`,
    });
    expect(await store.completeMultipart(upload, parts)).toBe("lost");
    await store.abortMultipart(upload);
    expect((await store.head(key))?.size).toBe(first.length + last.length);
  });

  promise("refuses a small part before the last", async (store, key) => {
    const upload = await store.createMultipart(key);
    const parts = [MIN_PART_BYTES - 1, 1].map((size, index) => ({ number: index + 1, size }));
    for (const { number, size } of parts) await store.putPart(upload, number, Buffer.alloc(size));
    await expect(store.completeMultipart(upload, parts)).rejects.toThrow(/smaller than the minimum/);
    await store.abortMultipart(upload);
  });

  promise("keeps an upload open after a refused completion", async (store, key) => {
    const stale = await mustPut(store, key, "stale");
    const present = await mustPut(store, key, "present");
    const upload = await store.createMultipart(key);
    await store.putPart(upload, 1, Buffer.from("new"));
    const complete = store.completeMultipart.bind(store, upload, [{ number: 1, size: 3 }]);
    expect([await complete("absent"), await complete(stale), await text(store, key)]).toEqual([
      "refused",
      "refused",
      "present",
    ]);
    expect([await complete(present), await text(store, key)]).toEqual(["completed", "new"]);
  });

  promise("calls an upload lost if it was aborted, lacks a part, or has one of another size", async (store, key) => {
    const upload = await store.createMultipart(key);
    await store.putPart(upload, 1, Buffer.from("abc"));
    expect(await store.completeMultipart(upload, [{ number: 2, size: 3 }])).toBe("lost");
    expect(await store.completeMultipart(upload, [{ number: 1, size: 4 }])).toBe("lost");
    await store.abortMultipart(upload);
    await store.abortMultipart(upload);
    expect(await store.putPart(upload, 1, Buffer.from("abc"))).toBe(false);
    expect(await store.completeMultipart(upload, [{ number: 1, size: 3 }])).toBe("lost");
    expect(await store.head(key)).toBeUndefined();
  });
}
