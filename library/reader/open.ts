import { interruptibly } from "../../cli/interrupt.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { withCopy } from "../inputs/locations.ts";
import { openStoredTable, type StoredTable } from "./table.ts";

/**
 * Opens an output, by path or `s3://` URL, for as long as `use` takes.
 * @param share is called first, with a path by which other threads can open the output until it returns
 */
export async function withTable(
  location: string,
  use: (stored: StoredTable) => Promise<void>,
  share?: (stored: StoredTable, path: string) => Promise<void>,
): Promise<void> {
  const url = parseS3Url(location);
  async function open(path: string): Promise<StoredTable> {
    const stored = await openStoredTable(path, location);
    await share?.(stored, path).catch((error) => {
      stored.table.close();
      throw error;
    });
    return stored;
  }
  const stored = await (url ? interruptibly((signal) => withCopy(url, signal, open)) : open(location));
  try {
    await use(stored);
  } finally {
    stored.table.close();
  }
}
