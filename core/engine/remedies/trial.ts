// Converts excerpts in memory, as far as is needed to see what a remedy does.
import { decoded, PLAIN } from "../../input/bytes/unpack.ts";
import { ConversionError } from "../../job/errors.ts";
import type { Settings } from "../../job/settings.ts";
import { bufferSource } from "../../job/source.ts";
import { makePlan, type Sizing } from "../plan/plan.ts";
import type { Settled } from "../settle/settled.ts";
import { survey } from "../survey.ts";
import type { Excerpt } from "./excerpt.ts";

const ONE_SHARD: Sizing = { shardBytes: () => Number.MAX_SAFE_INTEGER, maxShards: 1 };

function convert(excerpts: readonly Excerpt[], settings: Settings): Promise<Settled> {
  const inputs = excerpts.map(({ name, path, text }) => ({
    name,
    path,
    bytes: text.length,
    byteFormat: PLAIN,
    text: bufferSource(text),
  }));
  return survey(inputs, async (known) => {
    const plan = await makePlan(inputs, settings, ONE_SHARD, known);
    const tables = plan.tables.map((table, at) => (excerpts[at]?.isWhole ? table : { ...table, isLimited: true }));
    return { ...plan, tables };
  });
}

/**
 * Returns the settled table, or why there is none.
 * @param encoding what the excerpts must still be decoded from, if they are not UTF-8
 */
export async function tryOn(
  excerpts: readonly Excerpt[],
  { shardSize: _, ...settings }: Settings,
  encoding: string | undefined,
): Promise<Settled | ConversionError> {
  const inUtf8 = async (excerpt: Excerpt): Promise<Excerpt> =>
    encoding === undefined ? excerpt : { ...excerpt, text: Buffer.from(await decoded(excerpt.text, encoding)) };
  // The footer lies beyond an excerpt that is not whole.
  const ending = excerpts.every(({ isWhole }) => isWhole) ? {} : { skipFooter: 0 };
  try {
    return await convert(await Promise.all(excerpts.map(inUtf8)), { ...settings, ...ending });
  } catch (error) {
    if (error instanceof ConversionError && error.kind !== "fault") return error;
    throw error;
  }
}
