import type { Settings } from "../../job/settings.ts";
import { COMPRESSION_SUFFIXES } from "../codecs/index.ts";

const COMPRESSION_SUFFIX = new RegExp(`(?<=.)\\.(${COMPRESSION_SUFFIXES.join("|")})$`, "i");
// The last table extension that is a word of its own: the `.tsv` of `a.tsv-00000-of-00010`, but not of `a.tsvx`.
const TABLE_EXTENSION = /^(.+)\.(?:tsv|tab|txt|csv)(?![\p{L}\p{N}])(.*)$/isu;

const ARCHIVE_SUFFIX = /(?<=.)\.(zip|tar|tgz|tbz2?|txz|tzst)$/i;

export const withoutCompressionSuffix = (name: string): string => name.replace(COMPRESSION_SUFFIX, "");

export const isNamedAsArchive = (name: string): boolean => ARCHIVE_SUFFIX.test(withoutCompressionSuffix(name));

/** A file's name without its compression and archive extensions. */
export const unpackedName = (name: string): string => withoutCompressionSuffix(name).replace(ARCHIVE_SUFFIX, "");

/** The output's file name for an input's file name. Neither has a folder in it. */
export function outputName(inputName: string, settings: Settings): string {
  const extension = (settings.extension ?? (settings.anndata ? "h5ad" : "h5")).replace(".", "");
  const name = unpackedName(inputName);
  const [, before = name, after = ""] = TABLE_EXTENSION.exec(name) ?? [];
  return `${before}.${extension}${after}`;
}
