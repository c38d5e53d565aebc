// Reads a dataset's rows straight from the file.
import { failureOf } from "../../job/errors.ts";
import type { FileBytes } from "./bytes.ts";
import type { TextCells } from "./cells.ts";
import type { Extent, Extents } from "./extents.ts";
import { type Filter, unfilter } from "./filters.ts";

export interface Elements {
  readonly isFiltered: boolean;
  /** Whole rows, as the bytes that the file holds, in an ArrayBuffer of their own. Rows never written are zeros. */
  read(start: number, end: number): Buffer<ArrayBuffer>;
  /** Replaces `read` for variable-length text whose heap references cannot be read directly. */
  readText?(start: number, end: number): TextCells;
  /** Present if the elements are read straight from the file, and not through h5wasm. */
  readonly extents?: Extents;
  /** The bytes that the elements take in the file, if that is known. */
  storedBytes(): number | undefined;
}

/** The highest compression ratio that deflate can reach. */
export const GREATEST_RATIO = 1032;

export class StoredElements implements Elements {
  private readonly file: FileBytes;
  private readonly path: string;
  private readonly rowBytes: number;
  private readonly chunkRows: number;
  private readonly filters: readonly Filter[];
  readonly extents: Extents;
  /** The chunk in which the last read stopped, since the next is likely to start there. */
  private unfinished: { readonly address: number; readonly bytes: Buffer } | undefined;

  constructor(file: FileBytes, path: string, rowBytes: number, chunkRows: number, filters: Filter[], extents: Extents) {
    this.file = file;
    this.path = path;
    this.rowBytes = rowBytes;
    this.chunkRows = chunkRows;
    this.filters = filters;
    this.extents = extents;
  }

  get isFiltered(): boolean {
    return this.filters.length > 0;
  }

  read(start: number, end: number): Buffer<ArrayBuffer> {
    const { file, rowBytes, chunkRows } = this;
    file.checkOpen();
    const bytes = Buffer.allocUnsafeSlow((end - start) * rowBytes);
    let done = 0;
    for (const extent of this.extents(start, end)) {
      const { firstRow, address, storedBytes } = extent;
      const [from, to] = [Math.max(start, firstRow), Math.min(end, firstRow + chunkRows)];
      if (to <= from) continue;
      const [at, skip, length] = [(from - start) * rowBytes, (from - firstRow) * rowBytes, (to - from) * rowBytes];
      if (at > done) bytes.fill(0, done, at);
      if (this.isFiltered) {
        const chunk = this.unfinished?.address === address ? this.unfinished.bytes : this.unfiltered(extent);
        chunk.copy(bytes, at, skip, skip + length);
        this.unfinished = to < firstRow + chunkRows ? { address, bytes: chunk } : undefined;
      } else {
        this.checkSize(extent, storedBytes);
        file.readInto(bytes, at, length, address + skip);
      }
      done = at + length;
    }
    return done < bytes.length ? bytes.fill(0, done) : bytes;
  }

  storedBytes(): number {
    let total = 0;
    for (const { storedBytes } of this.extents(0, Infinity)) total += storedBytes;
    return total;
  }

  private unfiltered(extent: Extent): Buffer {
    const stored = this.file.bytesAt(extent.address, extent.storedBytes);
    const maxBytes = Math.min(this.chunkRows * this.rowBytes, GREATEST_RATIO * stored.length);
    let chunk: Buffer;
    try {
      chunk = unfilter(stored, this.filters, extent.skippedFilters, maxBytes);
    } catch (error) {
      throw this.unreadable(extent, failureOf(error).message);
    }
    this.checkSize(extent, chunk.length);
    return chunk;
  }

  private checkSize(extent: Extent, bytes: number): void {
    if (bytes !== this.chunkRows * this.rowBytes) throw this.unreadable(extent, "a chunk has the wrong size");
  }

  private unreadable({ firstRow }: Extent, cause: string): Error {
    return this.file.damaged(`${this.path}, from row ${firstRow + 1}, cannot be read (${cause})`);
  }
}
