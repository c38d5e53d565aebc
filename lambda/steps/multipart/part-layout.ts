/*
 * How the output is cut into the parts of one multipart upload.
 *
 *   file    │ skeleton │ every shard's heap          │ chunks of task 0 │ of task 1 │ kept chunks │ index │
 *   parts   │ 1           │ 2     │ 3     │ 4        │ 5      │ 6       │ 8         │ 11         │ 12     │
 *   sent by │ finish      │ place, cut by byte range │ place, each in its own numbers │ finish           │
 *
 * Settle fixes the heaps' addresses, because references point into them. Only the index points at chunks, so a task's
 * chunks can start wherever the earlier tasks' chunks end. Part numbers that a task does not use are left as gaps.
 */
import { required } from "../../../core/job/required.ts";
import { MAX_PARTS, type Part } from "../../../core/store/index.ts";

export interface OutputSizes {
  readonly skeleton: number;
  readonly heaps: number;
  /** For each place task, an upper bound on the size of its chunks. */
  readonly chunks: readonly number[];
  readonly index: number;
}

export interface HeapPart extends Part {
  /** The part's address in the file. */
  readonly start: number;
}

export interface TaskParts {
  readonly heapParts: readonly HeapPart[];
  /** The numbers reserved for the task's chunks, from `first` up to `end`. */
  readonly numbers: { readonly first: number; readonly end: number };
  /** How many bytes of its chunks the task holds back, for finish to fill part 1 with. */
  readonly topUp: number;
}

export interface PartLayout {
  readonly minPartBytes: number;
  /** The size at which parts are cut. The last part of a stream may be longer by `minPartBytes`. */
  readonly partBytes: number;
  /** Part 1 holds the file up to this address, and chunks after that if it is still too small. */
  readonly headEnd: number;
  readonly tasks: readonly TaskParts[];
  /** The first number of the parts that end the file. */
  readonly tailNumber: number;
}

/**
 * The usual part size, as a multiple of the minimum. In S3 it is 15 MiB: large enough to make a request's cost small,
 * and small enough to keep several parts in flight.
 */
const USUAL_PART_IN_MINIMUMS = 3;

export const sum = (numbers: readonly number[]) => numbers.reduce((total, each) => total + each, 0);

/** Returns a part size at which `tasks` place tasks can send `bytes` without running out of part numbers. */
export function partBytesFor(bytes: number, tasks: number, minPartBytes: number): number {
  // Set aside a number for part 1, and one for each short last part: the heaps', the tail's and every task's. The bytes
  // that a task keeps count twice, in its own reserved numbers and in the tail's.
  const spare = 3 + tasks;
  const needed = Math.ceil((bytes + tasks * minPartBytes) / (MAX_PARTS - spare));
  return Math.max(USUAL_PART_IN_MINIMUMS * minPartBytes, needed);
}

export function layOutParts(sizes: OutputSizes, minPartBytes: number): PartLayout {
  const taskCount = sizes.chunks.length;
  const partBytes = partBytesFor(sizes.heaps + sum(sizes.chunks) + sizes.index, taskCount, minPartBytes);
  const heapsEnd = sizes.skeleton + sizes.heaps;
  const leastHead = Math.max(sizes.skeleton, minPartBytes);
  const headEnd = heapsEnd - leastHead < minPartBytes ? heapsEnd : leastHead;

  // The heaps are cut into equal parts, so that the last one is not below the minimum size.
  const heapCount = Math.ceil((heapsEnd - headEnd) / partBytes);
  const edge = (index: number) => headEnd + Math.round((heapsEnd - headEnd) * (index / heapCount));
  const heapParts = Array.from({ length: heapCount }, (_, index) => ({
    number: 2 + index,
    start: edge(index),
    size: edge(index + 1) - edge(index),
  }));

  const share = (task: number) => Math.floor((heapCount * task) / taskCount);
  let next = 2 + heapCount;
  const tasks = sizes.chunks.map((bytes, task) => {
    const first = next;
    next += Math.ceil(bytes / partBytes);
    return {
      heapParts: heapParts.slice(share(task), share(task + 1)),
      numbers: { first, end: next },
      topUp: task === 0 ? Math.max(0, minPartBytes - headEnd) : 0,
    };
  });
  return { minPartBytes, partBytes, headEnd, tasks, tailNumber: next };
}

/** What a task did with its chunks: it kept the first `keptBytes` as a work object, and sent the rest. */
export interface Delivery {
  readonly keptBytes: number;
  readonly parts: readonly Part[];
}

export interface Arrangement {
  /** Where each task's chunks start in the file. */
  readonly addresses: readonly number[];
  /** The tasks whose kept bytes go in part 1, and the zeros that follow them if it is still too small. */
  readonly head: readonly number[];
  readonly padding: number;
  /** Every part that place sent, in order. If it sent none, finish sends the whole file as one stream. */
  readonly sent: readonly Part[];
  /** The tasks whose kept bytes go before the index. */
  readonly tail: readonly number[];
  readonly indexAddress: number;
}

/** Works out the address of each task's chunks, once every task has said how much it kept and sent. */
export function arrange(layout: PartLayout, deliveries: readonly Delivery[]): Arrangement {
  const heapParts = layout.tasks.flatMap((task) => task.heapParts.map(({ number, size }) => ({ number, size })));
  const sent = [...heapParts, ...deliveries.flatMap((delivery) => delivery.parts)];
  const addresses = new Map<number, number>();
  const [head, tail]: [number[], number[]] = [[], []];
  let at = layout.headEnd;

  // Only task 0 can both keep and send chunks. It then keeps exactly what part 1 lacks, so its chunks stay contiguous.
  for (const [task, { keptBytes }] of deliveries.entries()) {
    if (keptBytes === 0) continue;
    const isWanted = at < layout.minPartBytes;
    (isWanted ? head : tail).push(task);
    if (!isWanted) continue;
    addresses.set(task, at);
    at += keptBytes;
  }
  const padding = sent.length > 0 ? Math.max(0, layout.minPartBytes - at) : 0;
  at += padding + sum(heapParts.map((part) => part.size));

  for (const [task, { keptBytes, parts }] of deliveries.entries()) {
    if (keptBytes === 0) addresses.set(task, at);
    at += sum(parts.map((part) => part.size));
  }
  for (const task of tail) {
    addresses.set(task, at);
    at += required(deliveries[task], `the delivery of task ${task}`).keptBytes;
  }
  const inOrder = deliveries.map((_, task) => required(addresses.get(task), `the address of task ${task}'s chunks`));
  return { addresses: inOrder, head, padding, sent, tail, indexAddress: at };
}
