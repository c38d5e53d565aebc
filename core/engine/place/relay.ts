// Writes cells straight into the output's chunks, with no spool. That takes the number of a shard's first row, so each
// shard holds its cells until the one before has handed it the baton: the rows so far, and where each dataset goes on.
import type { FedDataset } from "../../encodings/encoding.ts";
import { writerOf } from "../../encodings/index.ts";
import { ChunkMemory, type Copy } from "../../encodings/support/copying.ts";
import type { PlacedChunks } from "../../hdf5/graft.ts";
import { paddingOf } from "../../hdf5/padding.ts";
import { rowBytes } from "../../hdf5/structure.ts";
import { MiB } from "../../job/limits.ts";
import { required } from "../../job/required.ts";
import { locateColumns, padded, viewGroup } from "../../kernel/row-groups.ts";
import type { Plan } from "../plan/plan.ts";
import { predictDatasets } from "../plan/prediction.ts";
import { writeAt } from "../shard/spool.ts";
import { isStopped, reserve, type Workspace } from "./workspace.ts";

export interface Relay {
  readonly datasets: readonly FedDataset[];
  /** The rows that a thread can hold. With more, a shard must wait for the baton before it reads on. */
  readonly heldRows: number;
  /** Its one element is the number of the task whose turn it is. */
  readonly turn: Int32Array;
  /** For each dataset the address of its next element, and last the rows so far. */
  readonly baton: Float64Array;
}

export interface RelayLimits {
  readonly heldBytes: number;
  /** Each dataset's last chunk is stored whole. Together they may take this share of the text's size. */
  readonly maxPadding: number;
}

export const RELAY_LIMITS: RelayLimits = { heldBytes: 32 * MiB, maxPadding: 1 / 16 };
/** With more datasets than this, each shard's writes would be too many and too small. */
const MAX_DATASETS = 512;
/** How often a thread that waits looks whether the round has been stopped. */
const PATIENCE_MS = 20;
const NO_ITEMS = new Float64Array();

/** Returns a relay for a round that reads every range of this plan, or undefined if the cells must be spooled. */
export function relayFor(plan: Plan, { heldBytes, maxPadding }: RelayLimits): Relay | undefined {
  const { tables, growth } = plan;
  if (tables.some(({ isStreamed, isScanning }) => isStreamed || isScanning)) return undefined;
  // A thread that cannot hold its whole shard must wait for its turn, so the threads would not work in parallel.
  if (tables.some(({ size, shardBytes }) => Math.min(size, shardBytes) * growth > RELAY_LIMITS.heldBytes))
    return undefined;
  const datasets = predictDatasets(plan);
  if (datasets === undefined || datasets.length > MAX_DATASETS) return undefined;
  const padding = datasets.reduce((sum, dataset) => sum + dataset.chunkRows * rowBytes(dataset), 0);
  if (padding > maxPadding * tables.reduce((sum, { size }) => sum + size, 0)) return undefined;
  return {
    datasets,
    heldRows: Math.ceil(heldBytes / datasets.reduce((sum, dataset) => sum + rowBytes(dataset), 0)),
    turn: new Int32Array(new SharedArrayBuffer(4)),
    baton: new Float64Array(new SharedArrayBuffer(8 * (datasets.length + 1))),
  };
}

/** Pads each dataset's last chunk, once a relay has ended. No shard can, since none knows that its rows are the last. */
export function padLastChunks(
  workspace: Workspace,
  datasets: readonly FedDataset[],
  placed: readonly PlacedChunks[],
): void {
  // Chunks are reserved in the order of their rows, so a dataset's last one ends furthest into the file.
  const ends = new Map<number, number>();
  for (const { address, datasets: owners, sizes } of placed) {
    const [owner, end] = [required(owners[0], "a chunk's dataset"), sizes.reduce((sum, size) => sum + size, address)];
    ends.set(owner, Math.max(end, ends.get(owner) ?? end));
  }
  for (const [owner, end] of ends) {
    const padding = paddingOf(required(datasets[owner], "a chunk's dataset"));
    writeAt(workspace.output, padding, end - padding.length);
  }
}

/** One dataset's elements that a thread holds, from byte `area` of the chunk memory on. */
interface Lane {
  readonly area: number;
  readonly copy: Copy;
  readonly chunkRows: number;
  readonly rowBytes: number;
}

/**
 * Writes one thread's cells in a relay. After a round is stopped it may drop cells, so that round's chunks are
 * unusable.
 */
export class RelayWriter {
  /** The chunks that begin in its shards. */
  readonly placed: (PlacedChunks & { readonly task: number })[] = [];
  private readonly workspace: Workspace;
  private readonly relay: Relay;
  private readonly storage: readonly number[];
  private readonly starts: Uint32Array;
  private readonly memory: ChunkMemory;
  private readonly lanes: readonly Lane[];
  private rows = 0;

  constructor(workspace: Workspace, relay: Relay, { storage }: Plan) {
    const areaBytes = (dataset: FedDataset): number => padded(relay.heldRows * rowBytes(dataset));
    this.workspace = workspace;
    this.relay = relay;
    this.storage = storage;
    this.starts = new Uint32Array(storage.length);
    this.memory = new ChunkMemory(relay.datasets.reduce((sum, dataset) => sum + areaBytes(dataset), 0));
    let free = 0;
    this.lanes = relay.datasets.map((dataset) => {
      const area = free;
      free += areaBytes(dataset);
      const copy = writerOf(dataset.feed).copier(dataset, this.memory, storage);
      return { area, copy, chunkRows: dataset.chunkRows, rowBytes: rowBytes(dataset) };
    });
  }

  /** Takes a row group of the task's shard. */
  hold(task: number, bytes: Uint8Array): void {
    const encoded = viewGroup(bytes);
    locateColumns(encoded, this.storage, this.starts);
    const group = {
      ...encoded,
      starts: this.starts,
      heapAddress: encoded.address,
      rowsBefore: 0,
      itemsBefore: NO_ITEMS,
    };
    for (let from = 0; from < encoded.count; ) {
      if (this.rows === this.relay.heldRows) this.write(task, task);
      const count = Math.min(encoded.count - from, this.relay.heldRows - this.rows);
      for (const { area, copy, rowBytes } of this.lanes) copy(group, from, count, area + this.rows * rowBytes);
      from += count;
      this.rows += count;
    }
  }

  finish(task: number): void {
    this.write(task, task + 1);
  }

  /** Writes the rows that are held. The baton goes to the task `next` first, so that it need not wait for the disk. */
  private write(task: number, next: number): void {
    const { turn } = this.relay;
    const { rows } = this;
    this.rows = 0;
    for (let holder = Atomics.load(turn, 0); holder !== task; holder = Atomics.load(turn, 0)) {
      if (isStopped(this.workspace)) return;
      Atomics.wait(turn, 0, holder, PATIENCE_MS);
    }
    const writes = this.claim(task, rows);
    Atomics.store(turn, 0, next);
    Atomics.notify(turn, 0);
    for (const [bytes, address] of writes) writeAt(this.workspace.output, bytes, address);
  }

  /** Each dataset's first rows top up the chunk that an earlier shard began. The rest begin new ones. */
  private claim(task: number, rows: number): [bytes: Uint8Array, address: number][] {
    const { baton } = this.relay;
    const before = required(baton[this.lanes.length], "the count of rows so far");
    baton[this.lanes.length] = before + rows;
    return this.lanes.flatMap(({ area, chunkRows, rowBytes }, dataset) => {
      const held = this.memory.bytes.subarray(area, area + rows * rowBytes);
      const topUp = held.subarray(0, ((chunkRows - (before % chunkRows)) % chunkRows) * rowBytes);
      const [rest, open] = [held.subarray(topUp.length), required(baton[dataset], "a dataset's next address")];
      baton[dataset] = open + topUp.length;
      if (rest.length === 0) return [[topUp, open]];
      const chunkBytes = chunkRows * rowBytes;
      const sizes = new Array<number>(Math.ceil(rest.length / chunkBytes)).fill(chunkBytes);
      const address = reserve(this.workspace, sizes.length * chunkBytes);
      baton[dataset] = address + rest.length;
      this.placed.push({ task: task, address, datasets: sizes.map(() => dataset), sizes });
      return [
        [topUp, open],
        [rest, address],
      ];
    });
  }
}
