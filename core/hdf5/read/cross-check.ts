// Compares what this folder's parsers read with what the HDF5 library does. tsv2h5 both writes and parses the format, so
// a mistake that the two share would otherwise go unseen. It knows groups, datasets and attributes, and no encodings.
//
// Our own reader goes first at each step, since HDF5 never returns from some damaged heaps.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ConversionError } from "../../job/errors.ts";
import { MiB } from "../../job/limits.ts";
import { printable } from "../../job/text.ts";
import { adjacentCells, type TextCells } from "./cells.ts";
import { type Datatype, productOf, TYPE_CLASS } from "./datatype.ts";
import type { Hdf5File, StoredDataset, StoredObject } from "./file.ts";
import type { LibraryFile } from "./library.ts";

/** Limits on time. h5wasm opens an object anew for each call, in up to a millisecond. */
const MAX_OBJECTS = 128;
const MAX_OF_ONE_OBJECT = 32;
/** A window is a run of rows. The datasets share this many, but each gets its first rows and its last. */
const WINDOWS = { inAll: 32, leastEach: 2, mostEach: 8, rows: 64, bytes: MiB } as const;
/** Limit on a row, a chunk, an attribute, or the heaps of one window. h5wasm holds each whole, and never shrinks. */
const MAX_HELD_BYTES = 16 * MiB;

const REASON = {
  size: "for their size",
  type: "for their type",
  foreign: "since tsv2h5 does not read them",
} as const;

export interface Coverage {
  /** False if there were so many objects or attributes that only some were compared. */
  readonly isWhole: boolean;
  /** The paths of what could not be compared, by the reason, such as `for their type`. */
  readonly leftOut: ReadonlyMap<string, ReadonlySet<string>>;
}

/** At most `count` evenly spaced integers below `length`, among them the first and the last. */
function spread(length: number, count: number): number[] {
  const taken = Math.min(length, count);
  return Array.from({ length: taken }, (_, at) => Math.round((at * (length - 1)) / Math.max(1, taken - 1)));
}

/** What a datatype says about its elements. The flags for a sign and a byte order mean other things in other classes. */
function meaningOf({ typeClass, size, isSigned, isLittleEndian, isVariableLength, fields }: Datatype): unknown[] {
  const isInteger = typeClass === TYPE_CLASS.integer;
  const isNumber = isInteger || typeClass === TYPE_CLASS.float;
  const members = fields?.map((field) => [field.name, field.offset, meaningOf(field)]);
  return [typeClass, size, isVariableLength, isInteger && isSigned, isNumber && isLittleEndian, members];
}

const PLAIN_CLASSES: readonly number[] = [TYPE_CLASS.integer, TYPE_CLASS.float, TYPE_CLASS.bitfield, TYPE_CLASS.enum];

/** Whether h5wasm gives the elements as the bytes that the file holds. */
function isGivenAsStored({ typeClass, isLittleEndian, isVariableLength, fields }: Datatype): boolean {
  if (fields) return fields.every(isGivenAsStored);
  return typeClass === TYPE_CLASS.string ? !isVariableLength : PLAIN_CLASSES.includes(typeClass) && isLittleEndian;
}

const cellAt = ({ bytes, starts, ends }: TextCells, row: number): Buffer => bytes.subarray(starts[row], ends[row]);

class CrossCheck implements Coverage {
  isWhole = true;
  readonly leftOut = new Map<string, Set<string>>();
  private readonly file: Hdf5File;
  private readonly library: LibraryFile;

  constructor(file: Hdf5File, library: LibraryFile) {
    this.file = file;
    this.library = library;
  }

  run(): Coverage {
    const objects = this.walk();
    const share = Math.floor(WINDOWS.inAll / objects.filter(({ dataset }) => dataset).length);
    const windows = Math.min(WINDOWS.mostEach, Math.max(WINDOWS.leastEach, share));
    for (const object of objects) {
      this.compareAttributes(object);
      if (object.dataset) this.compareDataset(object.path, object.dataset, windows);
    }
    return this;
  }

  /** Compares the names in the groups, breadth first, and returns the objects to look into. */
  private walk(): StoredObject[] {
    const objects = [this.file.objectAt("/")];
    for (const { path, dataset } of objects) {
      if (dataset) continue;
      const names = this.file.membersOf(path).sort();
      this.agree(names, this.library.membersOf(path).sort(), `the members of ${path}`);
      for (const name of this.sample(names, Math.min(MAX_OF_ONE_OBJECT, MAX_OBJECTS - objects.length))) {
        const member = posix.join(path, name);
        try {
          objects.push(this.file.objectAt(member));
        } catch (error) {
          // The table's own objects have all been opened before, so this one is another program's.
          if (!(error instanceof ConversionError)) throw error;
          this.leaveOut(member, REASON.foreign);
        }
      }
    }
    return objects;
  }

  private compareAttributes({ path, attributeNames, attribute }: StoredObject): void {
    const names = attributeNames.toSorted();
    this.agree(names, this.library.attributeNames(path).sort(), `the names of the attributes of ${path}`);
    for (const name of this.sample(names, MAX_OF_ONE_OBJECT)) {
      const ours = attribute(name);
      // Our reader makes no use of an attribute of another type, so it cannot misread one.
      if (ours === undefined) continue;
      let length = 0;
      for (const item of ours) length += String(item).length;
      if (length > MAX_HELD_BYTES) this.leaveOut(`the attribute ${name} of ${path}`, REASON.size);
      else this.agree(ours, this.library.attribute(path, name), `the attribute ${name} of ${path}`);
    }
  }

  private compareDataset(path: string, dataset: StoredDataset, windows: number): void {
    const { datatype, shape } = dataset;
    const theirs = this.library.dataset(path);
    this.agree(shape, theirs.shape, `the shape of ${path}`);
    const [rows, ...others] = shape;
    const rowBytes = productOf(others) * datatype.size;
    if (!datatype.isVariableLength && !isGivenAsStored(datatype)) {
      this.leaveOut(path, REASON.type);
      return;
    }
    this.agree(meaningOf(datatype), meaningOf(theirs.datatype), `the type of ${path}`);
    // Without extents, our reader gets the rows from h5wasm too.
    if (!rows || rowBytes === 0 || !dataset.elements.extents) return;
    if (Math.max(rowBytes, theirs.chunkBytes) > MAX_HELD_BYTES) {
      this.leaveOut(`rows of ${path}`, REASON.size);
      return;
    }
    const each = Math.max(1, Math.min(WINDOWS.rows, Math.floor(WINDOWS.bytes / rowBytes)));
    for (const window of spread(Math.ceil(rows / each), windows))
      this.compareRows(path, dataset, window * each, Math.min(rows, (window + 1) * each));
  }

  private compareRows(path: string, { datatype, shape, elements }: StoredDataset, start: number, end: number): void {
    const asRows = (bytes: Buffer): TextCells =>
      adjacentCells(bytes, new Uint32Array(end - start).fill(bytes.length / (end - start)));
    const stored = elements.read(start, end);
    const ours = datatype.isVariableLength
      ? this.file.heaps.checkedCells(stored, path, start, MAX_HELD_BYTES)
      : asRows(stored);
    if (ours === undefined) {
      this.leaveOut(`rows of ${path}`, REASON.size);
      return;
    }
    const { read, readText } = this.library.elements(path, shape, datatype);
    const theirs = readText?.(start, end) ?? asRows(read(start, end));
    const cellsInRow = ours.starts.length / (end - start);
    for (let cell = 0; cell < ours.starts.length; cell++) {
      if (!cellAt(ours, cell).equals(cellAt(theirs, cell)))
        throw this.disagreement(`row ${start + Math.floor(cell / cellsInRow) + 1} of ${path}`);
    }
  }

  private sample(names: readonly string[], count: number): string[] {
    if (names.length > count) this.isWhole = false;
    return spread(names.length, count).flatMap((at) => names[at] ?? []);
  }

  private leaveOut(what: string, reason: string): void {
    this.leftOut.set(reason, (this.leftOut.get(reason) ?? new Set<string>()).add(what));
  }

  private agree(ours: unknown, theirs: unknown, what: string): void {
    if (!isDeepStrictEqual(ours, theirs)) throw this.disagreement(what);
  }

  private disagreement(what: string): ConversionError {
    return new ConversionError(
      "input",
      `tsv2h5 and the HDF5 library disagree on ${printable(what)} in ${this.file.label}, so other programs would misread it; convert the source again, and report a bug if that does not help`,
    );
  }
}

/** Throws at the first disagreement. Call it only on a file whose table our own reader has opened. */
export function crossCheck(file: Hdf5File, library: LibraryFile): Promise<Coverage> {
  return file.opening(() => new CrossCheck(file, library).run());
}
