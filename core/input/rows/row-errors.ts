// The errors that a row can have.
import type { RequestedType } from "../cells/cell.ts";

/** `text` is the start of the offending row, or for a type error the cell. */
export type RowError = { readonly line: number; readonly text: string } & (
  | { readonly kind: "width"; readonly found: number }
  | { readonly kind: "type"; readonly position: number; readonly requestedType: RequestedType }
  | { readonly kind: "encoding" | "text-after-quote" | "lf-among-cr" | "unfinished" | "too-long" | "quote-too-long" }
);

/** The errors that `--bad-rows skip` can pass over. After any other, it is not certain where the next row starts. */
export const SKIPPABLE: readonly RowError["kind"][] = ["width", "type", "text-after-quote"];
