// The first and last parts of the output. Only finish can write them, since they depend on every task's result.

import { pMapIterable } from "p-map";
import { datasetsOf, graft } from "../../../core/engine/index.ts";
import { required } from "../../../core/job/required.ts";
import { MAX_PARTS, type Multipart, type Part, type Store } from "../../../core/store/index.ts";
import { using } from "../convert/source-text.ts";
import type { Placed, PlaceRound } from "../work/records.ts";
import type { WorkArea } from "../work/work-area.ts";
import { openHeaps } from "./assembly.ts";
import { arrange } from "./part-layout.ts";
import { PartSender } from "./part-sender.ts";
import { PartStream, streamBufferBytes } from "./part-stream.ts";

const KEPT_AT_ONCE = 8;

/**
 * Sends the skeleton, the chunk index and the chunks that place tasks held back. Returns every part of the output, in
 * order.
 */
export async function sendOuterParts(
  output: Store,
  multipart: Multipart,
  work: WorkArea,
  assembly: PlaceRound,
  placed: readonly Placed[],
): Promise<Part[]> {
  const { parts: layout, skeleton, openFields } = assembly;
  const where = arrange(
    layout,
    placed.map(({ kept, parts }) => ({ keptBytes: kept ? kept.size : 0, parts })),
  );
  const { head, index } = graft(
    { bytes: await work.get(skeleton), openFields },
    datasetsOf(assembly.layout),
    placed.map((chunks, task) => ({
      ...chunks,
      address: required(where.addresses[task], `the address of task ${task}'s chunks`),
    })),
    where.indexAddress,
  );
  const keptBy = (tasks: readonly number[]) =>
    pMapIterable(
      tasks.map((task) => required(placed[task]?.kept, `the work object with task ${task}'s kept chunks`)),
      (blob) => work.get(blob),
      { concurrency: KEPT_AT_ONCE },
    );

  const heap = Buffer.allocUnsafe(layout.headEnd - head.length);
  await using(openHeaps(work, assembly), (heaps) => heaps.read(heap, head.length));
  const first: Uint8Array[] = [head, heap];
  for await (const kept of keptBy(where.head)) first.push(kept);
  first.push(Buffer.alloc(where.padding));

  const sender = new PartSender(output, multipart, streamBufferBytes(layout));
  return sender.during(async () => {
    // If place sent no parts, the whole file is one stream, and part 1 may be smaller than the minimum.
    const isSplit = where.sent.length > 0;
    const stream = new PartStream(sender, layout, { first: isSplit ? layout.tailNumber : 1, end: MAX_PARTS + 1 });
    const front = Buffer.concat(first);
    const before = isSplit ? [{ number: 1, size: front.length }, ...where.sent] : [];
    await (isSplit ? sender.sendNow(1, front) : stream.write(front));
    for await (const kept of keptBy(where.tail)) await stream.write(kept);
    await stream.write(index);
    stream.end();
    return [...before, ...stream.parts];
  });
}
