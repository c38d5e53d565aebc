// Opens a run's source object, or the UTF-8 text that it holds.

import { type EarlierResult, type Input, makePlan, type Plan, type Sizing } from "../../../core/engine/index.ts";
import { IndexedText } from "../../../core/input/bytes/block-index.ts";
import { s3Url } from "../../../core/job/names.ts";
import type { Source } from "../../../core/job/source.ts";
import type { ObjectSource } from "../../../core/store/index.ts";
import { isPlainUtf8 } from "../../../core/unpacking.ts";
import type { Run } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { blockIndexKey, type RunSetup, skippedKey, unpackedKey } from "../work/records.ts";
import { WorkArea } from "../work/work-area.ts";

export async function using<T>(source: ObjectSource, use: (source: Source) => Promise<T>): Promise<T> {
  try {
    return await use(source);
  } finally {
    await source.close();
  }
}

export function openSource({ input }: Context, { key, etag, versionId }: Run, size: number): ObjectSource {
  return input.open(key, { size, etag, versionId });
}

/** The source as the engine's plan describes it. */
export function inputOf({ sourceBytes, byteFormat, archive }: RunSetup): Omit<Input, "name" | "text"> {
  return { bytes: sourceBytes, byteFormat, ...(archive && { isArchived: true }) };
}

/** Opens the source's text as UTF-8. A source that is not plain UTF-8 must have been indexed or unpacked first. */
export async function openText(
  context: Context,
  run: Run,
  { byteFormat, bytes: sourceBytes, isArchived }: Omit<Input, "name" | "text">,
): Promise<ObjectSource> {
  if (isPlainUtf8(byteFormat) && !isArchived) return openSource(context, run, sourceBytes);
  const work = new WorkArea(context, run);
  const index = await work.find(blockIndexKey);
  if (index === undefined) return work.open(await work.read(unpackedKey));
  const source = openSource(context, run, sourceBytes);
  return Object.assign(new IndexedText(source, index), { close: () => source.close() });
}

export async function canOpenText(work: WorkArea, { byteFormat, archive }: RunSetup): Promise<boolean> {
  if (isPlainUtf8(byteFormat) && !archive) return true;
  return ((await work.find(blockIndexKey)) ?? (await work.find(unpackedKey))) !== undefined;
}

export async function planText(
  context: Context,
  run: Run,
  setup: RunSetup,
  text: Input["text"],
  sizing: Sizing,
  known?: readonly EarlierResult[],
): Promise<Plan> {
  const { archive, settings } = setup;
  const name = s3Url({ bucket: context.input.bucket, key: archive ? `${run.key}/${archive.member}` : run.key });
  const plan = await makePlan([{ name, ...inputOf(setup), text }], settings, sizing, known);
  const skipped = archive && (await new WorkArea(context, run).find(skippedKey));
  if (skipped === undefined) return plan;
  return { ...plan, tables: plan.tables.map((table) => ({ ...table, findings: [...skipped, ...table.findings] })) };
}
