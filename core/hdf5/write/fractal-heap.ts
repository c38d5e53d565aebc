// A fractal heap, where a large group keeps its links or its attributes. HDF5 arranges a heap's blocks in a table whose
// rows double in block size. Here the table is wide enough for all blocks to fit in its first row, so that they have
// one size and one parent.
//
//   direct block     "FHDB" | u8 0 | u64 the header | its offset in the heap | checksum | objects
//   indirect block   "FHIB" | u8 0 | u64 the header | its offset in the heap | u64 for each direct block | checksum
//   object's id      u8 0 | its offset in the heap | u16 length
//   huge one's id    u8 0x10 | its number. It lies outside the blocks, and a B-tree has its address.

import { checksum } from "../checksum.ts";
import { ByteWriter, powerOfTwoFrom } from "./byte-writer.ts";
import { writeRecordTree } from "./record-tree.ts";

const HEADER_BYTES = 146;
const HAS_CHECKSUMS = 2;
/** A larger object is what HDF5 calls "huge", and is stored outside the blocks. */
const MAX_IN_BLOCK = 4096;
const HUGE = 0x10;
const HUGE_OBJECTS_TREE = 1;
const LEAST_BLOCK = 8192;
const LEAST_WIDTH = 4;
/** If more blocks than this would be needed, they are made larger, since the table's width is a u16. */
const MAX_BLOCKS = 4096;

const sumOfLengths = (objects: readonly Buffer[]): number => objects.reduce((sum, { length }) => sum + length, 0);

/**
 * Writes a heap, and returns its header's address and each object's id.
 * @param offsetBytes the size of an offset in the heap, which HDF5 fixes for each use of one
 */
export function writeFractalHeap(
  file: ByteWriter,
  objects: readonly Buffer[],
  offsetBytes: number,
): { address: number; ids: Buffer[] } {
  const address = file.length;
  file.zeros(HEADER_BYTES);
  const idBytes = 1 + offsetBytes + 2;
  const managed = objects.filter(({ length }) => length <= MAX_IN_BLOCK);
  const managedBytes = sumOfLengths(managed);
  const blockBytes = powerOfTwoFrom(Math.max(LEAST_BLOCK, managedBytes / MAX_BLOCKS));
  const blockStart = (signature: string, offset: number): ByteWriter =>
    new ByteWriter().text(signature).u8(0).u64(address).uint(offset, offsetBytes);
  const checksumField = blockStart("FHDB", 0).length;

  const blocks: ByteWriter[] = [];
  const hugeRecords: Buffer[] = [];
  const ids = objects.map((object) => {
    if (object.length > MAX_IN_BLOCK) {
      hugeRecords.push(
        new ByteWriter()
          .u64(file.length)
          .u64(object.length)
          .u64(hugeRecords.length + 1).written,
      );
      file.bytes(object);
      return new ByteWriter().u8(HUGE).uint(hugeRecords.length, idBytes - 1).written;
    }
    let block = blocks.at(-1);
    if (block === undefined || block.length + object.length > blockBytes) {
      block = blockStart("FHDB", blocks.length * blockBytes).u32(0);
      blocks.push(block);
    }
    const offset = (blocks.length - 1) * blockBytes + block.length;
    block.bytes(object);
    return new ByteWriter().u8(0).uint(offset, offsetBytes).u16(object.length).written;
  });
  const hugeTree = hugeRecords.length > 0 ? writeRecordTree(file, HUGE_OBJECTS_TREE, hugeRecords) : undefined;

  const blockAddresses = blocks.map((block) => {
    const { written } = block.zeros(blockBytes - block.length);
    written.writeUInt32LE(checksum(written), checksumField);
    return file.bytes(written).length - blockBytes;
  });
  // The row has room for one more block, which HDF5 uses if the file is edited later.
  const width = powerOfTwoFrom(Math.max(LEAST_WIDTH, blocks.length + 1));
  const rootRows = blocks.length > 1 ? 1 : 0;
  const root = rootRows ? file.length : blockAddresses[0];
  if (rootRows) {
    const indirect = blockStart("FHIB", 0);
    for (let column = 0; column < width; column++) indirect.u64(blockAddresses[column]);
    file.bytes(indirect.checksumFrom(0).written);
  }

  const spannedBlocks = rootRows ? width : blocks.length;
  const freeBytes = spannedBlocks * (blockBytes - checksumField - 4) - managedBytes;
  const header = new ByteWriter().text("FRHP").u8(0).u16(idBytes).u16(0).u8(HAS_CHECKSUMS).u32(MAX_IN_BLOCK);
  // The last huge object's id, the B-tree of huge objects, the amount of free space, and no free-space manager.
  header.u64(hugeRecords.length).u64(hugeTree).u64(freeBytes).u64();
  // The heap space that the root block covers, how much of it is allocated, and the next block's offset.
  header
    .u64(spannedBlocks * blockBytes)
    .u64(blocks.length * blockBytes)
    .u64(rootRows * blocks.length * blockBytes);
  // How many objects are in blocks, and the size and number of the huge ones and of the tiny ones.
  header
    .u64(managed.length)
    .u64(sumOfLengths(objects) - managedBytes)
    .u64(hugeRecords.length)
    .u64(0)
    .u64(0);
  // The starting and the largest block size, the bits in a heap offset, and the root's starting and current row count.
  header
    .u16(width)
    .u64(blockBytes)
    .u64(width * blockBytes)
    .u16(8 * offsetBytes)
    .u16(1)
    .u64(root)
    .u16(rootRows);
  file.written.set(header.checksumFrom(0).written, address);
  return { address, ids };
}
