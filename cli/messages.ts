import type { Diagnostic } from "../core/job/diagnostics.ts";
import { failureOf } from "../core/job/errors.ts";
import { printable } from "../core/job/text.ts";
import { PartlyPublished } from "../library/convert/index.ts";

/** A message, as opposed to a result: one line on stderr, whatever users' text is in it. */
export function say(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Says the notes and then the warnings. `label` starts each, to tell which job it is about. */
export function sayDiagnostics(diagnostics: readonly Diagnostic[], label = ""): void {
  for (const wanted of ["note", "warning"]) {
    for (const { level, message } of diagnostics) if (level === wanted) say(`${level}: ${label}${message}`);
  }
}

export const EXIT = { failed: 1, wrongUsage: 2, partlyPublished: 3 } as const;

export function exitStatusOf(error: unknown): number {
  if (error instanceof PartlyPublished) return EXIT.partlyPublished;
  return failureOf(error).kind === "settings" ? EXIT.wrongUsage : EXIT.failed;
}
