// What zip and tar have in common.
import { ConversionError } from "../../job/errors.ts";
import { LISTED_NAMES } from "../../job/limits.ts";
import type { Source } from "../../job/source.ts";
import { counted, listed } from "../../job/text.ts";

export type ArchiveKind = "zip" | "tar";

/** A source that may hold a decoder or a connection. It can still be read after `close`, which only frees those. */
export interface ReleasableSource extends Source {
  close(): Promise<void>;
}

/** One file in an archive. Folders are left out. */
export interface Member {
  /** The name as the archive stores it. It may not be a safe or valid path. */
  readonly name: string;
  /** The uncompressed size. */
  readonly size: number;
  /** False for a link, a device and the like, which are never read. */
  readonly isFile: boolean;
  /** Its offset in the archive. In a compressed tar, this is an offset in the decompressed bytes. */
  readonly position: number;
  /** Its CRC-32, where the archive has one. */
  readonly checksum?: number;
  /** Unless the archive's access is `direct`, this is quick only if it is read forwards. */
  open(): ReleasableSource;
}

export interface Archive {
  /**
   * - `direct`: each member is a plain section of the file, as in a tar.
   * - `by member`: each member must be read from its start, as in a zip.
   * - `in order`: the whole archive must be read from its start, as a compressed tar must.
   */
  readonly access: "direct" | "by member" | "in order";
  /** In the archive's order. Throws if the archive is cut short or damaged. */
  members(): AsyncGenerator<Member>;
  /** Releases any decoder or connection. The archive can still be read afterwards. */
  close(): Promise<void>;
}

/** Limit on an archive's entries, including folders and links. */
export const MAX_MEMBERS = 100_000;

export function tooManyMembers(): ConversionError {
  return new ConversionError(
    "limit",
    `the archive has more than ${counted(MAX_MEMBERS, "member")}, which is the limit; unpack it, and give the folder`,
  );
}

export function damagedArchive(kind: ArchiveKind, why: string): ConversionError {
  return new ConversionError("input", `the ${kind} archive is cut short or damaged (${why}); copy or make it again`);
}

export function severalTables(tables: readonly Member[], remedy: string): ConversionError {
  const names = tables.map(({ name }) => name);
  return new ConversionError("input", `the archive holds several tables: ${listed(names, LISTED_NAMES)}; ${remedy}`);
}
