// All of a table's columns as one 1-D compound dataset, as PyTables keeps a table. A field holds what the column's own
// dataset would, so it is written and read by that dataset's encoding. Its attributes are named FIELD.ATTRIBUTE.
import { type StoredField, TYPE_CLASS } from "../hdf5/read/datatype.ts";
import type { Elements } from "../hdf5/read/elements.ts";
import { rowBatches } from "../hdf5/read/row-batches.ts";
import { KiB } from "../job/limits.ts";
import { required } from "../job/required.ts";
import type { DatasetWriter, Encoding, Feed, NodeReader, StoredObject, UnchunkedDataset } from "./encoding.ts";
import { ChunkMemory } from "./support/copying.ts";
import { datasetAt } from "./support/nodes.ts";
import { datasetOf, SLAB_BYTES, storedSizeOf } from "./support/reading.ts";

/** Above this many bytes, a call to memcpy beats a loop. */
const SHORT_FIELD = 64;

/** Equally wide elements at regular intervals in a buffer: the offset of the first, and the step to the next. */
interface Series {
  readonly bytes: Uint8Array;
  readonly first: number;
  readonly step: number;
}

function copySeries(from: Series, to: Series, width: number, count: number): void {
  const source = new DataView(from.bytes.buffer, from.bytes.byteOffset);
  const target = new DataView(to.bytes.buffer, to.bytes.byteOffset);
  for (let left = count, at = from.first, into = to.first; left > 0; left--, at += from.step, into += to.step) {
    if (width > SHORT_FIELD) {
      to.bytes.set(from.bytes.subarray(at, at + width), into);
      continue;
    }
    let byte = 0;
    for (; byte + 4 <= width; byte += 4) target.setInt32(into + byte, source.getInt32(at + byte, true), true);
    for (; byte < width; byte++) target.setUint8(into + byte, source.getUint8(at + byte));
  }
}

function recordWriter(writerOf: (feed: Feed) => DatasetWriter): DatasetWriter {
  return {
    chunkBytes: 256 * KiB,
    needsOnlyRowNumber: false,
    copier({ feed, chunkRows, elementBytes: step }, { bytes }, storage) {
      const fields = required(feed.fields, "a record's fields");
      const column = new ChunkMemory(chunkRows * Math.max(...fields.map(({ elementBytes }) => elementBytes)));
      const copiers = fields.map((field) => ({
        width: field.elementBytes,
        copy: writerOf(field.feed).copier({ ...field, chunkRows, isContiguous: false }, column, storage),
      }));
      return (group, from, count, at) => {
        let first = at;
        for (const { width, copy } of copiers) {
          copy(group, from, count, 0);
          copySeries({ bytes: column.bytes, first: 0, step: width }, { bytes, first, step }, width, count);
          first += width;
        }
      };
    },
  };
}

function attributesOf({ path, attributes }: UnchunkedDataset) {
  const own = Object.entries(attributes).filter(([name]) => !name.startsWith("encoding-"));
  return own.map(([name, value]) => [`${path}.${name}`, value] as const);
}

/** Returns a function that reads one field. Fields are read one after another, so the last records read are kept. */
function fieldReader(elements: Elements, step: number) {
  let kept = { from: 0, to: 0, bytes: new Uint8Array() };
  return ({ offset, size }: StoredField, start: number, end: number): Buffer<ArrayBuffer> => {
    const bytes = Buffer.allocUnsafeSlow((end - start) * size);
    for (const [from, to] of rowBatches(start, end, 4 * SLAB_BYTES, step)) {
      if (from < kept.from || to > kept.to) kept = { from, to, bytes: elements.read(from, to) };
      const source = { bytes: kept.bytes, first: (from - kept.from) * step + offset, step };
      copySeries(source, { bytes, first: (from - start) * size, step: size }, size, to - from);
    }
    return bytes;
  };
}

function fieldsOf(object: StoredObject): StoredObject[] {
  const { file, path, attributeNames, attribute } = object;
  const { datatype, shape, elements } = datasetOf(object);
  const read = fieldReader(elements, datatype.size);
  return required(datatype.fields, "a record's fields").map((field) => {
    const [fieldPath, prefix] = [`${path}/${field.name}`, `${field.name}.`];
    if (field.isVariableLength) throw file.damaged(`${fieldPath} has a type that tsv2h5 does not write`);
    const typeClass = field.typeClass === TYPE_CLASS.bitfield ? TYPE_CLASS.enum : field.typeClass;
    return {
      file,
      path: fieldPath,
      attributeNames: attributeNames.flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : [])),
      attribute: (name) => attribute(prefix + name),
      dataset: {
        datatype: { ...field, typeClass },
        shape,
        elements: { isFiltered: false, read: (start, end) => read(field, start, end), storedBytes: () => undefined },
      },
    };
  });
}

/** @param writerOf finds the writers of the fields */
export function records(writerOf: (feed: Feed) => DatasetWriter): Encoding {
  return {
    // anndata decodes the text of a `rec-array` as ASCII. That of an `array` it gives as bytes.
    encodingType: "array",
    formerType: "rec-array",
    encodingVersion: "0.2.0",
    formatVersion: 3,
    skeletonBytes: 64,
    nodes(placement) {
      const fields = required(placement.fields, "a record's fields");
      const { feed, attributes, ...dataset } = datasetAt(placement, "uint8", "records", "records");
      return [
        {
          ...dataset,
          attributes: { ...attributes, ...Object.fromEntries(fields.flatMap(attributesOf)) },
          elementBytes: fields.reduce((sum, { elementBytes }) => sum + elementBytes, 0),
          fields: fields.map(({ path, type, elementBytes }) => ({ name: path, type, elementBytes })),
          feed: { ...feed, fields },
        },
      ];
    },
    writers: { records: recordWriter(writerOf) },
    recognizes: ({ dataset }) => dataset?.datatype.fields !== undefined && dataset.shape.length === 1,
    open({ file, path }) {
      throw file.damaged(`${path} holds records, where a single column is expected`);
    },
    openFields(object, openField) {
      const { datatype, elements } = datasetOf(object);
      let whole: { readonly size: ReturnType<NodeReader["storedSize"]> } | undefined;
      return fieldsOf(object).map((field) => {
        const share = datasetOf(field).datatype.size / datatype.size;
        // Under gzip, a field's share of the chunks is only a guess.
        function storedSize(): ReturnType<NodeReader["storedSize"]> {
          whole ??= { size: storedSizeOf(elements) };
          return whole.size && { bytes: Math.round(whole.size.bytes * share), estimated: elements.isFiltered };
        }
        return [{ ...openField(field), encoding: "records", storedSize }, field];
      });
    },
  };
}
