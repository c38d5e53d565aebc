import { failureOf } from "../core/job/errors.ts";
import { printable } from "../core/job/text.ts";
import { PartlyPublished } from "../library/destinations/partly-published.ts";

/** A message, as opposed to a result: one line on stderr, whatever users' text is in it. */
export function say(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

export const EXIT = { failed: 1, wrongUsage: 2, partlyPublished: 3 } as const;

export function exitStatusOf(error: unknown): number {
  if (error instanceof PartlyPublished) return EXIT.partlyPublished;
  return failureOf(error).kind === "settings" ? EXIT.wrongUsage : EXIT.failed;
}
