// Most of a seed's time would go to the engine's pure work: sniffing, reading ranges and writing HDF5. The seeds of one
// workload share their tables, so that work is done once. Every read from a store is still made, and can still fail.
import { hash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { serialize } from "node:v8";
import type * as engine from "../../../../core/engine/index.ts";
import type { Source } from "../../../../core/job/source.ts";
import type * as recordFormat from "../../../../lambda/steps/work/record-format.ts";

/** What a computation does next, given all that it has read: another read, or its answer. */
interface Node {
  read?: { readonly position: number; readonly length: number; readonly byBytes: Map<string, Node> };
  answer?: { readonly value: unknown };
}

const roots = new Map<string, Node>();
/** The bytes of the shard files, which are not kept on disk. */
export const shardFiles = new Map<string, Buffer>();

const records: unknown[] = [];
const digests = new WeakMap<object, string>();

export function forget(): void {
  records.length = 0;
  roots.clear();
  shardFiles.clear();
}

function digestOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  const digest = digests.get(value) ?? hash("sha1", value instanceof Uint8Array ? value : serialize(value));
  digests.set(value, digest);
  return digest;
}

function nodeAt(nodes: Map<string, Node>, key: string): Node {
  const node = nodes.get(key) ?? {};
  nodes.set(key, node);
  return node;
}

/**
 * Gives what `compute` gave before for the same arguments and the same bytes read. `source` gets the same reads whether
 * or not the answer is known, so a seed runs alike by itself and among others.
 */
export async function remembered<T>(
  args: unknown[],
  compute: (source: Source) => Promise<T>,
  source: Source = { size: 0, read: async () => undefined },
): Promise<T> {
  let node = nodeAt(roots, [...args, source.size].map(digestOf).join());
  const readNext = async (position: number, length: number) => {
    const bytes = Buffer.allocUnsafe(length);
    await source.read(bytes, position);
    node.read ??= { position, length, byBytes: new Map() };
    node = nodeAt(node.read.byBytes, hash("sha1", bytes));
    return bytes;
  };
  const known: Buffer[] = [];
  while (node.read) known.push(await readNext(node.read.position, node.read.length));
  if (node.answer) return node.answer.value as T;

  let turn = Promise.resolve();
  const value = await compute({
    size: source.size,
    read(into, position) {
      turn = turn.then(async () => into.set(known.shift() ?? (await readNext(position, into.length))));
      return turn;
    },
  });
  node.answer = { value };
  return value;
}

async function inNewFolder<T>(parent: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(parent, "memo-"));
  return use(folder).finally(() => rmSync(folder, { recursive: true }));
}

export function rememberingEngine(real: typeof engine): typeof engine {
  return {
    ...real,
    makePlan(inputs, settings, sizing, known) {
      const [input] = inputs;
      if (input === undefined || typeof input.text === "function")
        return real.makePlan(inputs, settings, sizing, known);
      const args = ["plan", { ...input, text: 0 }, settings, sizing.maxShards, known];
      return remembered(args, (text) => real.makePlan([{ ...input, text }], settings, sizing, known), input.text);
    },
    runShardToFile(plan, table, range, text, scratch) {
      const run = (source: Source) =>
        inNewFolder(scratch, async (folder) => {
          const result = await real.runShardToFile(plan, table, range, source, folder);
          if (result.file) shardFiles.set(result.file.path, readFileSync(result.file.path));
          return result;
        });
      return remembered(["shard", plan, range], run, text);
    },
  };
}

/** Records keep their real stamps, but their values stay in memory rather than being serialized and compressed. */
export function recordsInMemory(real: typeof recordFormat): typeof recordFormat {
  return {
    ...real,
    encodeRecord: (value, stamp) => Buffer.from(`${stamp}${records.push(value) - 1}`),
    decodeRecord: (bytes, stamp) =>
      real.hasStamp(bytes, stamp)
        ? records[Number(bytes.toString("latin1", stamp.length))]
        : real.decodeRecord(bytes, stamp),
  };
}
