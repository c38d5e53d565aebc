/**
 * Writes to stdout no faster than it is read, and says whether all of it was written. `handleWriteErrors` decides
 * whether it is an error if not.
 */
export async function print(pieces: Iterable<string | Uint8Array>): Promise<boolean> {
  for (const piece of pieces) {
    if (await new Promise((resolve) => process.stdout.write(piece, resolve))) return false;
  }
  return true;
}
