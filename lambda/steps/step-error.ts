import * as v from "valibot";
import type { Failure } from "../../core/job/errors.ts";
import { settingsSchema } from "../../core/job/settings.ts";
import { type Caught, FINAL_ERROR, RETRYABLE_ERROR } from "../deployment/payload.ts";

/** A failure, with the build of the step that met it. A step that is not deployed has no build. */
export type StepFailure = Failure & { readonly build?: string };

export const failureSchema = v.object({
  kind: v.picklist(["input", "settings", "limit", "output", "superseded", "fault"]),
  message: v.string(),
  line: v.optional(v.number()),
  remedies: v.optional(v.array(settingsSchema)),
  build: v.optional(v.string()),
});

// A message of this length fits easily in a state's 256 KiB, even after it has been escaped twice.
const MESSAGE_CHARACTERS = 4000;

/** Encodes a failure for the state machine. Only an error's name and message get from a function to a Catch. */
export function stepError(failure: StepFailure, cause?: unknown): Error {
  // A remedy that names every column of a wide table would not fit.
  const remedies = failure.remedies?.filter((remedy) => JSON.stringify(remedy).length <= MESSAGE_CHARACTERS);
  const message = JSON.stringify({ ...failure, message: failure.message.slice(0, MESSAGE_CHARACTERS), remedies });
  return Object.assign(new Error(message, { cause }), {
    name: failure.kind === "fault" ? RETRYABLE_ERROR : FINAL_ERROR,
  });
}

const lambdaCauseSchema = v.pipe(v.string(), v.parseJson(), v.object({ errorMessage: v.string() }));
const messageSchema = v.pipe(v.string(), v.parseJson(), failureSchema);

function messageOf({ Cause }: Caught["error"]): string {
  const cause = v.safeParse(lambdaCauseSchema, Cause);
  return cause.success ? cause.output.errorMessage : (Cause ?? "");
}

/** Decodes the failure that a step threw. Returns undefined if the caught error did not come from a step. */
export function thrownFailure(caught: Caught["error"]): StepFailure | undefined {
  const failure = v.safeParse(messageSchema, messageOf(caught));
  return failure.success ? failure.output : undefined;
}

/** The only error that a Distributed Map gives for a failed task. A task records its own error unless it is killed. */
const MAP_ERROR = "States.ExceedToleratedFailureThreshold";
const KILLED_TASK =
  "a shard or place task ended without saying why, most likely out of memory or time, or throttled or not ready for too long; " +
  "raise memory or lower shardSize, or if Lambda is throttling, lower shardConcurrency";

/** Describes an error that came from Lambda or Step Functions itself, such as a timeout. */
export function platformFailure(caught: Caught["error"]): Failure {
  if (caught.Error === MAP_ERROR) return { kind: "fault", message: `${KILLED_TASK} (${MAP_ERROR})` };
  const message = [caught.Error, messageOf(caught)].filter(Boolean).join(": ");
  return { kind: "fault", message: message.slice(0, MESSAGE_CHARACTERS) || "the execution failed and gave no cause" };
}
