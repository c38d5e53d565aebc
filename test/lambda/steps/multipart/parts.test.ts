import { randomBytes } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_PARTS, type Store } from "../../../../core/store/index.ts";
import { arrange, layOutParts } from "../../../../lambda/steps/multipart/part-layout.ts";
import { MultipartLost, PartSender, SENDER_BUFFERS } from "../../../../lambda/steps/multipart/part-sender.ts";
import { ChunkStream, PartStream, streamBufferBytes } from "../../../../lambda/steps/multipart/part-stream.ts";
import { memoryStore } from "../../../core/store/memory.ts";

const MIN = 100;
const size = fc.oneof(
  fc.constantFrom(0, 1, MIN - 1, MIN, MIN + 1, 2 * MIN, 3 * MIN, 4 * MIN),
  fc.nat(60),
  fc.nat(2000),
);

test("heaps stay where they were put and every task's chunks are where the arrangement says", async () => {
  const tasks = fc.array(fc.record({ bytes: size, slack: size }), { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(size, size, tasks, async (skeleton, heaps, taskSizes) => {
    const store = memoryStore("out", { minPartBytes: MIN });
    const upload = await store.createMultipart("a");
    const front = randomBytes(1 + skeleton + heaps);
    const chunks = taskSizes.map(({ bytes }) => randomBytes(bytes));
    const bounds = taskSizes.map(({ bytes, slack }) => bytes + slack);
    const layout = layOutParts({ skeleton: 1 + skeleton, heaps, chunks: bounds, index: 3 }, MIN);

    const sender = new PartSender(store, upload, streamBufferBytes(layout));
    const ends: ReturnType<ChunkStream["end"]>[] = [];
    await sender.during(async () => {
      for (const [index, task] of layout.tasks.entries()) {
        for (const { number, start, size } of task.heapParts) {
          await store.putPart(upload, number, front.subarray(start, start + size));
        }
        const stream = new ChunkStream(sender, layout, task);
        for (const [start, end] of [[0, 70], [70, 900], [900]])
          await stream.write(chunks[index]?.subarray(start, end) ?? front);
        ends.push(stream.end());
      }
    });

    const found = arrange(
      layout,
      ends.map(({ kept, parts }) => ({ keptBytes: kept.length, parts })),
    );
    const kept = (tasks: readonly number[]) => tasks.flatMap((task) => ends[task]?.kept ?? []);
    const head = Buffer.concat([front.subarray(0, layout.headEnd), ...kept(found.head), Buffer.alloc(found.padding)]);
    const tail = Buffer.concat([...kept(found.tail), Buffer.from("idx")]);
    const own = found.sent.length > 0 ? [head, tail] : [Buffer.concat([head, tail])];
    const parts = own.map((bytes, index) => ({
      number: index === 0 ? 1 : layout.tailNumber,
      size: bytes.length,
      bytes,
    }));
    for (const { number, bytes } of parts) await store.putPart(upload, number, bytes);
    expect(
      await store.completeMultipart(
        upload,
        parts.flatMap((part) => (part.number === 1 ? [part, ...found.sent] : [part])),
      ),
    ).toBe("completed");

    const file = store.objects.get("a")?.bytes ?? Buffer.alloc(0);
    const at = (address: number | undefined, length: number) => file.toString("hex", address, (address ?? 0) + length);
    expect(at(0, front.length)).toBe(front.toString("hex"));
    for (const [task, bytes] of chunks.entries())
      expect(at(found.addresses[task], bytes.length)).toBe(bytes.toString("hex"));
    expect(String(file.subarray(found.indexAddress))).toBe("idx");
    if (front.length + (chunks[0]?.length ?? 0) >= MIN) expect(found.padding).toBe(0);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("the numbers never run out, even if every task keeps all that it may", () => {
  const bytes = fc.nat(50_000_000);
  const chunks = fc.array(fc.nat(100_000), { minLength: 1, maxLength: 1000, size: "max" });
  const property = fc.property(bytes, chunks, bytes, (heaps, chunks, index) => {
    const { tailNumber, partBytes } = layOutParts({ skeleton: 1, heaps, chunks, index }, MIN);
    const tailParts = Math.ceil((index + chunks.length * MIN) / partBytes);
    expect(tailNumber - 1 + tailParts).toBeLessThanOrEqual(MAX_PARTS);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

async function streamThrough(putPart: Store["putPart"]): Promise<void> {
  const sizes = { partBytes: 300, minPartBytes: MIN };
  const sender = new PartSender({ ...memoryStore("out"), putPart }, { key: "a", id: "1" }, streamBufferBytes(sizes));
  await sender.during(async () => {
    const stream = new PartStream(sender, sizes, { first: 1, end: 100 });
    await stream.write(Buffer.alloc(20_000));
    stream.end();
  });
}

test("parts travel side by side, in a fixed few buffers", async () => {
  const buffers = new Set<ArrayBufferLike>();
  let [sending, most] = [0, 0];
  await streamThrough(async (_upload, _number, bytes) => {
    buffers.add(bytes.buffer);
    most = Math.max(most, ++sending);
    await setImmediate();
    sending--;
    return true;
  });
  expect([buffers.size, most, sending]).toEqual([SENDER_BUFFERS, SENDER_BUFFERS, 0]);
});

test("a part that fails, even the last, fails the stream", async () => {
  await expect(streamThrough(async (_upload, number) => number !== 67)).rejects.toThrow(MultipartLost);
  await expect(streamThrough(() => Promise.reject(new Error("no network")))).rejects.toThrow("no network");
});
