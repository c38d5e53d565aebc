import { type Source, slice } from "../../../core/job/source.ts";
import type { ArchiveKind } from "../../../core/unpacking.ts";
import {
  archiveKindOf,
  checkNotCut,
  detectByteFormat,
  detectCompression,
  isPlainUtf8,
  SIGNATURE_BYTES,
  startsAsBgzf,
  unpack,
} from "../../../core/unpacking.ts";
import type { Run, State } from "../../deployment/payload.ts";
import { checkInputSize, checkPlan, maxShardsFor, sizing } from "../capacity.ts";
import type { Context } from "../context.ts";
import { beginRound, handOver } from "../next-state.ts";
import { checkReplaceable, outputKey } from "../publish/output-metadata.ts";
import { reportStart } from "../publish/report-file.ts";
import { type ReadRound, type RunSetup, roundKey, setupKey } from "../work/records.ts";
import { WorkArea } from "../work/work-area.ts";
import { withArchivedTable } from "./archived-table.ts";
import { planIndexRound } from "./index-round.ts";
import { settingsFor } from "./settings-files.ts";
import { canOpenText, inputOf, openSource, openText, planText, using } from "./source-text.ts";
import { unpacksWholeText } from "./unpack.ts";
import { checkUnpackedSize, maxTextBytes, maxWindowBytes } from "./unpack-limits.ts";

/**
 * Fixes a run's settings and cuts its text into ranges. If the source is compressed, archived or not UTF-8, plan is
 * called again once it has been indexed or unpacked.
 */
export async function plan(context: Context, state: State): Promise<State> {
  const { run, round } = state;
  const source = await reportStart(context, run);
  if (source === undefined) return handOver(state, "done");
  const work = new WorkArea(context, run);
  const setup = await work.once(setupKey, () => makeSetup(context, run, source.size));
  if (setup.mayBeIndexed && round === 0)
    return beginRound(run, round, await work.write(roundKey(round), planIndexRound(setup)));
  if (!(await canOpenText(work, setup))) {
    if (unpacksWholeText(setup))
      checkUnpackedSize(setup.archive?.memberBytes ?? setup.sourceBytes, maxTextBytes(context.deployment, setup));
    return handOver(state, "unpack");
  }
  return beginRound(run, round, await work.once(roundKey(round), () => firstRound(context, run, setup, round)));
}

async function makeSetup(context: Context, run: Run, sourceBytes: number): Promise<RunSetup> {
  const { deployment, input, output } = context;
  checkInputSize(deployment, sourceBytes);
  const settings = await settingsFor(deployment, input, run.key);
  const key = outputKey(deployment, run.key, settings);
  // Finish checks this again. Checking now avoids converting a file whose output could not be written.
  checkReplaceable(key, await output.head(key), run, settings);

  return using(openSource(context, run, sourceBytes), async (source) => {
    const kind = await archiveKindOf(source, run.key);
    if (kind) return setUpArchive(context, run, source, kind, { settings, sourceBytes, outputKey: key });
    const byteFormat = await detectByteFormat(source, settings);
    if (!unpacksWholeText({ settings }))
      return { settings, sourceBytes, byteFormat, mayBeIndexed: false, outputKey: key };
    const mayBeIndexed =
      byteFormat.compression === "gzip" && byteFormat.encoding === "utf-8" && (await startsAsBgzf(source));
    const setup = { settings, sourceBytes, byteFormat, mayBeIndexed, outputKey: key };
    if (isPlainUtf8(byteFormat)) return setup;
    if (mayBeIndexed) await checkNotCut(source, sourceBytes);
    // Plan from the head alone, so that a file which is not a table, or does not suit the settings, is refused before
    // it is unpacked whole.
    await planText(context, run, setup, () => unpack(source, setup.byteFormat), sizing());
    return setup;
  });
}

async function setUpArchive(
  context: Context,
  run: Run,
  file: Source,
  kind: ArchiveKind,
  known: Pick<RunSetup, "settings" | "sourceBytes" | "outputKey">,
): Promise<RunSetup> {
  const { settings } = known;
  const compression = kind === "zip" ? "gzip" : detectCompression(await slice(file, 0, SIGNATURE_BYTES));
  return withArchivedTable(file, kind, settings, maxWindowBytes(context.deployment), async (table) => {
    const { name, source } = table;
    // Only unpack may read a whole compressed tar.
    if (!table.isInOrder) await table.checkRest();
    const byteFormat = await detectByteFormat(source, settings);
    const archive = { kind, compression, member: name, memberBytes: source.size };
    const setup = { ...known, byteFormat, archive, mayBeIndexed: false };
    if (unpacksWholeText(setup)) await planText(context, run, setup, () => unpack(source, byteFormat), sizing());
    return setup;
  });
}

async function firstRound(context: Context, run: Run, setup: RunSetup, round: number): Promise<ReadRound> {
  const rangesOf = ({ tables }: ReadRound["plan"]) => tables.flatMap((table) => table.ranges);
  const plan = await using(await openText(context, run, inputOf(setup)), async (text) => {
    const usual = await planText(context, run, setup, text, sizing());
    const maxShards = maxShardsFor(context.deployment, usual);
    return rangesOf(usual).length <= maxShards ? usual : planText(context, run, setup, text, sizing(maxShards));
  });
  checkPlan(context.deployment, plan);
  return { does: "read", plan, rounds: rangesOf(plan).map(() => round) };
}
