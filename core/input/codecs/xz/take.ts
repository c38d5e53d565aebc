import type { Cursor } from "../../bytes/cursor.ts";
import { damaged, ENDS_TOO_SOON } from "../refusals.ts";

/** Reads exactly `length` bytes of an xz file. They last until the next read. */
export async function take(input: Cursor, length: number): Promise<Buffer> {
  const bytes = await input.peek(length);
  if (bytes.length < length) throw damaged("xz", ENDS_TOO_SOON);
  input.skip(length);
  return bytes.subarray(0, length);
}
