import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../core/job/errors.ts";

const FOLDER_NAME = /^tsv2h5-scratch-(\d+)-(\d+)-/;
// A killed process may have had our process id. The start time tells its folders from ours.
const PROCESS_START = String(Math.round(performance.timeOrigin));

/**
 * Calls `use` with an empty folder in `parent`, and removes it afterwards. Lambda keeps `/tmp` between invocations,
 * even after one that it killed, so the folders of dead processes are removed first.
 */
export async function withScratch<T>(parent: string, use: (folder: string) => Promise<T>): Promise<T> {
  for (const name of await readdir(parent)) {
    if (isAbandoned(name)) await rm(join(parent, name), { recursive: true, force: true });
  }
  const folder = join(parent, `tsv2h5-scratch-${process.pid}-${PROCESS_START}-${crypto.randomUUID()}`);
  await mkdir(folder);
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function isAbandoned(name: string): boolean {
  const [, pid, start] = FOLDER_NAME.exec(name) ?? [];
  if (pid === undefined) return false;
  if (Number(pid) === process.pid) return start !== PROCESS_START;
  try {
    // Signal 0 sends nothing. It only asks whether the process exists.
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
