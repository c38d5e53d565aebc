// Reads a dataset's rows through h5wasm, where another program has stored them in a way that tsv2h5 never does.
// It calls the low-level functions, since h5wasm's classes drop a string's leading U+FEFF and refuse float16.
import { ConversionError, failureOf } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import { formatBytes } from "../../job/text.ts";
import { type H5wasm, loadH5wasm } from "../h5wasm.ts";
import type { FileBytes } from "./bytes.ts";
import { adjacentCells, type TextCells } from "./cells.ts";
import { type Datatype, productOf } from "./datatype.ts";
import type { Elements } from "./elements.ts";
import { rowBatches } from "./row-batches.ts";

type Library = Awaited<H5wasm["ready"]>;

const POINTER_BYTES = 4;
/** Limit on one read through h5wasm, since its memory never shrinks. */
const MAX_ASKED_BYTES = 8 * MiB;

export class LibraryFile {
  private readonly library: Library;
  private readonly file: FileBytes;
  private readonly id: bigint;

  static async open(file: FileBytes, path: string): Promise<LibraryFile> {
    return new LibraryFile(await (await loadH5wasm()).ready, file, path);
  }

  private constructor(library: Library, file: FileBytes, path: string) {
    this.library = library;
    this.file = file;
    this.id = this.guarded("its structure", () => library.open(path, library.H5F_ACC_RDONLY, false, -1, -1));
  }

  elements(path: string, [, ...others]: readonly number[], { size, isVariableLength }: Datatype): Elements {
    const rowBytes = productOf(others) * size;
    return {
      isFiltered: true,
      read: (start, end) => {
        const bytes = Buffer.allocUnsafeSlow((end - start) * rowBytes);
        for (const [from, to] of rowBatches(start, end, MAX_ASKED_BYTES, rowBytes)) {
          const length = (to - from) * rowBytes;
          this.withRows(path, from, [to - from, ...others], length, (address) =>
            bytes.set(this.library.HEAPU8.subarray(address, address + length), (from - start) * rowBytes),
          );
        }
        return bytes;
      },
      ...(isVariableLength && { readText: (start, end) => this.text(path, start, end - start) }),
      storedBytes: () => undefined,
    };
  }

  close(): void {
    this.library.close_file(this.id);
  }

  private text(path: string, start: number, count: number): TextCells {
    if (count === 0) return adjacentCells(Buffer.alloc(0), []);
    return this.withRows(path, start, [count], count * POINTER_BYTES, (address) => {
      const memory = Buffer.from(this.library.HEAPU8.buffer);
      const pieces = Array.from({ length: count }, (_, row) => {
        const first = memory.readUInt32LE(address + row * POINTER_BYTES);
        return memory.subarray(first, first === 0 ? 0 : memory.indexOf(0, first));
      });
      const lengths = pieces.map(({ length }) => length);
      const cells = adjacentCells(Buffer.concat(pieces), lengths);
      this.library.reclaim_vlen_memory_count(this.id, path, "", BigInt(address), [BigInt(count)]);
      return cells;
    });
  }

  /** Reads rows from `start` on into `length` bytes of h5wasm's memory, which stay valid until `use` returns. */
  private withRows<Result>(
    path: string,
    start: number,
    slab: readonly number[],
    length: number,
    use: (address: number) => Result,
  ): Result {
    const { library, file } = this;
    const address = length < library.MAXIMUM_MEMORY ? library._malloc(length) : 0;
    if (address === 0)
      throw new ConversionError("limit", `${file.label}: ${formatBytes(length)} is too much for one read`);
    try {
      const [offset, strides] = [slab.map((_, at) => BigInt(at === 0 ? start : 0)), slab.map(() => 1n)];
      this.guarded(`${path}, from row ${start + 1},`, () =>
        library.get_dataset_data(this.id, path, slab.map(BigInt), offset, strides, BigInt(address)),
      );
      return use(address);
    } finally {
      library._free(address);
    }
  }

  /** HDF5 reports an error as its whole call stack, in which the last entry is the cause. */
  private guarded<Result>(what: string, call: () => Result): Result {
    this.file.checkOpen();
    try {
      return call();
    } catch (error) {
      const { message } = failureOf(error);
      const cause = [...message.matchAll(/\(\): (.+)/g)].at(-1)?.[1] ?? message.slice(0, 200);
      throw this.file.damaged(`${what} cannot be read (${cause})`);
    }
  }
}
