// The part of seek-bzip that is used here. The package has no types of its own.
declare module "seek-bzip" {
  abstract class Stream {
    abstract readByte(): number;
    abstract seek(position: number): void;
  }
  const Bunzip: {
    readonly Stream: typeof Stream;
    /** Unpacks one block, and throws if its data or its checksum is wrong. */
    decodeBlock(input: Stream, startBit: number, output: { writeByte(byte: number): void }): void;
  };
  export default Bunzip;
}
