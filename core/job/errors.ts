import type { Remedy } from "./settings.ts";

/**
 * - `input`: the file is at fault; mend it, or give the flag that the message names.
 * - `settings`: a flag, a prop or a `tsv2h5.json` is at fault.
 * - `limit`: the job is past a documented limit.
 * - `output`: the output cannot go where it was asked to.
 * - `superseded`: the source changed or vanished while it was being read.
 * - `fault`: anything else, such as the network or a full disk. Only this kind is worth a retry.
 */
export type ErrorKind = "input" | "settings" | "limit" | "output" | "superseded" | "fault";

/** An error as it crosses a thread, a state or a report. */
export interface Failure {
  readonly kind: ErrorKind;
  readonly message: string;
  /** The input's line, counted from 1, where one is to blame. */
  readonly line?: number;
  /** Sets of settings, each of which may mend it. Absent where the message names none. */
  readonly remedies?: readonly Remedy[];
}

export class ConversionError extends Error implements Failure {
  override readonly name = "ConversionError";
  readonly kind: ErrorKind;
  readonly line?: number;
  readonly remedies: readonly Remedy[];

  constructor(kind: ErrorKind, message: string, line?: number, remedies: readonly Remedy[] = []) {
    super(message);
    this.kind = kind;
    this.remedies = remedies;
    if (line !== undefined) this.line = line;
  }
}

export function lineError(line: number, message: string, kind: ErrorKind = "input"): ConversionError {
  return new ConversionError(kind, `line ${line}: ${message}`, line);
}

/** How V8 says that it was refused memory outside its heap. */
const NO_MEMORY = /Unable to grow instance memory|allocate (Wasm )?memory|Array buffer allocation failed/i;
const OUT_OF_MEMORY = "there is not enough memory; allow more or, on the command line, give a lower -j";

export function failureOf(error: unknown): Failure {
  if (error instanceof ConversionError) {
    const { kind, message, line, remedies } = error;
    return { kind, message, ...(line !== undefined && { line }), ...(remedies.length > 0 && { remedies }) };
  }
  const message = error instanceof Error ? error.message : String(error);
  return { kind: "fault", message: error instanceof RangeError && NO_MEMORY.test(message) ? OUT_OF_MEMORY : message };
}

export function errorOf(failure: Failure): ConversionError {
  return new ConversionError(failure.kind, failure.message, failure.line, failure.remedies);
}

/** The `code` of a system or library error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** The first line of any error. Falls back on its code, since a connection that failed on every address has no message. */
export function describeError(error: unknown): string {
  const [message = ""] = (failureOf(error).message || (codeOf(error) ?? "")).split("\n");
  return message;
}
