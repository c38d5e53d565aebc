import * as v from "valibot";

/** One upload's conversion: the input of an execution. */
export const runSchema = v.object({
  /** The execution's name. */
  id: v.pipe(v.string(), v.regex(/^[\w-]{1,80}$/)),
  /** In the deployment's input bucket, decoded. */
  key: v.string(),
  /** Without quotes. */
  etag: v.string(),
  versionId: v.optional(v.string()),
  startedAt: v.string(),
});

/**
 * What `plan`, `unpack`, `settle` and `finish` each take and return. The state machine hands one's answer to the
 * step that `next` names, and begins with `{ run, next: "plan", round: 0, tasks: [] }`. For `shard` and `place` it
 * fans out over `tasks`, discards the results, and hands the same state to `settle` and `finish` in turn.
 */
export const stateSchema = v.object({
  run: runSchema,
  next: v.picklist(["plan", "unpack", "shard", "settle", "place", "finish", "done"]),
  round: v.number(),
  tasks: v.array(v.number()),
});

/** What `shard` and `place` take: one item of a fan-out. */
export const taskSchema = v.object({ run: runSchema, round: v.number(), task: v.number() });

/** What `fail` takes: the run, and what Step Functions caught. It returns `{ status }`, as the run ended. */
export const caughtSchema = v.object({
  run: runSchema,
  error: v.object({ Error: v.optional(v.nullable(v.string())), Cause: v.optional(v.nullable(v.string())) }),
});

export type Run = Readonly<v.InferOutput<typeof runSchema>>;
export type State = Readonly<v.InferOutput<typeof stateSchema>>;
export type Task = Readonly<v.InferOutput<typeof taskSchema>>;
export type Caught = Readonly<v.InferOutput<typeof caughtSchema>>;

/** The state machine's tasks. Each is a step, a handler and a function of the same name. */
export const STEP_NAMES = ["plan", "unpack", "shard", "settle", "place", "finish", "fail"] as const;
export type StepName = (typeof STEP_NAMES)[number];

/** The input of a run's execution. */
export function firstState(run: Run): State {
  return { run, next: "plan", round: 0, tasks: [] };
}

/** The error name with which a handler reports a passing fault. The state machine retries it. */
export const RETRYABLE_ERROR = "Tsv2h5.Fault";
/** The error name with which a handler reports what no retry can mend. */
export const FINAL_ERROR = "Tsv2h5.Refused";
