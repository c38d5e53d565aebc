// The door to reading an output back: HDF5's structures, and the encodings of columns.

export type { NodeReader, StoredObject, StoredSize } from "./encodings/encoding.ts";
export { ENCODINGS, openNode, openNodes } from "./encodings/index.ts";
export { type Cells, type NumberCells, stringsOf, type TextCells } from "./hdf5/read/cells.ts";
export { type Coverage, crossCheck } from "./hdf5/read/cross-check.ts";
export { Hdf5File } from "./hdf5/read/file.ts";
export { LibraryFile } from "./hdf5/read/library.ts";
export { rowBatches } from "./hdf5/read/row-batches.ts";
export { type ColumnValues, type ListValue, numbersOf, valuesOf } from "./hdf5/read/values.ts";
export { checkSeal, isSealed } from "./hdf5/seal.ts";
