// Notices outputs of one command that look like parts of one table, and yet have different columns.
import { give } from "../../core/job/advice.ts";
import { type Finding, finding } from "../../core/job/diagnostics.ts";
import type { ColumnReport } from "../../core/job/report.ts";
import { excerpt, printable } from "../../core/job/text.ts";

interface Output {
  readonly location: string;
  readonly columns: readonly ColumnReport[];
}

/** Each output is compared with the first of this many kinds of table at most. */
const MAX_KINDS = 100;
const MADE_UP_NAME = /^(column_\d+|input|labels)$/;

/** Parts are named alike but for their numbers, or have a header with mostly the same names. */
function seemOneTable(one: Output, other: Output): boolean {
  const names = new Set(one.columns.map(({ name }) => name));
  const shared = other.columns.filter(({ name }) => names.has(name));
  if (2 * shared.length <= Math.max(one.columns.length, other.columns.length)) return false;
  const patternOf = ({ location }: Output): string => location.replace(/\d+/g, "0");
  return patternOf(one) === patternOf(other) || !shared.some(({ name }) => MADE_UP_NAME.test(name));
}

/** The first column that two outputs do not share with the same type, in words. */
function differenceOf(first: Output, own: Output): { column: string; words: string } | undefined {
  const typesOf = ({ columns }: Output) => new Map(columns.map(({ name, type }) => [name, type]));
  const [ours, theirs] = [typesOf(own), typesOf(first)];
  const column = [...ours.keys(), ...theirs.keys()].find((name) => ours.get(name) !== theirs.get(name));
  if (column === undefined) return undefined;
  const [here = "absent", there = "absent"] = [ours.get(column), theirs.get(column)];
  return { column, words: `${excerpt(column)} is ${here} in one and ${there} in the other` };
}

/** Warns once for a whole command. */
export class DriftWatch {
  private readonly kinds: Output[] = [];
  private hasWarned = false;

  /** Call it for each output that has rows, once its columns are known. */
  see(own: Output): Finding[] {
    if (this.hasWarned) return [];
    const first = this.kinds.find((each) => seemOneTable(each, own));
    if (first === undefined && this.kinds.length < MAX_KINDS) this.kinds.push(own);
    const difference = first && differenceOf(first, own);
    if (first === undefined || difference === undefined) return [];
    this.hasWarned = true;
    const both = `${printable(own.location)} and ${printable(first.location)}`;
    const cause = `${both} look like parts of one table, but ${difference.words}, and later outputs may differ too`;
    const advice = [give`--schema to make them alike`, give`--merge to make one file of them`];
    return [finding("columns-differ", cause, advice, { column: difference.column })];
  }
}
