// Finds a mark again and again in one text, in a single pass as long as the positions only advance.

/** Calling `Buffer.indexOf` costs about as much as looking at this many bytes. */
const NEAR_BYTES = 16;

export class Search {
  private readonly text: string | Buffer;
  private readonly wanted: string | undefined;
  private readonly wantedBytes: Buffer;
  /** No match starts from `searched` up to `found`. */
  private searched = 0;
  private found = -1;

  /**
   * @param text bytes, or a string with a character for each, which is quicker to search
   * @param wanted in Latin-1. Undefined finds nothing.
   */
  constructor(text: string | Buffer, wanted: string | undefined) {
    this.text = text;
    this.wanted = wanted;
    this.wantedBytes = Buffer.from(wanted ?? "", "latin1");
  }

  /** Returns the text's length if there is no more. */
  from(position: number): number {
    if (this.found < position || position < this.searched) {
      const { text, wanted } = this;
      const found = !wanted
        ? -1
        : typeof text === "string"
          ? text.indexOf(wanted, position)
          : this.inBytes(text, position);
      this.searched = position;
      this.found = found < 0 ? text.length : found;
    }
    return this.found;
  }

  private inBytes(text: Buffer, position: number): number {
    const { wantedBytes } = this;
    const near = wantedBytes.length === 1 ? Math.min(text.length, position + NEAR_BYTES) : position;
    for (let at = position; at < near; at++) if (text[at] === wantedBytes[0]) return at;
    return text.indexOf(wantedBytes, near);
  }
}
