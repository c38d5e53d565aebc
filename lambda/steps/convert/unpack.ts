import { LIMITED_PIECE_BYTES, measureStream, startOfStream } from "../../../core/engine/plan/limited-stream.ts";
import { toUtf8 } from "../../../core/input/bytes/unpack.ts";
import { codecOf } from "../../../core/input/codecs/index.ts";
import { MiB } from "../../../core/job/limits.ts";
import { type Source, watched } from "../../../core/job/source.ts";
import type { State } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { handOver } from "../next-state.ts";
import { setupKey, skippedKey, unpackedKey } from "../work/records.ts";
import { type Blob, WorkArea } from "../work/work-area.ts";
import { withArchivedTable } from "./archived-table.ts";
import { openSource, using } from "./source-text.ts";
import { maxTextBytes, maxWindowBytes, withinLimits } from "./unpack-limits.ts";

/** A source, and how much of it has been read, from 0 to 1. */
function metered(whole: Source): { readonly source: Source; readonly share: () => number } {
  let bytesRead = 0;
  const source = watched(whole, (bytes) => {
    bytesRead += bytes;
  });
  return { source, share: () => bytesRead / whole.size };
}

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
  function textOf(source: Source, pieceBytes: number, shareRead: () => number): AsyncIterable<Buffer> {
    const bytes = codecOf(byteFormat).stream(source, pieceBytes, windowBytes);
    return withinLimits(toUtf8(bytes, source, byteFormat), maxBytes, shareRead);
  }
  async function limitedText(source: Source, rows: number): Promise<AsyncIterable<Buffer>> {
    // Nothing tells how much is still to come, so only the time already taken counts.
    const open = () => textOf(source, LIMITED_PIECE_BYTES, () => 1);
    const { bytes } = await measureStream({ name: archive?.member ?? state.run.key, open, settings, rows });
    return startOfStream(open(), bytes);
  }
  async function upload(source: Source, shareRead: () => number): Promise<Blob> {
    const text = limit === undefined ? textOf(source, MiB, shareRead) : await limitedText(source, limit);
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
