// The wording that messages about columns share.
import type { ColumnType } from "../../job/column-types.ts";
import { counted, excerpt, forShell, printable } from "../../job/text.ts";
import type { Column } from "../columns.ts";
import type { ColumnFacts, Example } from "./facts.ts";

/** A column, with its type and the facts that decided it. */
export interface JudgedColumn {
  readonly column: Column;
  readonly type: ColumnType;
  readonly facts: ColumnFacts;
}

export interface ColumnMessage {
  /** Messages of one kind are shown for a few columns, and counted for the rest. */
  readonly kind: string;
  readonly column: Column;
  /** Completes a sentence that starts with the column's name. */
  readonly text: string;
}

const MAX_OF_A_KIND = 3;
const LONGEST_NAME = 30;

export const showName = ({ name }: Column): string => excerpt(name, LONGEST_NAME);

/** The `--type` flag for a column, ready to paste into a shell. */
export function flagFor({ name, position }: Column, type: ColumnType): string {
  const isUsable = name.length <= LONGEST_NAME && printable(name) === name && !name.startsWith("-");
  return `--type ${forShell(`${isUsable ? name : `${position + 1}-${position + 1}`}=${type}`)}`;
}

/** Shards keep only so many examples, so a column of a very wide table may have none. */
export function showExample(example: Example | undefined): string {
  if (example === undefined) return "a cell";
  const input = example.input === undefined ? "" : ` of ${printable(example.input)}`;
  return `${excerpt(example.text)} on line ${example.line}${input}`;
}

/** One sentence for each of the first few messages of each kind. */
export function summarize(messages: readonly ColumnMessage[]): string[] {
  const kinds = new Map<string, ColumnMessage[]>();
  for (const message of messages) {
    if (kinds.get(message.kind)?.push(message) === undefined) kinds.set(message.kind, [message]);
  }
  return [...kinds.values()].flatMap((own) => {
    const more = own.length - MAX_OF_A_KIND;
    return own.slice(0, MAX_OF_A_KIND).map(({ column, text }, at) => {
      const others = more > 0 && at === MAX_OF_A_KIND - 1 ? `. The same goes for ${counted(more, "more column")}` : "";
      return `column ${showName(column)} ${text}${others}`;
    });
  });
}
