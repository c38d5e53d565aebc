// Reads a file through h5wasm: for rows that another program has stored in a way that tsv2h5 never does, and for
// cross-check.ts.
// It calls the low-level functions, since h5wasm's classes drop a string's leading U+FEFF and refuse float16.
import { ConversionError, failureOf } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import { formatBytes } from "../../job/text.ts";
import { type H5wasm, loadH5wasm } from "../h5wasm.ts";
import { type AttributeValue, fixedSizeValue } from "./attribute.ts";
import type { FileBytes } from "./bytes.ts";
import { adjacentCells, stringsOf, type TextCells } from "./cells.ts";
import { type Datatype, productOf } from "./datatype.ts";
import type { Elements } from "./elements.ts";
import { REFERENCE } from "./heaps.ts";
import { rowBatches } from "./row-batches.ts";

type Library = Awaited<H5wasm["ready"]>;
type Metadata = ReturnType<Library["get_dataset_metadata"]>;

const POINTER_BYTES = 4;
/** Limit on one read through h5wasm, since its memory never shrinks. */
const MAX_ASKED_BYTES = 8 * MiB;

function datatypeOf({ type, size, signed, littleEndian, vlen, compound_type }: Metadata): Datatype {
  const fields = compound_type?.members.map((field) => ({
    ...datatypeOf(field),
    name: field.name,
    offset: field.offset,
  }));
  return {
    typeClass: type,
    // h5wasm gives the size in its memory, which for variable-length text is a pointer's.
    size: vlen ? REFERENCE.bytes : size,
    isSigned: signed,
    isLittleEndian: littleEndian,
    isVariableLength: vlen,
    ...(fields && { fields }),
  };
}

export interface LibraryDataset {
  readonly datatype: Datatype;
  readonly shape: readonly number[];
  /** What HDF5 may hold in memory to read one element. */
  readonly chunkBytes: number;
}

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

  membersOf(path: string): string[] {
    return this.guarded(`the group ${path}`, () => this.library.get_names(this.id, path, false));
  }

  attributeNames(path: string): string[] {
    return this.guarded(`the attributes of ${path}`, () => this.library.get_attribute_names(this.id, path));
  }

  attribute(path: string, name: string): AttributeValue {
    const { library, id } = this;
    return this.guarded(`the attribute ${name} of ${path}`, () => {
      const metadata = library.get_attribute_metadata(id, path, name);
      const { total_size: count, size, vlen } = metadata;
      if (count === 0) return [];
      return this.withMemory(count * size, (address) => {
        library.get_attribute_data(id, path, name, BigInt(address));
        if (!vlen)
          return fixedSizeValue(datatypeOf(metadata), Buffer.from(library.HEAPU8.buffer, address, count * size));
        const strings = stringsOf(this.textAt(address, count));
        library.reclaim_vlen_memory(id, path, name, BigInt(address));
        return strings;
      });
    });
  }

  dataset(path: string): LibraryDataset {
    const metadata = this.guarded(`the dataset ${path}`, () => this.library.get_dataset_metadata(this.id, path));
    const datatype = datatypeOf(metadata);
    return { datatype, shape: metadata.shape ?? [0], chunkBytes: productOf(metadata.chunks ?? []) * datatype.size };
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
      ...(isVariableLength && { readText: (start, end) => this.text(path, start, [end - start, ...others]) }),
      storedBytes: () => undefined,
    };
  }

  close(): void {
    this.library.close_file(this.id);
  }

  private text(path: string, start: number, slab: readonly number[]): TextCells {
    const count = productOf(slab);
    if (count === 0) return adjacentCells(Buffer.alloc(0), []);
    return this.withRows(path, start, slab, count * POINTER_BYTES, (address) => {
      const cells = this.textAt(address, count);
      this.library.reclaim_vlen_memory_count(this.id, path, "", BigInt(address), slab.map(BigInt));
      return cells;
    });
  }

  /** Copies the text that `count` pointers lead to. */
  private textAt(address: number, count: number): TextCells {
    const memory = Buffer.from(this.library.HEAPU8.buffer);
    const pieces = Array.from({ length: count }, (_, row) => {
      const first = memory.readUInt32LE(address + row * POINTER_BYTES);
      return memory.subarray(first, first === 0 ? 0 : memory.indexOf(0, first));
    });
    const lengths = pieces.map(({ length }) => length);
    return adjacentCells(Buffer.concat(pieces), lengths);
  }

  /** Reads rows from `start` on into `length` bytes of h5wasm's memory, which stay valid until `use` returns. */
  private withRows<Result>(
    path: string,
    start: number,
    slab: readonly number[],
    length: number,
    use: (address: number) => Result,
  ): Result {
    return this.withMemory(length, (address) => {
      const [offset, strides] = [slab.map((_, at) => BigInt(at === 0 ? start : 0)), slab.map(() => 1n)];
      this.guarded(`${path}, from row ${start + 1},`, () =>
        this.library.get_dataset_data(this.id, path, slab.map(BigInt), offset, strides, BigInt(address)),
      );
      return use(address);
    });
  }

  private withMemory<Result>(length: number, use: (address: number) => Result): Result {
    const { library, file } = this;
    const address = length < library.MAXIMUM_MEMORY ? library._malloc(length) : 0;
    if (address === 0)
      throw new ConversionError("limit", `${file.label}: ${formatBytes(length)} is too much for one read`);
    try {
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
      if (error instanceof ConversionError) throw error;
      const { message } = failureOf(error);
      const cause = [...message.matchAll(/\(\): (.+)/g)].at(-1)?.[1] ?? message.slice(0, 200);
      throw this.file.damaged(`${what} cannot be read by the HDF5 library (${cause})`);
    }
  }
}
