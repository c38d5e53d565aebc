import { KiB } from "../../job/limits.ts";
import { type Source, slice } from "../../job/source.ts";
import { escaped } from "../../kernel/bad-rows.ts";
import { readFrames } from "../../kernel/frames.ts";
import type { Layout, ShardId } from "../layout/layout.ts";
import type { OpenShard } from "../place/place.ts";

const PIECE_BYTES = 256 * KiB;
const READ_AHEAD = 256 * KiB;

/** For many short reads, in order. */
function readingAhead(source: Source): Source {
  let [start, held]: [number, Buffer] = [0, Buffer.alloc(0)];
  return {
    size: source.size,
    async read(into, position) {
      const end = start + held.length;
      if (position + into.length > end) {
        const more = await slice(source, end, position + into.length + READ_AHEAD);
        [start, held] = [position, Buffer.concat([held.subarray(position - start), more])];
      }
      held.copy(into, 0, position - start, position - start + into.length);
    },
  };
}

/** The rejects file: a TSV with backslash escapes, of each skipped row's line, the reason, and the row as written. */
export async function* rejectsFile(
  { rejects }: Layout,
  open: (shard: ShardId) => Pick<OpenShard, "close"> & { rejects: OpenShard["cells"] },
): AsyncGenerator<Buffer> {
  let pieces = [Buffer.from(`${rejects[0]?.source === undefined ? "" : "source\t"}line\treason\trow\n`)];
  let held = 0;
  for (const shard of rejects) {
    const prefix = shard.source === undefined ? "" : `${escaped(Buffer.from(shard.source))}\t`;
    const opened = open(shard);
    try {
      for await (const { count: line, address: length, bytes } of readFrames(readingAhead(opened.rejects))) {
        // The next frame overwrites this one, so its bytes are copied.
        pieces.push(Buffer.from(`${prefix}${shard.linesBefore + line}\t`), Buffer.from(bytes.subarray(0, length)));
        held += length;
        if (held < PIECE_BYTES) continue;
        yield Buffer.concat(pieces);
        [pieces, held] = [[], 0];
      }
    } finally {
      await opened.close?.();
    }
  }
  yield Buffer.concat(pieces);
}
