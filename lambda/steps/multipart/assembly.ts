// How the output is assembled from the settled shards: which place task writes which bytes, and where it reads them.

import {
  datasetsOf,
  type Layout,
  maxChunkBytes,
  placeTasksFor,
  type ShardId,
  totalIndexBytes,
} from "../../../core/engine/index.ts";
import { required } from "../../../core/job/required.ts";
import { section } from "../../../core/job/source.ts";
import type { ObjectSource } from "../../../core/store/index.ts";
import type { Deployment } from "../../deployment/deployment.ts";
import { checkOutputSize, placeTaskCount } from "../capacity.ts";
import type { PlaceRound, StoredShard } from "../work/records.ts";
import type { WorkArea } from "../work/work-area.ts";
import { layOutParts, sum } from "./part-layout.ts";

export function planPlaceTasks(
  deployment: Deployment,
  layout: Layout,
  skeleton: number,
  minPartBytes: number,
): Pick<PlaceRound, "tasks" | "parts"> {
  const heaps = sum(layout.shards.map((shard) => shard.heapBytes));
  const cells = sum(layout.shards.map((shard) => shard.cellBytes));
  const tasks = placeTasksFor(layout, placeTaskCount(layout.shards.length, heaps + cells, minPartBytes));
  const chunks = tasks.map((task) => maxChunkBytes(layout, task));
  const index = totalIndexBytes(datasetsOf(layout));
  // Plan checked an estimate that came from samples. The real sizes are known now.
  checkOutputSize(deployment, skeleton + heaps + sum(chunks) + index);
  return { tasks, parts: layOutParts({ skeleton, heaps, chunks, index }, minPartBytes) };
}

/** Opens one dataset of a shard's HDF5 file, which is streamed from the work bucket. */
export function openShard(
  work: WorkArea,
  { files }: PlaceRound,
  { range }: ShardId,
  dataset: keyof StoredShard["spans"],
): ObjectSource {
  const file = files[range];
  if (file === undefined) throw new Error(`range ${range} has rows and no shard`);
  return openStoredShard(work, file, dataset);
}

export function openStoredShard(work: WorkArea, file: StoredShard, dataset: keyof StoredShard["spans"]): ObjectSource {
  const object = work.open(file.blob);
  const { address, size } = file.spans[dataset];
  return { ...section(object, address, size), close: object.close };
}

/** Returns the output address of each shard's heap, followed by the address at which the last heap ends. */
export function heapAddresses({ skeleton, layout }: PlaceRound): number[] {
  let address = skeleton.size;
  const addresses = [address];
  for (const { heapBytes } of layout.shards) {
    address += heapBytes;
    addresses.push(address);
  }
  return addresses;
}

/** Opens all the shards' heaps as one source, read by output address. The shard that was read last stays open. */
export function openHeaps(work: WorkArea, assembly: PlaceRound): ObjectSource {
  const addresses = heapAddresses(assembly);
  let opened: { readonly index: number; readonly heap: ObjectSource } | undefined;
  return {
    size: required(addresses.at(-1), "the end address of the heaps"),
    async read(into, position) {
      for (const [index, shard] of assembly.layout.shards.entries()) {
        const start = required(addresses[index], `the heap address of shard ${index}`);
        const [from, to] = [Math.max(position, start), Math.min(position + into.length, start + shard.heapBytes)];
        if (from >= to) continue;
        if (opened?.index !== index) {
          await opened?.heap.close();
          opened = { index, heap: openShard(work, assembly, shard, "heap") };
        }
        await opened.heap.read(into.subarray(from - position, to - position), from - start);
      }
    },
    close: async () => opened?.heap.close(),
  };
}
