import { placeChunks, rejectsFile } from "../../../core/engine/index.ts";
import { required } from "../../../core/job/required.ts";
import type { Task } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { heapAddresses, openHeaps, openShard } from "../multipart/assembly.ts";
import { ifLost, PartSender } from "../multipart/part-sender.ts";
import { ChunkStream, streamBufferBytes } from "../multipart/part-stream.ts";
import { multipartKey, type Placed, type PlaceRound, placedKey, REJECTS, roundKey } from "../work/records.ts";
import { type Blob, WorkArea } from "../work/work-area.ts";
import { using } from "./source-text.ts";

/** Uploads one task's share of the heaps and chunks. A repeated invocation of the task uploads the same bytes. */
export async function place(context: Context, { run, round, task }: Task): Promise<void> {
  const work = new WorkArea(context, run);
  await work.once(placedKey(round, task), async () => {
    const assembly = await work.read(roundKey(round));
    if (assembly.does !== "place") throw new Error(`round ${round} places nothing`);
    const multipart = await work.read(multipartKey(round));
    const sender = new PartSender(context.output, multipart, streamBufferBytes(assembly.parts));
    // A lost multipart upload is recorded as the task's result. Finish then asks settle for a new one.
    return sender.during(() => sendShare(work, assembly, task, sender)).catch(ifLost);
  });
}

async function sendShare(work: WorkArea, assembly: PlaceRound, task: number, sender: PartSender): Promise<Placed> {
  const [shards, share] = [assembly.tasks[task], assembly.parts.tasks[task]];
  if (!shards || !share) throw new Error(`there is no place task ${task}`);

  await using(openHeaps(work, assembly), async (heaps) => {
    for (const part of share.heapParts) {
      const buffer = await sender.buffer();
      await heaps.read(buffer.subarray(0, part.size), part.start);
      sender.send(part, buffer);
    }
  });

  const addresses = heapAddresses(assembly);
  const batches = placeChunks(assembly.layout, shards, (shard, index) => {
    const cells = openShard(work, assembly, shard, "cells");
    return { cells, heapAddress: required(addresses[index], `the heap address of shard ${index}`), close: cells.close };
  });
  const stream = new ChunkStream(sender, assembly.parts, share);
  const [datasets, sizes]: [(readonly number[])[], (readonly number[])[]] = [[], []];
  const bounds: (readonly string[])[] = [];
  for await (const batch of batches) {
    await stream.write(batch.bytes);
    datasets.push(batch.datasets);
    sizes.push(batch.sizes);
    bounds.push(batch.bounds);
  }
  const { kept, parts } = stream.end();
  return {
    datasets: datasets.flat(),
    sizes: sizes.flat(),
    bounds: bounds.flat(),
    parts,
    kept: kept.length > 0 ? await work.put(`kept/${task}`, "bin", kept) : undefined,
    rejects: await writeRejects(work, assembly, task),
  };
}

/** Writes this task's piece of the rejects file to the work area. Returns undefined if it has no piece. */
async function writeRejects(work: WorkArea, assembly: PlaceRound, task: number): Promise<Blob | undefined> {
  const { layout, tasks } = assembly;
  const edge = (index: number) => Math.ceil((layout.rejects.length * index) / tasks.length);
  const rejects = layout.rejects.slice(edge(task), edge(task + 1));
  if (rejects.length === 0) return undefined;
  const file = rejectsFile({ ...layout, rejects }, (shard) => {
    const source = openShard(work, assembly, shard, "rejects");
    return { rejects: source, close: source.close };
  });
  return work.upload(`${REJECTS}${task}`, "tsv", task === 0 ? file : withoutHeader(file));
}

async function* withoutHeader(file: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const piece of file) {
    yield isFirst ? piece.subarray(piece.indexOf("\n") + 1) : piece;
    isFirst = false;
  }
}
