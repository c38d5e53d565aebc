// Variable-length text, which lies in the collections of the global heap.
//
//   reference    u32 length | u64 collection's address | u32 object's index
//   collection   "GCOL" | u8 1 | 3 × u8 0 | u64 size | objects …
//   object       u16 index | u16 reference count | u32 0 | u64 length | bytes, padded to 8
//
// The kernel sets an object's index to its offset in the collection ÷ 16, and marks such objects with a reference count
// of 256. Their addresses follow from their references, so many can be read at once. Any other object is found by
// scanning its collection.
import { MAX_ROW_BYTES, MiB } from "../../job/limits.ts";
import { missing } from "../../job/required.ts";
import { type FileBytes, paddedTo8, u64At, WORD } from "./bytes.ts";
import type { TextCells } from "./cells.ts";

export const REFERENCE = { length: 0, collection: 4, index: 12, bytes: 16 } as const;
const COLLECTION = { signature: "GCOL", size: 8, bytes: 16 } as const;
const OBJECT = { index: 0, length: 8, bytes: 16 } as const;
/**
 * Objects start at multiples of this. An index counts in 16 bytes, so an object may start this far after index × 16.
 */
const ALIGNMENT = 8;
const NUMBERED_BY_PLACE = 256 << 16;
/** Cells at most this far apart are fetched in one read. It is enough to cross from one collection into the next. */
const LONGEST_GAP = 64;
const REMEMBERED_BYTES = 2 * MiB;
const MAX_UNCHECKED_BYTES = 64 * MiB;

/** The room that a cell takes in a heap. */
export const heapBytes = (length: number): number => OBJECT.bytes + paddedTo8(length);

/** Views references or object headers as 32-bit words. They are always read to addresses that are multiples of 4. */
const wordsOf = (bytes: Buffer): Uint32Array => new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
const wordAt = (words: Uint32Array, byte: number): number => words[byte >> 2] ?? missing("a word of a structure");
const doubleWordAt = (words: Uint32Array, byte: number): number => wordAt(words, byte) + wordAt(words, byte + 4) * WORD;

interface Collection {
  readonly address: number;
  readonly bytes: Buffer;
  readonly words: Uint32Array;
  /** Where each object starts, by its index. */
  readonly objects: readonly number[];
}

/** Where the text of a collection's object starts. Undefined unless there is such an object, of this length. */
function textStart(collection: Collection | undefined, index: number, length: number): number | undefined {
  const object = collection?.objects[index];
  if (collection === undefined || object === undefined) return undefined;
  return wordAt(collection.words, object + OBJECT.length) === length ? object + OBJECT.bytes : undefined;
}

/** A range of the file to read, and its offset in the buffer that receives the cells. */
interface Stretch {
  readonly address: number;
  readonly at: number;
  length: number;
}

/** Merges nearby ranges of the file, added in ascending order, into as few reads as possible. */
class Stretches {
  private last: Stretch = { address: 0, at: 0, length: 0 };
  readonly all: Stretch[] = [this.last];

  get bytes(): number {
    return this.last.at + this.last.length;
  }

  /** Returns the range's offset in the receiving buffer. It is a multiple of 8 if every length is. */
  add(address: number, length: number): number {
    let offset = address - this.last.address;
    if (offset < 0 || offset > this.last.length + LONGEST_GAP || (offset & 7) !== 0) {
      this.last = { address, at: this.bytes, length: 0 };
      this.all.push(this.last);
      offset = 0;
    }
    this.last.length = Math.max(this.last.length, offset + length);
    return this.last.at + offset;
  }
}

export class Heaps {
  private readonly file: FileBytes;
  private readonly collections = new Map<number, Collection>();
  private rememberedBytes = 0;

  constructor(file: FileBytes) {
    this.file = file;
  }

  /** The text of the reference at `at`. `what` names it in a message. */
  text(references: Buffer, at: number, what: string): string {
    const address = u64At(references, at + REFERENCE.collection);
    const length = references.readUInt32LE(at + REFERENCE.length);
    if (address === 0 && length === 0) return "";
    const collection = this.collectionAt(address);
    const start = textStart(collection, references.readUInt32LE(at + REFERENCE.index), length);
    if (collection === undefined || start === undefined) throw this.broken(address, what);
    return collection.bytes.toString("utf8", start, start + length);
  }

  /** The cells of a dataset's references, from row `firstRow` on. A reference of zeros was never written, and is empty. */
  cells(references: Buffer, path: string, firstRow: number): TextCells {
    const words = wordsOf(references);
    return this.cellsByPlace(words) ?? this.cellsByWalking(words, path, firstRow);
  }

  /**
   * As `cells`, but first checks each collection whole, as HDF5 will load it. Undefined if the collections take more than
   * `maxBytes` together.
   */
  checkedCells(references: Buffer, path: string, firstRow: number, maxBytes: number): TextCells | undefined {
    const addresses = new Set<number>();
    for (let at: number = REFERENCE.collection; at < references.length; at += REFERENCE.bytes)
      addresses.add(u64At(references, at));
    addresses.delete(0);
    let bytes = 0;
    for (const address of addresses) {
      const size = u64At(this.file.signedAt(COLLECTION.signature, address, COLLECTION.bytes), COLLECTION.size);
      if (address + size > this.file.size) throw this.broken(address, `text of ${path}`);
      bytes += size;
    }
    return bytes > maxBytes ? undefined : this.cellsByWalking(wordsOf(references), path, firstRow);
  }

  /** Fast path. Returns undefined unless every object's index gives its offset, as in what the kernel writes. */
  private cellsByPlace(references: Uint32Array): TextCells | undefined {
    const rows = references.byteLength / REFERENCE.bytes;
    const [starts, ends, stretches] = [new Uint32Array(rows), new Uint32Array(rows), new Stretches()];
    for (let row = 0, at = 0; row < rows; row++, at += REFERENCE.bytes) {
      const length = wordAt(references, at + REFERENCE.length);
      const collection = doubleWordAt(references, at + REFERENCE.collection);
      const address = collection + wordAt(references, at + REFERENCE.index) * OBJECT.bytes;
      const room = heapBytes(length) + ALIGNMENT;
      if (collection === 0 || address + room > this.file.size) return undefined;
      starts[row] = stretches.add(address, room);
    }
    // A damaged length could ask for a huge buffer, so large reads take the slow path, which checks lengths first.
    // That path would hold a single long cell twice.
    if (stretches.bytes > (rows === 1 ? MAX_ROW_BYTES : MAX_UNCHECKED_BYTES)) return undefined;
    const bytes = this.read(stretches);
    const words = wordsOf(bytes);
    for (let row = 0, at = 0; row < rows; row++, at += REFERENCE.bytes) {
      const mark = NUMBERED_BY_PLACE + wordAt(references, at + REFERENCE.index);
      const length = wordAt(references, at + REFERENCE.length);
      const earlier = starts[row] ?? missing("a cell's place");
      const object = wordAt(words, earlier + OBJECT.index) === mark ? earlier : earlier + ALIGNMENT;
      if (wordAt(words, object + OBJECT.index) !== mark || doubleWordAt(words, object + OBJECT.length) !== length)
        return undefined;
      starts[row] = object + OBJECT.bytes;
      ends[row] = object + OBJECT.bytes + length;
    }
    return { bytes, starts, ends };
  }

  private cellsByWalking(references: Uint32Array, path: string, firstRow: number): TextCells {
    const rows = references.byteLength / REFERENCE.bytes;
    const [starts, ends, stretches] = [new Uint32Array(rows), new Uint32Array(rows), new Stretches()];
    let collection: Collection | undefined;
    for (let row = 0, at = 0; row < rows; row++, at += REFERENCE.bytes) {
      const length = wordAt(references, at + REFERENCE.length);
      const address = doubleWordAt(references, at + REFERENCE.collection);
      if (address === 0 && length === 0) continue;
      if (collection?.address !== address) collection = this.collectionAt(address);
      const text = textStart(collection, wordAt(references, at + REFERENCE.index), length);
      if (text === undefined) throw this.broken(address, `row ${firstRow + row + 1} of ${path}`);
      const start = stretches.add(address + text, paddedTo8(length));
      starts[row] = start;
      ends[row] = start + length;
    }
    return { bytes: this.read(stretches), starts, ends };
  }

  private read(stretches: Stretches): Buffer {
    const bytes = this.file.allocate(stretches.bytes);
    for (const { address, at, length } of stretches.all) this.file.readInto(bytes, at, length, address);
    return bytes;
  }

  private broken(address: number, what: string): Error {
    return this.file.damaged(`the heap at byte ${address}, which holds ${what}, is broken`);
  }

  private collectionAt(address: number): Collection | undefined {
    const known = this.collections.get(address);
    if (known) return known;
    if (this.rememberedBytes > REMEMBERED_BYTES) {
      this.collections.clear();
      this.rememberedBytes = 0;
    }
    const collection = this.walk(address);
    if (collection) this.collections.set(address, collection);
    this.rememberedBytes += collection?.bytes.length ?? 0;
    return collection;
  }

  /** Undefined for a broken collection, such as one with the stretch of zeros that an interrupted download leaves. */
  private walk(address: number): Collection | undefined {
    const { file } = this;
    if (address + COLLECTION.bytes > file.size) return undefined;
    const head = file.bytesAt(address, COLLECTION.bytes);
    const size = u64At(head, COLLECTION.size);
    if (head.toString("latin1", 0, 4) !== COLLECTION.signature || address + size > file.size) return undefined;
    const bytes = file.bytesAt(address, size);
    const [words, objects]: [Uint32Array, number[]] = [wordsOf(bytes), []];
    for (let at: number = COLLECTION.bytes; at + OBJECT.bytes <= size; ) {
      const index = wordAt(words, at + OBJECT.index) & 0xffff;
      const length = doubleWordAt(words, at + OBJECT.length);
      // Object 0 is the free space, and its length includes its own header.
      const room = index === 0 ? length : heapBytes(length);
      if (room < OBJECT.bytes || at + room > size) return undefined;
      if (index > 0) objects[index] = at;
      at += paddedTo8(room);
    }
    return { address, bytes, words, objects };
  }
}
