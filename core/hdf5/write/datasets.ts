// Writes a dataset's object header. object-header.ts shows its form, and that of the layout message.
import { definitionOf } from "../../job/column-types.ts";
import { BOUNDS_ATTRIBUTE, hasBounds } from "../bounds.ts";
import { CHUNKED, CONTIGUOUS, LAYOUT, MESSAGE_TYPE } from "../object-header.ts";
import { type Attributes, type Dataset, isShuffled, type Names, rowBytes } from "../structure.ts";
import { attributeMessage, dataspace } from "./attributes.ts";
import { ByteWriter } from "./byte-writer.ts";
import { datatypeOf, elementType } from "./datatypes.ts";
import type { TextHeap } from "./text-heap.ts";

type Message = readonly [type: number, body: Buffer];

const MESSAGE_HEADER_BYTES = 8;
const IS_CONSTANT = 1;
const ALLOCATED = { late: 2, byChunk: 3 } as const;
const FILLED = { always: 0, ifValueIsSet: 2 } as const;
const FILTER = { deflate: 1, shuffle: 2 } as const;
const IS_OPTIONAL = 1;

const paddedSize = (body: Buffer): number => Math.ceil(body.length / 8) * 8;

/** Version 2, with the default value:  u8 2 | u8 when room is allocated | u8 when it is filled | u8 1 | u32 0 */
function fill(isContiguous: boolean, hasReferences: boolean): Message {
  const when = [isContiguous ? ALLOCATED.late : ALLOCATED.byChunk, hasReferences ? FILLED.always : FILLED.ifValueIsSet];
  return [MESSAGE_TYPE.fill, Buffer.of(2, ...when, 1, 0, 0, 0, 0)];
}

/** Version 2:  u8 2 | u8 filters | for each: u16 id | u16 flags | u16 values | u32 value */
function filters(dataset: Dataset): Message {
  const message = new ByteWriter().u8(2, isShuffled(dataset) ? 2 : 1);
  if (isShuffled(dataset)) message.u16(FILTER.shuffle).u16(IS_OPTIONAL).u16(1).u32(dataset.elementBytes);
  return [MESSAGE_TYPE.filters, message.u16(FILTER.deflate).u16(IS_OPTIONAL).u16(1).u32(dataset.deflate).written];
}

function contiguousLayout(address: number | undefined, bytes: number): Buffer {
  return new ByteWriter().u8(3, CONTIGUOUS).u64(address).u64(bytes).written;
}

/** HDF5 gives a chunk one more dimension than its dataset. The last one is the size of an element in bytes. */
function chunkedLayout(chunkSizes: readonly number[]): Buffer {
  const message = new ByteWriter().u8(3, CHUNKED, chunkSizes.length).u64();
  for (const size of chunkSizes) message.u32(size);
  return message.written;
}

export interface WrittenDataset {
  readonly header: number;
  /** The address of the layout message's body. */
  readonly layout: number;
}

function writeHeader(
  file: ByteWriter,
  heap: TextHeap,
  description: readonly Message[],
  attributes: Attributes,
): WrittenDataset {
  const messages = [
    ...description,
    ...Object.entries(attributes).map(
      ([name, value]): Message => [MESSAGE_TYPE.attribute, attributeMessage(name, value, heap)],
    ),
  ];
  const header = file.pad().length;
  const size = messages.reduce((sum, [, body]) => sum + MESSAGE_HEADER_BYTES + paddedSize(body), 0);
  file.u8(1, 0).u16(messages.length).u32(1).u32(size).pad();
  let layout = header;
  for (const [type, body] of messages) {
    const isConstant = type === MESSAGE_TYPE.datatype || type === MESSAGE_TYPE.fill || type === MESSAGE_TYPE.filters;
    file
      .u16(type)
      .u16(paddedSize(body))
      .u32(isConstant ? IS_CONSTANT : 0);
    if (type === MESSAGE_TYPE.layout) layout = file.length;
    file.bytes(body).pad();
  }
  return { header, layout };
}

/** The offsets of the fields of a dataset's header that can be filled in only once its chunks are written. */
export interface OpenFields {
  /** For the address of the cells, or of their chunk index. */
  readonly cells: number;
  /** For the reference to the text of its bounds, if it has them. */
  readonly bounds?: number;
}

/** Writes a dataset with its shape and no cells. */
export function writeDataset(
  file: ByteWriter,
  heap: TextHeap,
  dataset: Dataset,
): { header: number; fields: OpenFields } {
  const { rows, columns, chunkRows, elementBytes, isContiguous } = dataset;
  const across = columns === undefined ? [] : [columns];
  const description: Message[] = [
    [MESSAGE_TYPE.dataspace, dataspace([rows, ...across], !isContiguous)],
    [MESSAGE_TYPE.datatype, datatypeOf(dataset)],
    fill(isContiguous, dataset.type === "text" && !dataset.isFixedWidth),
    ...(dataset.deflate > 0 ? [filters(dataset)] : []),
    [
      MESSAGE_TYPE.layout,
      isContiguous
        ? contiguousLayout(undefined, rows * rowBytes(dataset))
        : chunkedLayout([chunkRows, ...across, elementBytes]),
    ],
  ];
  const isBounded = hasBounds(dataset);
  const attributes = { ...dataset.attributes, ...(isBounded && { [BOUNDS_ATTRIBUTE]: "" }) };
  const { header, layout } = writeHeader(file, heap, description, attributes);
  const cells = layout + (isContiguous ? LAYOUT.address : LAYOUT.index);
  // The last attribute's reference ends the header.
  return { header, fields: { cells, ...(isBounded && { bounds: file.length - definitionOf("text").bytes }) } };
}

/** Writes a small dataset of text, whole, and returns its header's address. */
export function writeNames(file: ByteWriter, heap: TextHeap, { names, columns, attributes }: Names): number {
  const references = new ByteWriter();
  for (const name of names) heap.store(name, references);
  const address = names.length > 0 ? file.pad().length : undefined;
  file.bytes(references.written);
  const description: Message[] = [
    [MESSAGE_TYPE.dataspace, dataspace(columns === undefined ? [names.length] : [names.length / columns, columns])],
    [MESSAGE_TYPE.datatype, elementType("text")],
    fill(true, true),
    [MESSAGE_TYPE.layout, contiguousLayout(address, names.length * definitionOf("text").bytes)],
  ];
  return writeHeader(file, heap, description, attributes).header;
}
