// LZMA2, the data of an xz block: chunks that are stored or compressed with LZMA, and then a zero.
//
//   stored:      control | text size - 1 (2 bytes) | text
//   compressed:  control | text size - 1 (2 bytes) | data size - 1 (2 bytes) | properties, if new | data
import type { Cursor } from "../../bytes/cursor.ts";
import { damaged, WRONG_DATA } from "../refusals.ts";
import type { LzmaDecoder } from "./lzma.ts";
import { take } from "./take.ts";
import type { Window } from "./window.ts";

/** A compressed chunk's control byte is one of the last four, plus the top five bits of its text size. */
const CONTROL = {
  end: 0,
  storedInNewWindow: 1,
  stored: 2,
  compressed: 0x80,
  newState: 0xa0,
  newProperties: 0xc0,
  newWindow: 0xe0,
};
const TEXT_SIZE_MASK = 0x1f;

/** Lends the text of each chunk. */
export async function* unpackChunks(input: Cursor, decoder: LzmaDecoder, window: Window): AsyncGenerator<Buffer> {
  const readByte = async () => (await take(input, 1)).readUInt8();
  const readSize = async () => (await take(input, 2)).readUInt16BE() + 1;
  let hasProperties = false;
  for (let isFirst = true; ; isFirst = false) {
    const control = await readByte();
    if (control === CONTROL.end) return;
    if (control === CONTROL.storedInNewWindow || control >= CONTROL.newWindow) {
      window.reset();
      hasProperties = false;
    } else if (isFirst) throw damaged("xz", WRONG_DATA);

    if (control <= CONTROL.stored) {
      const text = await take(input, await readSize());
      window.startChunk(text.length);
      window.append(text);
    } else {
      hasProperties ||= control >= CONTROL.newProperties;
      if (control < CONTROL.compressed || !hasProperties) throw damaged("xz", WRONG_DATA);
      const textBytes = ((control & TEXT_SIZE_MASK) << 16) + (await readSize());
      const dataBytes = await readSize();
      if (control >= CONTROL.newProperties) decoder.setProperties(await readByte());
      if (control >= CONTROL.newState) decoder.resetState();
      window.startChunk(textBytes);
      decoder.decode(await take(input, dataBytes), textBytes, window);
    }
    yield window.chunkText();
  }
}
