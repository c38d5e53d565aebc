// The tables that an archive stands for.

import type { Finding } from "../../core/job/diagnostics.ts";
import { finding, present } from "../../core/job/diagnostics.ts";
import type { Settings } from "../../core/job/settings.ts";
import type { Source } from "../../core/job/source.ts";
import { listed } from "../../core/job/text.ts";
import type { Archive, Member } from "../../core/unpacking.ts";
import { archiveKindOf, inNaturalOrder, openArchive } from "../../core/unpacking.ts";
import { baseName, type LocatedFile, openAddress } from "./locations.ts";

export interface OpenArchive extends Pick<Archive, "access" | "close"> {
  readonly file: LocatedFile;
}

export interface ArchiveTables {
  readonly archive: OpenArchive;
  /** Never empty. */
  readonly members: readonly Member[];
  readonly notes: readonly Finding[];
}

export interface FindOptions {
  readonly isMerge: boolean;
  readonly signal?: AbortSignal | undefined;
}

/** Returns undefined if the file is no archive. The archive is left closed, and opens again when a member is read. */
export async function tablesIn(
  file: LocatedFile,
  settings: Settings,
  { isMerge, signal }: FindOptions,
): Promise<ArchiveTables | undefined> {
  const stored = await openAddress(file.address, signal);
  const source: Source = {
    size: stored.size,
    async read(into, position) {
      signal?.throwIfAborted();
      await stored.read(into, position);
    },
  };
  let archive: Archive | undefined;
  const close = async (): Promise<void> => {
    await archive?.close();
    await stored.close();
  };
  try {
    const kind = await archiveKindOf(source, baseName(file.report.location));
    if (kind === undefined) return undefined;
    const { TableFinder, refuseEndlessLine } = await import("../../core/input/archives/tables.ts");
    archive = await openArchive(source, kind);
    const { access } = archive;
    const finder = new TableFinder(archive, settings);
    // As when it is unpacked, a member that was added again replaces the earlier one.
    const latest = new Map<string, Member>();
    const replaced: string[] = [];
    for await (const member of finder.tables()) {
      if (access === "in order") await refuseEndlessLine(member);
      const name = member.name.replace(/^(\.\/)+/, "");
      if (latest.delete(name)) replaced.push(name);
      latest.set(name, { ...member, name });
    }
    const members = [...latest.values()];
    return {
      archive: { file, access, close },
      // Separate outputs can be made in any order, and the archive's own order needs only one more pass.
      members: access === "in order" && !isMerge ? members : inNaturalOrder(members, ({ name }) => name),
      notes: present([
        ...finder.findings,
        replaced.length > 0 && finding("replaced-members", `took only the last version of ${listed(replaced)}`),
      ]),
    };
  } finally {
    await close();
  }
}
