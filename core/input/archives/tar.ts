// tar, plain or compressed. The library decodes the headers; walking them here lets a plain tar's members be skipped.
import { isUtf8 } from "node:buffer";
import { Header } from "tar/header";
import { Pax } from "tar/pax";
import { KiB, MiB } from "../../job/limits.ts";
import type { Source } from "../../job/source.ts";
import { type Archive, damagedArchive, MAX_MEMBERS, type Member, tooManyMembers } from "./archive.ts";
import { Rereader } from "./rereader.ts";

const BLOCK = 512;
/** Where a header's fields start and end. */
const FIELD = { name: [0, 100], magic: [257, 263], prefix: [345, 500] } as const;
/** Two blocks of zeros end an archive. Without them, one that was cut between two members would look whole. */
const END_BYTES = 2 * BLOCK;
const MAX_EXTENSION_BYTES = MiB;
const ZEROS = Buffer.alloc(64 * KiB);
/** How many readings of a compressed tar stay open. A table is seldom read more often than this. */
const MAX_PASSES = 3;

/** Entries that describe the next one: its long name or size, in POSIX's way or GNU's. */
const EXTENSIONS = ["ExtendedHeader", "OldExtendedHeader", "NextFileHasLongPath", "OldGnuLongPath"];
/** Entries that are not members and do not affect the next entry. */
const IGNORED = ["Directory", "GNUDumpDir", "GlobalExtendedHeader", "TapeVolumeHeader"];
const FILES = ["File", "OldFile", "ContiguousFile"];

type Bytes = Pick<Rereader, "read" | "close">;

const damaged = (why: string): Error => damagedArchive("tar", why);

async function readUpTo(bytes: Bytes, position: number, length: number): Promise<Buffer> {
  const into = Buffer.allocUnsafe(length);
  return into.subarray(0, await bytes.read(into, position));
}

/** Skips whole blocks of zeros. */
async function afterZeros(bytes: Bytes, position: number): Promise<number> {
  for (let at = position; ; at += ZEROS.length) {
    const piece = await readUpTo(bytes, at, ZEROS.length);
    if (piece.equals(ZEROS)) continue;
    const other = piece.findIndex((byte) => byte !== 0);
    return at + (other < 0 ? piece.length : other - (other % BLOCK));
  }
}

function decode(block: Buffer, position: number, extension: Pax | undefined): Header & { size: number } {
  try {
    const header = new Header(block, 0, extension);
    if (header.cksumValid && !header.nullBlock) return Object.assign(header, { size: header.size ?? 0 });
  } catch {
    // The library throws on a number that it cannot parse. That also means that the header is damaged.
  }
  throw damaged(`there is no valid header at byte ${position}`);
}

/**
 * A tar does not say how its names are encoded. Names that are not UTF-8 are read as Latin-1, which keeps them
 * distinct.
 */
function nameFrom(bytes: Buffer): string {
  const end = bytes.indexOf(0);
  const name = end < 0 ? bytes : bytes.subarray(0, end);
  return name.toString(isUtf8(name) ? "utf8" : "latin1");
}

/** The name in a header. Only POSIX's headers have a prefix, for the folders of a long name. */
function nameIn(block: Buffer): string {
  const isPosix = block.toString("latin1", ...FIELD.magic) === "ustar\0";
  const prefix = isPosix ? nameFrom(block.subarray(...FIELD.prefix)) : "";
  return (prefix && `${prefix}/`) + nameFrom(block.subarray(...FIELD.name));
}

/**
 * Merges an extension entry into what is known about the next member. The library drops a POSIX name that is not UTF-8.
 */
function extended(extension: Pax | undefined, bytes: Buffer, isPax: boolean): Pax {
  if (!isPax) return new Pax({ ...extension, path: nameFrom(bytes) });
  const [, path] = /(?:^|\n)\d+ path=([^\n]*)\n/.exec(bytes.toString("latin1")) ?? [];
  const parsed = Pax.parse(bytes.toString(), extension);
  return path === undefined ? parsed : new Pax({ ...parsed, path: nameFrom(Buffer.from(path, "latin1")) });
}

function memberAt(bytes: Bytes, name: string, size: number, isFile: boolean, position: number): Member {
  const read = async (into: Uint8Array, at: number): Promise<void> => {
    if ((await bytes.read(into, position + at)) < into.length) throw damaged("it ends inside a member");
  };
  // Members share the archive's decoder, so that the next one goes on from where this one ended.
  return { name, size, isFile, position, open: () => ({ size, read, close: async () => {} }) };
}

async function* walk(bytes: Bytes): AsyncGenerator<Member> {
  let extension: Pax | undefined;
  let isSparse = false;
  for (let [position, members, headers] = [0, 0, 0]; ; headers++) {
    // A member has at most three extension headers before its own header.
    if (members > MAX_MEMBERS || headers > 4 * MAX_MEMBERS) throw tooManyMembers();
    const block = await readUpTo(bytes, position, BLOCK);
    if (block.length < BLOCK) throw damaged("its end is missing");
    if (block.equals(ZEROS.subarray(0, BLOCK))) {
      // Archives that were joined with `cat` go on after the zeros.
      const next = await afterZeros(bytes, position);
      if (next - position < END_BYTES || next % BLOCK !== 0) throw damaged("its end is missing");
      if ((await readUpTo(bytes, next, 1)).length === 0) return;
      position = next;
      continue;
    }
    const { type, size } = decode(block, position, extension);
    const start = position + BLOCK;
    position = start + Math.ceil(size / BLOCK) * BLOCK;
    if (EXTENSIONS.includes(type)) {
      if (size > MAX_EXTENSION_BYTES) throw damaged(`the header at byte ${start - BLOCK} is too long`);
      const text = await readUpTo(bytes, start, size);
      const isPax = type.endsWith("ExtendedHeader");
      extension = extended(extension, text, isPax);
      isSparse ||= isPax && text.includes(" GNU.sparse.");
      continue;
    }
    if (type === "NextFileHasLongLinkpath") continue;
    members++;
    const name = extension?.path ?? nameIn(block);
    if (!IGNORED.includes(type)) yield memberAt(bytes, name, size, FILES.includes(type) && !isSparse, start);
    [extension, isSparse] = [undefined, false];
  }
}

export function plainTar(source: Source): Archive {
  const bytes: Bytes = {
    async read(into, position) {
      const count = Math.max(0, Math.min(into.length, source.size - position));
      if (count > 0) await source.read(into.subarray(0, count), position);
      return count;
    },
    close: async () => {},
  };
  return { access: "direct", members: () => walk(bytes), close: bytes.close };
}

/** @param stream returns the decompressed tar from its start, each time it is called */
export function compressedTar(stream: () => AsyncGenerator<Buffer>): Archive {
  const bytes = new Rereader(stream, MAX_PASSES);
  return { access: "in order", members: () => walk(bytes), close: () => bytes.close() };
}
