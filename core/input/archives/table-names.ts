// Tells by their names which of an archive's or a folder's files are tables.

import type { Finding } from "../../job/diagnostics.ts";
import { finding, present } from "../../job/diagnostics.ts";
import type { Settings } from "../../job/settings.ts";
import { SETTINGS_FILE } from "../../job/settings.ts";
import { listed } from "../../job/text.ts";
import { withoutCompressionSuffix } from "../bytes/output-name.ts";

const TABLE_EXTENSIONS = /^(tsv|tab|csv|txt)$/i;
const OUTPUT_EXTENSIONS = ["h5", "hdf5", "hf5", "h5ad"];
const PLAINLY_A_TABLE = /(?<![\da-f]{12}-manifest)\.(tsv|tab|csv)$/i;
const DOCUMENTS = [
  /^(.*[-_. ])?read[-_ ]?me\b|^readme/i,
  /^(licen[cs]e|copying|copyright|notice|changelog|changes|citation|authors|manifest)(-[\w.-]+)?(\.txt)?$/i,
  // The lists of parts that Redshift's and Athena's unloads write beside them.
  /manifest$|[\da-f]{12}-manifest\.csv$/i,
  /^((md5|sha\d+|check)sums?)(\.txt)?$/i,
  /\.(md|rst|pdf|html?|rtf|docx?|xlsx?|ods|json|xml|ya?ml|cff|bib|png|jpe?g|gif|svg|py|ipynb|r|sh)$/i,
  /\.(md5|sha\d+|crc|tbi|csi|gzi|metadata)$/i,
  // An editor's backup, or a download that has not ended, would repeat a table's rows.
  /~$|\.(bak|orig|crdownload)$/i,
];
/** What Windows, macOS and Office leave in a folder. */
const SYSTEM_FILE = /^(Thumbs\.db|desktop\.ini|Icon\r|~\$.*)$/i;

/**
 * Splits a name into its folders and file name, dropping anything that could escape the output folder, such as `..`.
 */
export function segmentsOf(name: string): string[] {
  return name
    .replaceAll("\0", "_")
    .split(/[/\\]/)
    .filter((segment) => !/^\.{0,2}$/.test(segment));
}

/** Whether the name marks a hidden file or folder. A partition such as `_day=1` is not hidden, as in Spark. */
export function isHidden(segment: string): boolean {
  return /^\.|^_[^=]*$|_\$folder\$$/.test(segment);
}

/** Whether tsv2h5 writes or keeps files of this name. */
function isOurs(name: string, { extension = "h5" }: Settings): boolean {
  if (name === SETTINGS_FILE || name.endsWith(".report.json")) return true;
  const given = extension.replace(".", "");
  const extensions = TABLE_EXTENSIONS.test(given) ? OUTPUT_EXTENSIONS : [...OUTPUT_EXTENSIONS, given];
  const output = name.replace(/\.rejects\.tsv$/, "");
  // An output's extension may be in the middle of its name, as in `a.h5-00000-of-00010`. But `a.h5.tsv` is a table.
  const words = Array.from(output.matchAll(/\.([\p{L}\p{N}]+)/gu), ([, word = ""]) => word);
  const last = words.findLast((word) => extensions.includes(word) || TABLE_EXTENSIONS.test(word));
  return last !== undefined && extensions.includes(last);
}

/** A `hidden` file is skipped silently, and a `document` is skipped with a note. */
export type Role = "table" | "document" | "hidden";

/** @param path within its folder or archive */
export function roleOf(path: string, settings: Settings): Role {
  const segments = segmentsOf(path);
  const name = segments.pop();
  if (name === undefined || segments.some(isHidden) || SYSTEM_FILE.test(name) || isOurs(name, settings))
    return "hidden";
  const plain = withoutCompressionSuffix(name);
  // A user may expect `_2020.tsv` to be converted, so skipping it gets a note. Skipping `_SUCCESS` does not.
  if (isHidden(name)) return name.startsWith("_") && PLAINLY_A_TABLE.test(plain) ? "document" : "hidden";
  return !PLAINLY_A_TABLE.test(plain) && DOCUMENTS.some((pattern) => pattern.test(plain)) ? "document" : "table";
}

export const WILDCARD = /[*?[{]/;

/** Returns a path's role, or undefined if no glob selects the path. */
export type Chooser = (path: string) => Role | undefined;

/**
 * Chooses the paths that match a glob, or lie in a folder that does. A file that a glob names in full is a table,
 * whatever its name.
 * @param inAnyFolder whether a glob with no slash is matched against the file's own name too
 */
export async function chooserFor(globs: readonly string[], settings: Settings, inAnyFolder: boolean): Promise<Chooser> {
  const { default: picomatch } = await import("picomatch");
  const choosers = globs.map((given): Chooser => {
    const glob = given.replace(/^(\.?\/)+|\/+$/g, "");
    // Escape the characters that picomatch would treat as regular expression syntax, since file names can contain them.
    const isMatch = picomatch(glob.replace(/[()|"]/g, "\\$&") || "**", { dot: true, nonegate: true, windows: false });
    const matches = (path: string): boolean => path === glob || isMatch(path);
    const isNamedInFull = !WILDCARD.test(glob.slice(glob.lastIndexOf("/") + 1));
    return (path) => {
      const segments = segmentsOf(path);
      const isFileMatch =
        path === given || matches(segments.join("/")) || (inAnyFolder && matches(segments.at(-1) ?? ""));
      if (isFileMatch && isNamedInFull && segments.length > 0) return "table";
      const isInMatch = (): boolean => segments.some((_, at) => at > 0 && matches(segments.slice(0, at).join("/")));
      return isFileMatch || isInMatch() ? roleOf(path, settings) : undefined;
    };
  });
  return (path) => {
    const roles = choosers.map((choose) => choose(path));
    return roles.includes("table") ? "table" : roles.find((role) => role !== undefined);
  };
}

/** The names of the files that were skipped and need a note. */
export interface Skipped {
  readonly documents: string[];
  readonly links: string[];
}

export function skippedFindings({ documents, links }: Skipped): Finding[] {
  return present([
    documents.length > 0 && finding("skipped-files", `skipped what is not named like a table: ${listed(documents)}`),
    links.length > 0 && finding("skipped-files", `skipped what is a link or a special file: ${listed(links)}`),
  ]);
}

const DIGITS = /\d+/g;

/** Sorts by path, folder by folder, with numbers by their value: `part-2` comes before `part-10`, in any locale. */
export function inNaturalOrder<Item>(items: readonly Item[], pathOf: (item: Item) => string): Item[] {
  const byValue = (digits: string): string => {
    const value = digits.replace(/^0+/, "");
    return `0${String.fromCharCode(value.length + 1)}${value}`;
  };
  return items
    .map((item) => ({ item, key: `${pathOf(item).replace(DIGITS, byValue).replaceAll("/", "\x01")}\0${pathOf(item)}` }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map(({ item }) => item);
}
