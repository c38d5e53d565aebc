/*
 * Uploads wait here for one of a deployment's `filesInFlight` slots. Step Functions has no such limit of its own.
 *
 *   queue/waiting/<time>/<hash of the key>/<run id>    a ticket for each upload, so a listing gives the oldest first
 *   queue/slots.json                                   the runs that hold a slot
 *   queue/ended/<time>/<run id>                        the runs that gave up a slot, until they are reviewed
 *
 * A run takes a slot before its execution starts, by a write that succeeds only if slots.json has not changed. It gives
 * the slot up only after its execution has ended. So the limit holds however many callers race or die.
 */

import { createHash } from "node:crypto";
import pMap from "p-map";
import * as v from "valibot";
import { required } from "../../../core/job/required.ts";
import { type Store, unchanged } from "../../../core/store/index.ts";
import { QUEUE_PREFIX } from "../../deployment/dispatch.ts";
import { type Run, runSchema } from "../../deployment/payload.ts";
import type { Upload } from "./trigger.ts";

export interface Queue {
  /** The work bucket. */
  readonly store: Store;
  readonly filesInFlight: number;
  /** Starts the run's execution unless it was started before, and says whether it has ended. */
  start(run: Run): Promise<"running" | "ended">;
  /** When the deployment was first made, in milliseconds since 1970. */
  createdAt(): Promise<number>;
}

const WAITING = `${QUEUE_PREFIX}waiting/`;
const SLOTS = `${QUEUE_PREFIX}slots.json`;
const ENDED = `${QUEUE_PREFIX}ended/`;

export const REQUESTS_AT_ONCE = 32;
/** How many runs one sweep reviews. */
const MAX_REVIEWS = 10_000;

// An ETag depends on the bytes alone. Without the revision, the slots could return to an earlier ETag, and an outdated
// conditional write would succeed.
const slotsSchema = v.object({ revision: v.number(), runs: v.array(runSchema) });
export const uploadSchema = v.omit(runSchema, ["startedAt"]);

export const encoded = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));

export function stored<Value>(schema: v.GenericSchema<unknown, Value>, { bytes }: { readonly bytes: Buffer }): Value {
  return v.parse(schema, JSON.parse(bytes.toString()));
}

const hashOf = (key: string) => createHash("sha256").update(key).digest("hex").slice(0, 24);

function fieldsOf(ticket: string) {
  const [, keyHash, id] = ticket.slice(WAITING.length).split("/");
  return { keyHash: required(keyHash, `the key's hash in ${ticket}`), id: required(id, `the run's id in ${ticket}`) };
}

export async function enqueue(store: Store, upload: Upload): Promise<void> {
  await store.put(`${WAITING}${Date.now()}/${hashOf(upload.key)}/${upload.id}`, encoded(upload));
}

/** Frees the slots of the runs whose executions have ended, and starts waiting uploads until no slot is free. */
export async function advance(queue: Queue, endedIds: readonly string[] = []): Promise<void> {
  const ended = new Set(endedIds);
  const noted = new Set<string>();
  // Only a pass that changes nothing ends the loop, as a ticket may arrive between a listing and a slot's release.
  for (;;) {
    const slots = await readSlots(queue.store);
    const kept = slots.runs.filter(({ id }) => !ended.has(id));
    for (const run of slots.runs.filter(({ id }) => ended.has(id) && !noted.has(id))) {
      await queue.store.put(`${ENDED}${Date.now()}/${run.id}`, encoded(run));
      noted.add(run.id);
    }
    const { runs, tickets } = await fillSlots(queue, kept);
    if (kept.length !== slots.runs.length || runs.length !== kept.length) {
      const next = encoded({ revision: slots.revision + 1, runs });
      if (!(await queue.store.put(SLOTS, next, { condition: slots.condition }))) continue;
    } else if (tickets.size === 0) return;

    for (const run of new Set(tickets.values())) if ((await queue.start(run)) === "ended") ended.add(run.id);
    await queue.store.remove([...tickets.keys()]);
  }
}

/** Returns the runs that still hold a slot although their executions have ended. Starts any that never began. */
export async function endedRuns(queue: Queue): Promise<Run[]> {
  const ended: Run[] = [];
  for (const run of (await readSlots(queue.store)).runs) if ((await queue.start(run)) === "ended") ended.push(run);
  return ended;
}

/** Calls `review` for the oldest runs that ended before a time, and forgets each for which it returns. */
export async function reviewEnded(
  store: Store,
  before: number,
  review: (run: Run, endedAt: number) => Promise<void>,
): Promise<void> {
  const due: { readonly key: string; readonly endedAt: number }[] = [];
  for await (const { key } of store.list(ENDED)) {
    const endedAt = Number.parseInt(key.slice(ENDED.length), 10);
    if (endedAt >= before || due.push({ key, endedAt }) >= MAX_REVIEWS) break;
  }
  const reviewOne = async ({ key, endedAt }: (typeof due)[number]) => {
    const note = await store.get(key);
    if (note) await review(stored(runSchema, note), endedAt);
    await store.remove([key]);
  };
  await pMap(due, reviewOne, { concurrency: REQUESTS_AT_ONCE, stopOnError: false });
}

/** Reads the queue once. Returns a function that lists the ids of an input's waiting and running runs. */
export async function queuedRuns(store: Store): Promise<(key: string) => readonly string[]> {
  const ids = new Map<string, readonly string[]>();
  const add = ({ keyHash, id }: { keyHash: string; id: string }) => ids.set(keyHash, [...(ids.get(keyHash) ?? []), id]);
  // List the tickets first. A run gets its slot before its ticket is removed, so this order cannot miss it.
  for await (const { key } of store.list(WAITING)) add(fieldsOf(key));
  for (const { key, id } of (await readSlots(store)).runs) add({ keyHash: hashOf(key), id });
  return (key) => ids.get(hashOf(key)) ?? [];
}

async function readSlots(store: Store) {
  const found = await store.get(SLOTS);
  const slots = found ? stored(slotsSchema, found) : { revision: 0, runs: [] };
  return { ...slots, condition: unchanged(found) };
}

/**
 * Assigns free slots to the oldest tickets. It also returns the tickets of runs that had a slot already: either the
 * event came twice, or the caller that assigned the slot has not started the execution, and may have died.
 */
async function fillSlots({ store, filesInFlight }: Queue, kept: readonly Run[]) {
  const runs = [...kept];
  const tickets = new Map<string, Run>();
  for await (const { key } of store.list(WAITING)) {
    const { id } = fieldsOf(key);
    let run = runs.find((held) => held.id === id);
    if (run === undefined) {
      if (runs.length >= filesInFlight) break;
      const ticket = await store.get(key);
      if (ticket === undefined) continue;
      run = { ...stored(uploadSchema, ticket), startedAt: new Date().toISOString() };
      runs.push(run);
    }
    tickets.set(key, run);
  }
  return { runs, tickets };
}

/** Counting stops here, after 100 pages of a listing. */
const MAX_COUNTED = 100_000;

export interface Backlog {
  readonly tickets: number;
  /** How long the oldest ticket has waited, or 0 if there is none. */
  readonly oldestSeconds: number;
}

export async function backlogOf(store: Store, now: number): Promise<Backlog> {
  let [tickets, oldest] = [0, now];
  for await (const { key } of store.list(WAITING)) {
    oldest = Math.min(oldest, Number.parseInt(key.slice(WAITING.length), 10));
    if (++tickets >= MAX_COUNTED) break;
  }
  return { tickets, oldestSeconds: Math.round((now - oldest) / 1000) };
}
