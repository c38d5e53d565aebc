// Finds and opens the table in a source that is an archive. The archive must hold exactly one.

import { TableFinder } from "../../../core/input/archives/tables.ts";
import type { Finding } from "../../../core/job/diagnostics.ts";
import { LISTED_NAMES, MiB } from "../../../core/job/limits.ts";
import { required } from "../../../core/job/required.ts";
import type { Settings } from "../../../core/job/settings.ts";
import type { Source } from "../../../core/job/source.ts";
import { type ArchiveKind, type Member, openArchive, refuseNested, severalTables } from "../../../core/unpacking.ts";

/** Limit on how much more of a compressed tar is unpacked just to list its other tables in an error. */
const MAX_LISTED_BYTES = 256 * MiB;
const REMEDY = "a bucket converts only one, so choose it with the setting member (--member), or use tsv2h5 convert";

export interface ArchivedTable {
  readonly name: string;
  readonly source: Source;
  /** Whether the rest of the archive can only be seen by unpacking this table first, as in a compressed tar. */
  readonly isInOrder: boolean;
  /** Goes through the rest of the archive, and throws if it has another table. Returns notes on what was skipped. */
  checkRest(): Promise<Finding[]>;
}

/** Opens the archive's first table, calls `use`, and closes it. */
export async function withArchivedTable<T>(
  file: Source,
  kind: ArchiveKind,
  settings: Settings,
  maxWindowBytes: number,
  use: (table: ArchivedTable) => Promise<T>,
): Promise<T> {
  const archive = await openArchive(file, kind, maxWindowBytes);
  const isInOrder = archive.access === "in order";
  const finder = new TableFinder(archive, settings);
  const tables = finder.tables();

  async function checkRest(first: Member): Promise<Finding[]> {
    const found = [first];
    for await (const table of tables) {
      found.push(table);
      const isFar = isInOrder && table.position + table.size > first.position + first.size + MAX_LISTED_BYTES;
      // Stop listing a tar early, since each of its headers takes a request. A zip's are all in one place.
      if (isFar || (kind === "tar" && found.length === LISTED_NAMES)) break;
    }
    if (found.length > 1) throw severalTables(found, REMEDY);
    return finder.findings;
  }

  try {
    const next = await tables.next();
    const first = required(next.done ? undefined : next.value, "an archive's table");
    const source = first.open();
    try {
      await refuseNested(source, first.name);
      return await use({ name: first.name, source, isInOrder, checkRest: () => checkRest(first) });
    } finally {
      await source.close();
    }
  } finally {
    await archive.close();
  }
}
