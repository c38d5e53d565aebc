// Warnings and notes. The code that notices something makes a `Finding`, and only this file turns those into sentences.
import { type Advice, act, applicable, give, type MaybeAdvice, refusal, remediesOf, withAdvice } from "./advice.ts";
import { type DiagnosticCode, levelOf } from "./codes.ts";
import type { Remedy, Settings } from "./settings.ts";
import { counted, printable } from "./text.ts";

interface Place {
  /** The name of the column that it is about. */
  readonly column?: string;
  /** The input's line, counted from 1. */
  readonly line?: number;
  /** In a merge, the name of the input. */
  readonly source?: string;
}

/** A warning or a note, as a report gives it. */
export interface Diagnostic extends Place {
  readonly level: "warning" | "note";
  readonly code: DiagnosticCode;
  /** The same sentence as in the report's `warnings` or `notes`. */
  readonly message: string;
  /** Sets of settings, each of which would change or confirm what was done. */
  readonly remedies: readonly Remedy[];
}

/** A warning or a note before it is worded. It is plain data, so that a plan can hold it. */
export interface Finding extends Place {
  readonly code: DiagnosticCode;
  /** What happened. */
  readonly cause: string;
  readonly advice: readonly Advice[];
  /** Whether the sentence starts with the name of its `source`. */
  readonly opensWithSource?: boolean;
  /** How many more columns have a finding like this one, which is not shown. */
  readonly moreColumns?: number;
}

export function finding(code: DiagnosticCode, cause: string, advice: MaybeAdvice = [], place: Place = {}): Finding {
  return { code, cause, advice: applicable(advice), ...place };
}

/** The findings in a list that has `false` or undefined in place of any that does not apply. */
export const present = (findings: readonly (Finding | false | undefined)[]): Finding[] =>
  findings.filter((each) => each !== false && each !== undefined);

/** Marks findings as those of one input of a merge. */
export const fromSource = (source: string, findings: readonly Finding[]): Finding[] =>
  findings.map((each) => ({ ...each, source, opensWithSource: true }));

export function diagnosticOf(found: Finding): Diagnostic {
  const { code, cause, advice, column, line, source, opensWithSource, moreColumns } = found;
  const opening = opensWithSource ? `${printable(source ?? "")}: ` : "";
  const others = moreColumns ? `. The same goes for ${counted(moreColumns, "more column")}` : "";
  return {
    level: levelOf(code),
    code,
    message: opening + withAdvice(cause, advice) + others,
    ...(column !== undefined && { column }),
    ...(line !== undefined && { line }),
    ...(source !== undefined && { source }),
    remedies: remediesOf(advice),
  };
}

/** A report's fields for its warnings and notes. */
export interface Messages {
  /** Where the output may not be what was meant, each with its remedy. */
  readonly warnings: readonly string[];
  /** What was decided and is worth knowing, such as a skipped title. */
  readonly notes: readonly string[];
  /** The warnings and the notes, as data. */
  readonly diagnostics: readonly Diagnostic[];
}

export function messagesOf(diagnostics: readonly Diagnostic[]): Messages {
  const sentences = (wanted: Diagnostic["level"]): string[] =>
    diagnostics.filter(({ level }) => level === wanted).map(({ message }) => message);
  return { warnings: sentences("warning"), notes: sentences("note"), diagnostics };
}

/** The codes of the warnings, each once. */
export const warningCodesOf = (diagnostics: readonly Diagnostic[]): DiagnosticCode[] => [
  ...new Set(diagnostics.filter(({ level }) => level === "warning").map(({ code }) => code)),
];

const SHOWN_WARNINGS = 3;

/** Under `strict`, throws if there is a warning that `allow` does not name. */
export function enforceStrict(diagnostics: readonly Diagnostic[], { strict, allow = [] }: Settings): void {
  const refused = diagnostics.filter(({ level, code }) => strict && level === "warning" && !allow.includes(code));
  const [first] = refused;
  if (first === undefined) return;
  const shown = refused.slice(0, SHOWN_WARNINGS).map(({ code, message }) => `[${code}] ${message}`);
  const which = refused.length > shown.length ? `, of which the first ${shown.length} are` : "";
  const them = refused.length === 1 ? "it" : "them";
  throw refusal(
    "input",
    `--strict refuses ${counted(refused.length, "warning")}${which}: ${shown.join(". ")}.`,
    [
      { ...act`follow that advice`, remedies: refused.length === 1 ? first.remedies : [] },
      give`${{ allow: warningCodesOf(refused) }} to let ${them} pass`,
    ],
    first.line,
  );
}
