import { KiB } from "../../job/limits.ts";
import { escaped, readRejectedRows } from "../../kernel/rejected-rows.ts";
import type { Layout, ShardId } from "../layout/layout.ts";
import type { OpenShard } from "../place/place.ts";

const PIECE_BYTES = 256 * KiB;

/** The rejects file: a TSV with backslash escapes, of each skipped row's line, the reason, and the row as written. */
export async function* rejectsFile(
  { rejects }: Layout,
  open: (shard: ShardId) => Pick<OpenShard, "close"> & { rejects: OpenShard["cells"] },
): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [Buffer.from(`${rejects[0]?.source === undefined ? "" : "source\t"}line\treason\trow\n`)];
  let held = 0;
  for (const shard of rejects) {
    const prefix = shard.source === undefined ? "" : `${escaped(Buffer.from(shard.source))}\t`;
    const opened = open(shard);
    try {
      for await (const { line, text } of readRejectedRows(opened.rejects)) {
        pieces.push(Buffer.from(`${prefix}${shard.linesBefore + line}\t`), text);
        held += text.length;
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
