// The door to reading bytes as they are stored: archives, compression and character encodings.

export { type Archive, type ArchiveKind, type Member, severalTables } from "./input/archives/archive.ts";
export { archiveKindOf, openArchive, refuseNested } from "./input/archives/index.ts";
export {
  type Chooser,
  chooserFor,
  inNaturalOrder,
  isHidden,
  roleOf,
  type Skipped,
  segmentsOf,
  skippedFindings,
  WILDCARD,
} from "./input/archives/table-names.ts";
export { Cursor } from "./input/bytes/cursor.ts";
export { isNamedAsArchive, outputName, unpackedName } from "./input/bytes/output-name.ts";
export {
  type ByteFormat,
  characterEncodingOf,
  detectByteFormat,
  isPlainUtf8,
  PLAIN,
  TRANSCODED_BYTES_PER_SECOND,
  toUtf8,
  unpack,
} from "./input/bytes/unpack.ts";
export { checkNotCut, startsAsBgzf } from "./input/codecs/bgzf.ts";
export { type Framing, SIGNATURE_BYTES } from "./input/codecs/codec.ts";
export { codecOf, detectCompression } from "./input/codecs/index.ts";
