import { neededStart } from "../../../core/engine/index.ts";
import { MiB } from "../../../core/job/limits.ts";
import { type Source, watched } from "../../../core/job/source.ts";
import { codecOf, toUtf8 } from "../../../core/unpacking.ts";
import type { State } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { handOver } from "../next-state.ts";
import { type RunSetup, setupKey, skippedKey, unpackedKey } from "../work/records.ts";
import { type Blob, WorkArea } from "../work/work-area.ts";
import { withArchivedTable } from "./archived-table.ts";
import { openSource, using } from "./source-text.ts";
import { maxTextBytes, maxWindowBytes, withinLimits } from "./unpack-limits.ts";

/** Wraps a source to track the fraction of it that has been read. */
function metered(whole: Source): { readonly source: Source; readonly share: () => number } {
  let bytesRead = 0;
  const source = watched(whole, (bytes) => {
    bytesRead += bytes;
  });
  return { source, share: () => bytesRead / whole.size };
}

/** False under `--limit`, where only the text's start is unpacked, however large the file is. */
export const unpacksWholeText = ({ settings }: Pick<RunSetup, "settings">): boolean => settings.limit === undefined;

/** Streams a compressed, archived or non-UTF-8 source into one work object, in which shards can then start anywhere. */
export async function unpack(context: Context, state: State): Promise<State> {
  const { deployment } = context;
  const work = new WorkArea(context, state.run);
  const setup = await work.read(setupKey);
  const { byteFormat, sourceBytes, archive, settings } = setup;
  const { limit } = settings;
  // With a limit, the text is unpacked twice: first to see how much of it is needed.
  const maxBytes = maxTextBytes(deployment, setup) / (limit === undefined ? 1 : 2);
  const windowBytes = maxWindowBytes(deployment);
  async function upload(source: Source, shareRead: () => number): Promise<Blob> {
    function open(pieceBytes: number): AsyncIterable<Buffer> {
      const bytes = codecOf(byteFormat).stream(source, pieceBytes, windowBytes);
      // With a limit, the unread share of the file says nothing about the time still needed.
      return withinLimits(toUtf8(bytes, source, byteFormat), maxBytes, limit === undefined ? shareRead : () => 1);
    }
    const name = archive?.member ?? state.run.key;
    const text = limit === undefined ? open(MiB) : (await neededStart({ name, open }, settings, limit)).open();
    return work.upload("text", "tsv", text, maxBytes);
  }
  await work.once(unpackedKey, () =>
    using(openSource(context, state.run, sourceBytes), (object) => {
      const file = metered(object);
      if (archive === undefined) return upload(file.source, file.share);
      return withArchivedTable(file.source, archive.kind, settings, windowBytes, async (table) => {
        const member = metered(table.source);
        const blob = await upload(member.source, table.isInOrder ? file.share : member.share);
        await work.write(skippedKey, await table.checkRest());
        return blob;
      });
    }),
  );
  return handOver(state, "plan");
}
