// What must hold once a simulated pipeline has come to rest.
import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import type { Upload } from "../../../../lambda/steps/intake/trigger.ts";
import { MAX_RESTARTS } from "../../../../lambda/steps/publish/fail.ts";
import { reportOf } from "../bucket.ts";
import type { Machine } from "./machine.ts";
import { remembered } from "./memo.ts";
import { readCells, type Table } from "./tables.ts";
import { DENIAL } from "./unreadable.ts";
import type { World } from "./world.ts";

export const KEY = "input/a.tsv";
export const OUTPUT = "output/a.h5";
const REJECTS = "output/a.h5.rejects.tsv";

/** A change of the input's key. A deletion has no table. */
interface Change {
  readonly table?: Table;
  readonly etag?: string;
  readonly submitted?: Upload;
  /** What of the upload the functions may not read. */
  readonly denied?: string;
}

export interface History {
  readonly changes: Change[];
  readonly outputs: { readonly runId?: string; readonly bytes: Buffer }[];
  /** Whether no call failed and no function died. */
  readonly isCalm: boolean;
  readonly filesInFlight: number;
}

export async function checkPromises(world: World, machine: Machine, history: History): Promise<void> {
  const { bucket, count } = world;
  const { changes, outputs, isCalm } = history;
  const tableOf = (runId = "") => {
    const run = machine.executions.get(runId)?.run;
    return run && changes.find(({ etag }) => etag === run.etag)?.table;
  };
  const skips = bucket.deployment.settings.badRows === "skip";

  let newestSoFar = 0;
  for (const { runId, bytes } of outputs) {
    const table = tableOf(runId);
    expect(table && (skips || table.badLine === undefined), "a bad upload has no output").toBe(true);
    const check = async () =>
      expect(await readCells(bytes, bucket.scratch).catch(String), "every output is exact").toEqual(table?.cells);
    await remembered(["output", bytes, table?.bytes], check);
    newestSoFar = changes.findIndex((change, index) => index >= newestSoFar && change.table === table);
    expect(newestSoFar, "an output never replaces a newer upload's").not.toBe(-1);
  }
  const output = outputs.at(-1);
  expect(bucket.output.objects.get(OUTPUT)?.bytes, "only a completion changes the output").toBe(output?.bytes);
  const published = tableOf(output?.runId);
  const rejected = String(bucket.output.objects.get(REJECTS)?.bytes ?? "").match(/^\d+/gm) ?? [];
  expect(rejected.map(Number), "the rejects are the output's").toEqual(published?.badLine ? [published.badLine] : []);

  expect(machine.impatient, "a sleeping function fails no run").toEqual([]);
  checkQueue(world, machine, history);
  const report = reportOf(bucket, KEY);
  const newest = changes.at(-1)?.table;
  count(`ended: ${newest === undefined ? "deleted" : report?.error ? `failed, ${report.error.kind}` : report?.status}`);
  expect(report?.status, "no report is left running").not.toBe("running");
  if (newest === undefined) return;

  const { etag, versionId } = bucket.input.objects.get(KEY) ?? {};
  const denied = changes.at(-1)?.denied;
  expect(report?.source.etag, "the report is the newest upload's").toBe(etag);
  // Only a HEAD tells which version is the newest.
  if (denied !== "head and bytes")
    expect(report?.source.versionId, "the report is the newest version's").toBe(versionId);
  expect(
    bucket.announced.some((each) => isDeepStrictEqual(JSON.parse(JSON.stringify(each)), report)),
    "the report was announced",
  ).toBe(true);
  if (report?.status === "succeeded") {
    expect(published, "the output is the newest upload's").toBe(newest);
    expect(report).toMatchObject({ rows: newest.cells.word.length, output: { bytes: output?.bytes.length } });
    return;
  }
  expect(report?.status).toBe("failed");
  expect(output?.runId, "a failed run leaves the previous output").not.toBe(report?.runId);
  if (report?.error?.kind === "fault" && (!isCalm || report.runId?.endsWith(`-r${MAX_RESTARTS}`))) return;
  if (denied && report?.error?.message === DENIAL) return;
  expect(report?.error, "only a bad row fails a calm run").toMatchObject({
    kind: "input",
    line: skips ? undefined : newest.badLine,
  });
}

function checkQueue({ bucket, count, hasMapFailed }: World, machine: Machine, history: History): void {
  const { changes, filesInFlight, isCalm } = history;
  expect(machine.mostAtOnce, "the limit on files in flight holds").toBeLessThanOrEqual(filesInFlight);
  const runs = [...machine.executions.values()].map(({ run }) => run);
  const firstRuns = runs.filter(({ id }) => !/-r\d$/.test(id));
  for (const _ of runs.slice(firstRuns.length)) count("a run is restarted");
  for (const { etag, submitted } of changes) {
    if (changes.filter((change) => change.etag === etag).length > 1) continue;
    const unasked = firstRuns.filter((run) => run.etag === etag && run.id !== submitted?.id);
    expect(unasked.length, "an upload is converted once").toBeLessThanOrEqual(1);
  }

  const left = [...bucket.work.objects.keys()].filter((key) => !/^(queue\/\w+\.json|work\/receipts\/)/.test(key));
  expect(left, "no work is left").toEqual([]);
  // A step that dies, or is cut off, can leave a multipart upload that no record names. A lifecycle rule removes it.
  if (isCalm && !hasMapFailed) expect([...bucket.output.uploads.keys()]).toEqual([]);
}
