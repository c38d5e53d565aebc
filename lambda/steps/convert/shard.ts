import { runShardToFile } from "../../../core/engine/index.ts";
import { codeOf } from "../../../core/job/errors.ts";
import type { Task } from "../../deployment/payload.ts";
import { scratchFullError } from "../capacity.ts";
import type { Context } from "../context.ts";
import { rangeIndexKey, roundKey, type ShardResult, shardKey } from "../work/records.ts";
import { piecesOfFile, withFolder } from "../work/scratch-folder.ts";
import { WorkArea } from "../work/work-area.ts";
import { indexTask } from "./index-round.ts";
import { openText, using } from "./source-text.ts";

/**
 * Reads one range into an HDF5 file on ephemeral storage, and uploads it. A bad row goes in the report and is not
 * thrown: only settle can tell whether this shard started in the right place.
 */
export async function shard(context: Context, { run, round, task }: Task): Promise<void> {
  const work = new WorkArea(context, run);
  const record = await work.read(roundKey(round));
  if (record.does === "index") {
    await work.once(rangeIndexKey(round, task), () => indexTask(context, run, record, task));
    return;
  }
  await work.once(shardKey(round, task), async () => {
    const plan = record.does === "read" ? record.plan : undefined;
    const table = plan?.tables[0];
    const range = table?.ranges[task];
    if (!plan || !table || !range) throw new Error(`round ${round} has no range ${task}`);

    return withFolder(context, async (folder): Promise<ShardResult> => {
      const text = await openText(context, run, table);
      const { report, file } = await using(text, () => runShardToFile(plan, table, range, text, folder)).catch(
        (error: unknown) => {
          throw codeOf(error) === "ENOSPC" ? scratchFullError(context.deployment) : error;
        },
      );
      if (file === undefined) return { ...report, round };
      const blob = await work.upload(`shards/${task}`, "h5", piecesOfFile(file.path));
      return { ...report, round, file: { blob, spans: file.spans } };
    });
  });
}
