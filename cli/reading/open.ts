import { parseS3Url } from "../../core/job/names.ts";
import { type JoinSettings, openStoredTable, type StoredTable } from "../../library/reader/index.ts";
import { interruptibly } from "../interrupt.ts";
import { say } from "../messages.ts";

/** Opens outputs as one table for as long as `use` takes. Ctrl-C during their download from S3 removes the copies. */
export async function withOutputs(
  locations: readonly string[],
  settings: JoinSettings,
  use: (stored: StoredTable) => Promise<void>,
): Promise<void> {
  const open = (signal?: AbortSignal): Promise<StoredTable> => openStoredTable(locations, { ...settings, signal });
  const stored = await (locations.some(parseS3Url) ? interruptibly(open) : open());
  for (const warning of stored.table.warnings) say(`warning: ${warning}`);
  await use(stored).finally(() => stored.table.close());
}
