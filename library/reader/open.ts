import { parseS3Url } from "../../core/job/names.ts";
import { withCopy } from "../inputs/locations.ts";
import { openStoredTable, type StoredTable } from "./table.ts";

export interface OpenOptions {
  /** Runs the download of an `s3://` output, and gives it a signal that cancels it. By default nothing cancels it. */
  readonly runDownload?: (<T>(download: (signal: AbortSignal) => Promise<T>) => Promise<T>) | undefined;
  /** Called before the table is used. Until it returns, other threads can open the output at `path`. */
  readonly share?: (stored: StoredTable, path: string) => Promise<void>;
}

/** Opens an output, by path or `s3://` URL, for as long as `use` takes. */
export async function withTable(
  location: string,
  use: (stored: StoredTable) => Promise<void>,
  { runDownload = (download) => download(new AbortController().signal), share }: OpenOptions = {},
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
  const stored = await (url ? runDownload((signal) => withCopy(url, signal, open)) : open(location));
  try {
    await use(stored);
  } finally {
    stored.table.close();
  }
}
