// zip, with Zip64. The library reads the directory; members are unpacked here, in large pieces and with their CRC checked.
import { isUtf8 } from "node:buffer";
import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { ConversionError, failureOf } from "../../job/errors.ts";
import { KiB } from "../../job/limits.ts";
import { pieces, type Source, section, slice } from "../../job/source.ts";
import { workbookError } from "../bytes/signatures.ts";
import { copied, SIGNATURE_BYTES } from "../codecs/codec.ts";
import { codecOf, detectCompression } from "../codecs/index.ts";
import { inflateRaw } from "../codecs/inflater.ts";
import { type Archive, damagedArchive, MAX_MEMBERS, type Member, tooManyMembers } from "./archive.ts";
import { Rereader } from "./rereader.ts";

const PIECE_BYTES = 256 * KiB;
const METHOD = { stored: 0, deflate: 8 };
/** bzip2, zstd and xz: the member's data is a whole file of that codec. */
const CODEC_METHODS = [12, 93, 95];
const UNREAD_METHODS: Readonly<Record<number, string>> = { 9: "Deflate64", 14: "LZMA", 98: "PPMd" };
/** `reach` is how far from the file's end it is looked for. */
const END_RECORD = { signature: "504b0506", commentLength: 20, bytes: 22, reach: 1024 * KiB };
const DIRECTORY_ENTRY_SIGNATURE = "504b0102";
/** Unix and macOS. Where one of them made an entry, the high half of its attributes is its mode, or zero. */
const UNIX_HOSTS = [3, 19];
const FILE_TYPE = { shift: 28, unknown: 0, pipe: 1, file: 8 };
/** Member names that show the zip to be an Excel or OpenDocument workbook. */
const WORKBOOK_MEMBER = /^(xl\/workbook\.(xml|bin)|\[Content_Types\]\.xml|META-INF\/manifest\.xml)$/;

const WRONG_SIZE = "a member's size is wrong";

const damaged = (why: string): ConversionError => damagedArchive("zip", why);

/** Adapts a source for yauzl. It remembers a read error, so that this is not reported as damage to the zip. */
class SourceReader extends yauzl.RandomAccessReader {
  readonly #source: Source;
  #failure: unknown;

  constructor(source: Source) {
    super();
    this.#source = source;
  }

  override read(into: Buffer, offset: number, length: number, at: number, done: (error: Error | null) => void): void {
    if (at + length > this.#source.size) {
      done(new Error("it ends too soon"));
      return;
    }
    this.#source.read(into.subarray(offset, offset + length), at).then(
      () => done(null),
      (error) => {
        this.#failure = error;
        done(error);
      },
    );
  }

  explain(error: unknown): unknown {
    if (error === this.#failure || error instanceof ConversionError) return error;
    const { message } = failureOf(error);
    if (message.startsWith("multi-disk"))
      return new ConversionError("input", "the zip archive is split into several files; join them with `zip -s 0`");
    if (message.includes("encryption")) return unread("encrypted");
    return damaged(message.startsWith("End of central directory") ? "its directory is missing" : message);
  }
}

function unread(how: string): ConversionError {
  return new ConversionError("input", `the zip's data is ${how}, which is not read; unpack the archive first`);
}

async function* decompress(entry: Entry, data: Source): AsyncGenerator<Buffer> {
  const { compressionMethod: method } = entry;
  if (method === METHOD.stored) return yield* pieces(data, PIECE_BYTES);
  if (CODEC_METHODS.includes(method)) {
    const compression = detectCompression(await slice(data, 0, SIGNATURE_BYTES));
    return yield* codecOf({ compression }).stream(data, PIECE_BYTES);
  }
  if (method !== METHOD.deflate) throw unread(`compressed with ${UNREAD_METHODS[method] ?? `method ${method}`}`);
  for await (const piece of copied(inflateRaw(data, PIECE_BYTES, damaged))) {
    yield piece;
    await setImmediate();
  }
}

/** Holds back the member's last bytes until its size and CRC have proved right. */
async function* checked(entry: Entry, stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let [size, checksum] = [0, 0];
  const last: Buffer[] = [];
  for await (const piece of stream) {
    size += piece.length;
    if (size > entry.uncompressedSize) break;
    checksum = crc32(piece, checksum);
    if (size < entry.uncompressedSize) yield piece;
    else last.push(piece);
  }
  if (size !== entry.uncompressedSize) throw damaged(WRONG_SIZE);
  if (checksum !== entry.crc32) throw damaged("a member's checksum is wrong");
  yield* last;
}

/** Many programs write UTF-8 without saying so. */
function nameOf({ generalPurposeBitFlag, fileNameRaw, extraFields }: Entry): string {
  const UTF8_FLAG = 0x800;
  const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? UTF8_FLAG : 0);
  return yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
}

function memberOf(zip: ZipFile, reader: SourceReader, source: Source, entry: Entry): Member {
  const size = entry.uncompressedSize;
  // An empty member is never read, so its checksum is checked here.
  if (size === 0 && entry.crc32 !== 0) throw damaged(WRONG_SIZE);
  async function* stream(): AsyncGenerator<Buffer> {
    if (entry.isEncrypted()) throw unread("encrypted");
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true }).catch((error) => {
      throw reader.explain(error);
    });
    yield* checked(entry, decompress(entry, section(source, fileDataStart, entry.compressedSize)));
  }
  return {
    name: nameOf(entry),
    size,
    // What `zip` takes from its standard input is recorded as a pipe.
    isFile:
      !UNIX_HOSTS.includes(entry.versionMadeBy >> 8) ||
      [FILE_TYPE.unknown, FILE_TYPE.pipe, FILE_TYPE.file].includes(entry.externalFileAttributes >>> FILE_TYPE.shift),
    position: entry.relativeOffsetOfLocalHeader,
    checksum: entry.crc32,
    open() {
      const bytes = new Rereader(stream);
      return { size, read: async (into, at) => void (await bytes.read(into, at)), close: () => bytes.close() };
    },
  };
}

/** Where the archive ends, if only zeros follow it, as tapes and some downloads leave them. */
async function sizeWithoutPadding(source: Source): Promise<number> {
  const start = Math.max(0, source.size - END_RECORD.reach);
  const tail = await slice(source, start, source.size);
  const at = tail.lastIndexOf(END_RECORD.signature, undefined, "hex");
  if (at < 0 || at + END_RECORD.bytes > tail.length) return source.size;
  const end = at + END_RECORD.bytes + tail.readUInt16LE(at + END_RECORD.commentLength);
  return end < tail.length && tail.subarray(end).every((byte) => byte === 0) ? start + end : source.size;
}

async function readDirectory(source: Source, reader: SourceReader): Promise<Member[]> {
  const zip = await yauzl.fromRandomAccessReaderPromise(reader, await sizeWithoutPadding(source), {
    autoClose: false,
    decodeStrings: false,
  });
  if (zip.entryCount > MAX_MEMBERS) throw tooManyMembers();
  const members: Member[] = [];
  let storedBytes = 0;
  for await (const entry of zip.eachEntry()) {
    members.push(memberOf(zip, reader, source, entry));
    storedBytes += entry.compressedSize;
  }
  if (storedBytes > source.size) throw damaged("its members overlap");
  const end = Number(zip.readEntryCursor);
  if ((await slice(source, end, end + 4)).toString("hex") === DIRECTORY_ENTRY_SIGNATURE)
    throw damaged("it has more members than it declares");
  if (members.some(({ name }) => WORKBOOK_MEMBER.test(name))) throw workbookError();
  return members.filter(({ name }) => !name.endsWith("/"));
}

export function zipArchive(source: Source): Archive {
  const reader = new SourceReader(source);
  return {
    access: "by member",
    async *members() {
      yield* await readDirectory(source, reader).catch((error) => {
        throw reader.explain(error);
      });
    },
    close: async () => {},
  };
}
