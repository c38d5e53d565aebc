// Finds the tables among an archive's members.

import type { Finding } from "../../job/diagnostics.ts";
import { finding } from "../../job/diagnostics.ts";
import { ConversionError } from "../../job/errors.ts";
import { LISTED_NAMES, MAX_ROW_BYTES, MiB } from "../../job/limits.ts";
import type { Settings } from "../../job/settings.ts";
import { pieces } from "../../job/source.ts";
import { excerpt, formatBytes, listed } from "../../job/text.ts";
import { CR, LF } from "../rows/syntax.ts";
import type { Archive, Member } from "./archive.ts";
import { type Chooser, chooserFor, roleOf, type Skipped, skippedFindings } from "./table-names.ts";

const selectsNothing = (globs: readonly string[]): string =>
  `--member ${listed(globs)} selects no table in the archive`;

/** Goes through an archive's members, and keeps the names of those that it leaves out. */
export class TableFinder {
  readonly #archive: Archive;
  readonly #settings: Settings;
  readonly #skipped: Skipped = { documents: [], links: [] };
  /** The globs of the setting `member` that have selected no table so far. */
  readonly #unused = new Map<string, Chooser>();

  constructor(archive: Archive, settings: Settings) {
    this.#archive = archive;
    this.#settings = settings;
  }

  /** Notes on the members that have been skipped so far. */
  get findings(): Finding[] {
    const unused = this.#unused.size > 0 ? [finding("unused-glob", selectsNothing([...this.#unused.keys()]))] : [];
    return [...skippedFindings(this.#skipped), ...unused];
  }

  /** The tables that the setting `member` selects, in the archive's order. Throws if there is none. */
  async *tables(): AsyncGenerator<Member> {
    const settings = this.#settings;
    const globs = settings.member === undefined ? undefined : [settings.member].flat();
    const choose: Chooser = globs ? await chooserFor(globs, settings, true) : (name) => roleOf(name, settings);
    for (const glob of globs ?? []) this.#unused.set(glob, await chooserFor([glob], settings, true));
    const others: string[] = [];
    let hasTable = false;
    for await (const member of this.#archive.members()) {
      const role = choose(member.name);
      if (role === "table" && member.isFile) {
        hasTable = true;
        for (const [glob, chooses] of this.#unused) if (chooses(member.name) === "table") this.#unused.delete(glob);
        yield member;
        continue;
      }
      others.push(member.isFile ? member.name : `${member.name} (a link or a special file)`);
      if (role === "table" || role === "document")
        this.#skipped[role === "table" ? "links" : "documents"].push(member.name);
    }
    if (hasTable) return;
    const problem = globs ? selectsNothing(globs) : "the archive holds no table";
    const remedy = `give --member with one of its members: ${listed(others, LISTED_NAMES)}`;
    throw new ConversionError("input", others.length > 0 ? `${problem}; ${remedy}` : "the archive is empty");
  }
}

/**
 * Reads a table to its end, and refuses it if a line is longer than a row may be. Listing a compressed tar unpacks
 * every member anyway, and this check keeps an enormous line from making that take very long.
 */
export async function refuseEndlessLine(member: Member): Promise<void> {
  if (member.size <= MAX_ROW_BYTES) return;
  let lineBytes = 0;
  for await (const piece of pieces(member.open(), MiB)) {
    lineBytes = piece.includes(LF) || piece.includes(CR) ? 0 : lineBytes + piece.length;
    // The limit is on UTF-8, and UTF-16 can take twice the bytes.
    if (lineBytes <= 2 * MAX_ROW_BYTES) continue;
    const problem = `${excerpt(member.name)} has a line of over ${formatBytes(MAX_ROW_BYTES)}, which is the limit`;
    throw new ConversionError("limit", `${problem}; give --member to leave it out if it is no table`);
  }
}
