// Detects that a file was changed while it was being read.
import { type BigIntStats, fstatSync, statSync } from "node:fs";

/** Identifies a file, whichever path leads to it. Some file systems' inode numbers are too large for a double. */
export function identityOf({ dev, ino }: BigIntStats): string {
  return `${dev}:${ino}`;
}

/**
 * Returns a function that says whether the file has been written to since this call.
 * @param descriptor the file, if it is held open. It may then be moved or deleted without harm.
 */
export function watchFile(path: string, descriptor: number | undefined): () => boolean {
  const atPath = (): BigIntStats | undefined => statSync(path, { bigint: true, throwIfNoEntry: false });
  const before = descriptor === undefined ? statSync(path, { bigint: true }) : fstatSync(descriptor, { bigint: true });
  const isSameFile = (now: BigIntStats | undefined): now is BigIntStats =>
    now !== undefined && identityOf(now) === identityOf(before);

  return () => {
    const now = descriptor === undefined ? atPath() : fstatSync(descriptor, { bigint: true });
    if (!isSameFile(now) || now.size !== before.size || now.mtimeNs !== before.mtimeNs) return true;
    if (now.ctimeNs === before.ctimeNs) return false;
    // A writer can put the time of modification back, but not ctime. A chmod, chown, link or move changes ctime too.
    const hasOtherCause =
      (["mode", "uid", "gid", "nlink"] as const).some((field) => now[field] !== before[field]) || !isSameFile(atPath());
    return !hasOtherCause;
  };
}
