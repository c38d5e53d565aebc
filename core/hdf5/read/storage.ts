// Finds out from a dataset's header how its elements are stored.
//
// Another program may have rewritten the dataset in a form that only h5wasm reads. h5wasm leaks file descriptors after
// an error, so a damaged dataset must not be mistaken for such a form. Each form is therefore recognized by several
// fields.
import { CHUNKED, CONTIGUOUS, LAYOUT, MESSAGE_TYPE } from "../object-header.ts";
import { addressAt, type FileBytes, partOf, u64At } from "./bytes.ts";
import { productOf } from "./datatype.ts";
import { type Elements, GREATEST_RATIO, StoredElements } from "./elements.ts";
import { chunkIndex, startsWithTiles } from "./extents.ts";
import { canUndo, filtersIn, libraryCanUndo } from "./filters.ts";
import { bodyOf, type Header } from "./header.ts";

/** The other classes of layout. A compact one has a u16 size, and then the elements themselves. */
const COMPACT = 0;
const VIRTUAL = 3;
/** In a layout message, after the index's address: a u32 for each dimension of a chunk, and then an element's size. */
const CHUNK_SHAPE = LAYOUT.index + 8;

//   fill, versions 1 and 2   u8 version | 2 × u8 times | u8 whether it is defined | u32 size | value
//   fill, version 3          u8 3 | u8 flags | if flagged: u32 size | value
const HAS_FILL_VALUE = 0x20;

function fillsWithZeros(fill: Buffer): boolean {
  const isOld = fill.readUInt8(0) < 3;
  if (isOld ? fill.readUInt8(3) === 0 : !(fill.readUInt8(1) & HAS_FILL_VALUE)) return true;
  const value = isOld ? 8 : 6;
  return partOf(fill, value, fill.readUInt32LE(value - 4)).every((byte) => byte === 0);
}

/** Undefined where only h5wasm can read the elements. */
export function storedElements(
  file: FileBytes,
  path: string,
  { messages, hasChecksum }: Header,
  [rows = 1, ...others]: readonly number[],
  elementBytes: number,
): Elements | undefined {
  const broken = (): Error => file.damaged(`the layout of ${path} does not fit its shape and type`);
  const layout = bodyOf(messages, MESSAGE_TYPE.layout);
  if (layout === undefined) throw broken();
  if (layout[LAYOUT.class] === VIRTUAL || bodyOf(messages, MESSAGE_TYPE.externalFiles))
    throw file.rewritten(`the elements of ${path} in another file`);
  const [pipeline, fill] = [bodyOf(messages, MESSAGE_TYPE.filters), bodyOf(messages, MESSAGE_TYPE.fill)];
  const filters = pipeline ? filtersIn(pipeline) : [];
  const unknown = filters.find((filter) => !canUndo(filter) && !libraryCanUndo(filter));
  if (unknown) throw file.rewritten(`filter ${unknown.id} on ${path}`);
  // HDF5 writes later versions only in headers that have checksums.
  if (layout[LAYOUT.version] !== 3 && !hasChecksum) throw broken();
  if (layout[LAYOUT.version] !== 3 || !filters.every(canUndo) || (fill && !fillsWithZeros(fill))) return undefined;

  const rowBytes = productOf(others) * elementBytes;
  if (Math.max(1, rows) * rowBytes > GREATEST_RATIO * file.size)
    throw file.damaged(`${path} has more elements than the file could hold`);
  if (layout[LAYOUT.class] === COMPACT) {
    const size = layout.readUInt16LE(LAYOUT.address);
    if (size !== rows * rowBytes || size > layout.length) throw broken();
    return undefined;
  }
  if (layout[LAYOUT.class] === CONTIGUOUS) {
    const [address, storedBytes] = [addressAt(layout, LAYOUT.address), u64At(layout, LAYOUT.size)];
    const whole = address === undefined ? [] : [{ firstRow: 0, address, storedBytes, skippedFilters: 0 }];
    return new StoredElements(file, path, rowBytes, rows, [], () => whole);
  }
  const chunkAlong = (dimension: number): number => layout.readUInt32LE(CHUNK_SHAPE + 4 * dimension);
  const [root, rank] = [addressAt(layout, LAYOUT.index), 1 + others.length];
  if (layout[LAYOUT.class] !== CHUNKED || layout[LAYOUT.dimensions] !== rank + 1) throw broken();
  if (chunkAlong(0) === 0 || chunkAlong(rank) !== elementBytes) throw broken();
  if (root !== undefined && others.some((size, at) => chunkAlong(at + 1) !== size)) {
    if (startsWithTiles(file, root, rank)) return undefined;
    throw broken();
  }
  const extents = root === undefined ? () => [] : chunkIndex(file, path, root, rank, chunkAlong(0));
  return new StoredElements(file, path, rowBytes, chunkAlong(0), filters, extents);
}
