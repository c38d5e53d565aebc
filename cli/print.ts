/**
 * Writes to stdout no faster than it is read, and returns false if a write failed. `handleWriteErrors` decides
 * whether that is an error.
 */
export async function print(pieces: Iterable<string | Uint8Array>): Promise<boolean> {
  for (const piece of pieces) {
    if (await new Promise((resolve) => process.stdout.write(piece, resolve))) return false;
  }
  return true;
}
