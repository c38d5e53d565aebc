// The part of unbzip2-stream that unpacks one block. Both functions throw if the data is invalid.
declare module "unbzip2-stream/lib/bzip2.js" {
  /** Returns the next bits, highest first. Given null, it moves on to the next whole byte. */
  export type ReadBits = (count: number | null) => number;
  const decoder: {
    /** Reads a stream's header, and returns its block size in units of 100,000 bytes. */
    header(bits: ReadBits): number;
    /** Reads a block and returns the stream's checksum so far, or reads the stream's end and returns null. */
    decompress(
      bits: ReadBits,
      write: (byte: number) => void,
      work: Int32Array,
      blockBytes: number,
      checksum: number,
    ): number | null;
  };
  export default decoder;
}
