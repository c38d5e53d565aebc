// What a row anywhere in a table can show about how all of it must be read. The table is then read again.
import { printable } from "../../job/text.ts";

export type CorrectionKind =
  /** A quote wraps no cell, which ends the trial of quotes. */
  | "quotesAreData"
  /** Wherever quotes join lines into one row, each of those lines could be a row. */
  | "quotesJoinRows"
  /** Spaces stand between a delimiter and a quoted cell. */
  | "initialSpace"
  /** Quotes inside cells follow a backslash, and doubling makes no sense of them. */
  | "escapedQuote"
  /** A row fills the last column, which the opening rows left unnamed and empty. */
  | "lastColumn"
  /** A line repeats the header, in a table where it could be data. */
  | "repeatIsData";

export interface Correction {
  readonly kind: CorrectionKind;
  readonly line: number;
}

/** Where each kind was first seen. */
export type Corrections = { readonly [Kind in CorrectionKind]?: { readonly file: string; readonly line: number } };

export function withCorrection(corrections: Corrections, { kind, line }: Correction, file: string): Corrections {
  return { [kind]: { file, line }, ...corrections };
}

/** These keep what would otherwise be dropped, and hold for every part of a merge. The others hold for their own part. */
const SHARED: readonly string[] = ["quotesAreData", "lastColumn", "repeatIsData"] satisfies CorrectionKind[];

/** The corrections that all the parts of a merge share. Of two of one kind, the earlier table's is kept. */
export function sharedCorrections(tables: readonly { readonly corrections?: Corrections }[]): Corrections {
  const all = tables.toReversed().flatMap(({ corrections = {} }) => Object.entries(corrections));
  return Object.fromEntries(all.filter(([kind]) => SHARED.includes(kind)));
}

export const hasOwnCorrections = ({ corrections }: { readonly corrections: Corrections }): boolean =>
  Object.keys(corrections).some((kind) => !SHARED.includes(kind));

/** Where a correction was made, as a message about `ownFile` says it. */
export function placeOf({ file, line }: Required<Corrections>[CorrectionKind], ownFile: string): string {
  return file === ownFile ? `line ${line}` : `line ${line} of ${printable(file)}`;
}
