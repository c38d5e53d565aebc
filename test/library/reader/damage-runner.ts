// Damages outputs and reads them in every way, in a process of its own so that a test can end one that hangs.
// Arguments: the first seed, how many, and the outputs. It prints a line of JSON for each seed.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { describe, describeAsJson } from "../../../cli/reading/description.ts";
import { alignedPreview } from "../../../cli/reading/preview.ts";
import { ConversionError } from "../../../core/job/errors.ts";
import { RoundTrip } from "../../../library/export/round-trip.ts";
import { tsvOf } from "../../../library/export/tsv.ts";
import { openStoredTable } from "../../../library/reader/table.ts";

function randomBelow(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (bound: number) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((again ^ (again >>> 15)) >>> 0) % bound;
  };
}

/** Most of a file is padding or cells, so damage is aimed mostly at bytes that are in use, and near structures. */
function targetsIn(bytes: Buffer) {
  const signatures = bytes.toString("latin1").matchAll(/GCOL|TREE|OHDR|OCHK|FRHP|FH[DI]B|BT(HD|LF|IN)|encoding-type/g);
  return {
    bytes,
    used: new Uint32Array(bytes.length).map((_, at) => at).filter((at) => bytes[at] !== 0),
    structures: [0, ...Array.from(signatures, ({ index }) => index)],
  };
}

function damaged({ bytes: whole, used, structures }: ReturnType<typeof targetsIn>, seed: number): Buffer {
  const [below, bytes] = [randomBelow(seed), Buffer.from(whole)];
  const places = [
    () => below(bytes.length),
    () => used[below(used.length)],
    () => structures[below(structures.length)] + below(96),
    // A dataset's header has its shape, type and layout before its attributes.
    () => structures[below(structures.length)] - below(256),
  ];
  const place = () => Math.max(0, Math.min(bytes.length - 8, places[below(places.length)]()));
  const stretch = (at: number) => bytes.subarray(at, at + 2 ** below(13));
  const harms = [
    (at) => stretch(at).fill(0),
    (at) => stretch(at).fill(0xff),
    (at) => stretch(place()).copy(bytes, at),
    (at) => bytes.writeUInt8(bytes[at] ^ (1 << below(8)), at),
    (at) => bytes.writeUInt8(below(256), at),
    (at) => bytes.writeUInt8(below(8), at),
    (at) => bytes.writeUInt32LE(2 ** below(32), at - (at % 4)),
    // An address that leads to another structure, which may make a circle.
    (at) => bytes.writeBigUInt64LE(BigInt(structures[below(structures.length)]), at - (at % 8)),
  ];
  for (let count = 1 + below(3); count > 0; count--) harms[below(harms.length)](place());
  return below(50) === 0 ? bytes.subarray(0, place()) : bytes;
}

let peakBytes = 0;

/** Buffers count whether or not they have been touched, and until they are collected. */
function noteMemory() {
  const { rss, arrayBuffers } = process.memoryUsage();
  peakBytes = Math.max(peakBytes, rss, arrayBuffers);
}

/** Returns what each way of reading came to: `read`, `refused`, or the error that it should not have thrown. */
async function outcomesOf(path: string): Promise<string[]> {
  const outcomeOf = (error) => (error instanceof ConversionError ? "refused" : String(error?.stack ?? error));
  const stored = await openStoredTable(path).catch(outcomeOf).finally(noteMemory);
  if (typeof stored === "string") return [stored];
  const { table } = stored;
  const ways = [
    () => describe(path, stored) + describeAsJson(path, stored),
    () => alignedPreview(table, 10, 80),
    () => [...tsvOf(stored, new RoundTrip(table.columns, "-"))],
    () => table.read(0, table.rows),
    () => [...table.batches({ start: 1, bytes: 30_000 })],
  ];
  const outcomes = ways.map((way) => {
    try {
      way();
      return "read";
    } catch (error) {
      return outcomeOf(error);
    } finally {
      noteMemory();
    }
  });
  table.close();
  return outcomes;
}

const [first, count, ...outputs] = process.argv.slice(2);
const targets = outputs.map((output) => targetsIn(readFileSync(output)));
const openDescriptors = () => readdirSync("/dev/fd").length;
// Stdout takes a descriptor when it is first used.
process.stdout.write("");
for (let seed = Number(first); seed < Number(first) + Number(count); seed++) {
  const path = `${outputs[0]}.damaged`;
  writeFileSync(path, damaged(targets[seed % targets.length], seed));
  const before = openDescriptors();
  const outcomes = await outcomesOf(path);
  const result = { seed, outcomes, leaked: openDescriptors() - before, peakBytes };
  await new Promise((resolve) => process.stdout.write(`${JSON.stringify(result)}\n`, resolve));
}
