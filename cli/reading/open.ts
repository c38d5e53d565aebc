import type { StoredTable } from "../../library/reader/index.ts";
import { withTable } from "../../library/reader/index.ts";
import { interruptibly } from "../interrupt.ts";

/** Opens an output for as long as `use` takes. Ctrl-C during its download from S3 removes the temporary copy. */
export function withOutput(location: string, use: (stored: StoredTable) => Promise<void>): Promise<void> {
  return withTable(location, use, { runDownload: interruptibly });
}
