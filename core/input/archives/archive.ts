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
  /** As the archive gives it. It is text, and may be no usable path. */
  readonly name: string;
  /** Once it is out of the archive. */
  readonly size: number;
  /** False for a link, a device and the like, which are never read. */
  readonly isFile: boolean;
  /** Where it starts in the archive, counted in the tar itself if that is compressed. */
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
  /** Frees what reading has taken. The archive can still be read afterwards. */
  close(): Promise<void>;
}

/** Folders and links count too. */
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
