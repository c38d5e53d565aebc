// An output and its rejects file cannot be replaced atomically. This error reports a failure partway through.
import { ConversionError } from "../../core/job/errors.ts";
import { printable } from "../../core/job/text.ts";

/** It is `maybe` where a request got no answer. */
export type Happened = "no" | "maybe" | "yes";

/** The steps of publishing, in their order. In that order an output never stands beside another job's rejects file. */
export interface Steps {
  earlierRejectsRemoved: Happened;
  outputWritten: Happened;
  rejectsWritten: Happened;
}

export function hasChanged(steps: Steps): boolean {
  return Object.values(steps).some((step) => step !== "no");
}

function describe({ earlierRejectsRemoved, outputWritten, rejectsWritten }: Steps): string {
  if (outputWritten === "yes")
    return `was written, but its rejects file ${rejectsWritten === "no" ? "was not" : "may not have been"}`;
  if (outputWritten === "maybe") return "may or may not have been written, and no rejects file is beside it";
  return `was not written, but the earlier rejects file ${earlierRejectsRemoved === "yes" ? "was" : "may have been"} removed`;
}

/** A job failed after it had changed, or may have changed, what stands at its destination. */
export class PartlyPublished extends ConversionError {
  /** The output's location, if the new output stands there. */
  readonly output: string | undefined;

  constructor(location: string, steps: Steps, cause: string) {
    super("fault", `${printable(location)} ${describe(steps)} (${cause}); convert again with -f`);
    this.output = steps.outputWritten === "yes" ? location : undefined;
  }
}
