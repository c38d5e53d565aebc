// The errors that a row can have.
import type { RequestedType } from "../cells/cell.ts";

/** `text` is the start of the offending row, or for a type error the cell. */
export type RowError = { readonly line: number; readonly text: string } & (
  | { readonly kind: "width"; readonly found: number }
  | {
      readonly kind: "type";
      /** Of its column. */
      readonly name: string;
      readonly position: number;
      readonly requestedType: RequestedType;
      /** The rule of a schema that it breaks, if that is the cause. */
      readonly rule?: "required" | "categories";
      /** For a list, a clause that says what is wrong with it. */
      readonly problem?: string;
    }
  /** `latin1` has a character for each byte of what `text` shows. */
  | { readonly kind: "encoding"; readonly latin1?: string }
  | { readonly kind: "text-after-quote" | "lf-among-cr" | "unfinished" | "too-long" | "quote-too-long" }
);

/** The errors that `--bad-rows skip` can pass over. After any other, it is not certain where the next row starts. */
export const SKIPPABLE: readonly RowError["kind"][] = ["width", "type", "text-after-quote"];

/** A row's text is cut at this many bytes. */
export const SHOWN_ROW_BYTES = 400;

/** Whether the error's text is all of its row. A cut may have taken up to three bytes more, of a character. */
export const isWholeRow = ({ kind, text }: RowError): boolean =>
  (kind === "width" || kind === "text-after-quote") && Buffer.byteLength(text) < SHOWN_ROW_BYTES - 4;
