// Recognizes an archive. The code that reads zip or tar is loaded only once one is found.
import { ConversionError } from "../../job/errors.ts";
import { KiB } from "../../job/limits.ts";
import { type Source, slice } from "../../job/source.ts";
import { firstBytes } from "../bytes/unpack.ts";
import { SIGNATURE_BYTES } from "../codecs/codec.ts";
import { codecOf, detectCompression } from "../codecs/index.ts";
import type { Archive, ArchiveKind } from "./archive.ts";

const TAR_HEADER_BYTES = 512;
const ZIP_END_BYTES = 22;
/** A member's header, the record that ends an archive, or the start of a split one. */
const ZIP_RECORD = /^504b(0304|0506|0708)/;
/** `ustar` at byte 257, or else the octal checksum at byte 148, which the oldest tars have too. */
const TAR_START = /^.{514}7573746172(00|202000)|^.{198}00.{96}(3[0-7]|20){6}0020/;
/**
 * Workbooks are zips too. They are not treated as archives, so that even a damaged one gets the error about workbooks.
 */
const WORKBOOK_NAME = /\.(xls[xmb]|ods)$/i;

async function codecFor(source: Source) {
  const compression = detectCompression(await slice(source, 0, SIGNATURE_BYTES));
  return compression === "none" ? undefined : codecOf({ compression });
}

export async function archiveKindOf(source: Source, name: string): Promise<ArchiveKind | undefined> {
  const start = (await slice(source, 0, TAR_HEADER_BYTES)).toString("hex");
  if (TAR_START.test(start)) return "tar";
  if (ZIP_RECORD.test(start)) return WORKBOOK_NAME.test(name) ? undefined : "zip";
  // The last file of a split zip has no signature at its start, so it is recognized by its end.
  const end = /\.zip$/i.test(name)
    ? await slice(source, Math.max(0, source.size - ZIP_END_BYTES), source.size)
    : undefined;
  if (end && ZIP_RECORD.test(end.toString("hex"))) return "zip";
  const codec = await codecFor(source);
  const unpacked = codec && (await firstBytes(codec.stream(source, 16 * KiB), TAR_HEADER_BYTES));
  return unpacked && TAR_START.test(unpacked.toString("hex")) ? "tar" : undefined;
}

/** @param maxWindowBytes as for `Codec.stream` */
export async function openArchive(source: Source, kind: ArchiveKind, maxWindowBytes?: number): Promise<Archive> {
  if (kind === "zip") return (await import("./zip.ts")).zipArchive(source);
  const [{ plainTar, compressedTar }, codec] = await Promise.all([import("./tar.ts"), codecFor(source)]);
  return codec ? compressedTar(() => codec.stream(source, 256 * KiB, maxWindowBytes)) : plainTar(source);
}

/** Refuses a member that is an archive itself. */
export async function refuseNested(member: Source, name: string): Promise<void> {
  const kind = await archiveKindOf(member, name);
  if (kind === undefined) return;
  const remedy = "unpack the outer one first, or give --member to leave this one out";
  throw new ConversionError("input", `it is a ${kind} archive inside an archive, which is not read; ${remedy}`);
}
