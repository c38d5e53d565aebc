import { codeOf, failureOf } from "../core/job/errors.ts";
import { printable } from "../core/job/text.ts";
import { PartlyPublished } from "../library/destinations/partly-published.ts";

/** A message, as opposed to a result: one line on stderr, whatever users' text is in it. */
export function say(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** Any error, in a line. One from a connection that failed on every address has a code and no message. */
export function describeError(error: unknown): string {
  const [message = ""] = (failureOf(error).message || (codeOf(error) ?? "")).split("\n");
  return message;
}

export const EXIT = { failed: 1, wrongUsage: 2, partlyPublished: 3 } as const;

export function exitStatusOf(error: unknown): number {
  if (error instanceof PartlyPublished) return EXIT.partlyPublished;
  return failureOf(error).kind === "settings" ? EXIT.wrongUsage : EXIT.failed;
}
