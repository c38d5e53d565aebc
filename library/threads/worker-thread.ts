// Starts worker threads. It needs none of the engine, so a command can start them while it is still loading that.
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { type ResourceLimits, Worker } from "node:worker_threads";
import { ConversionError, errorOf, type Failure } from "../../core/job/errors.ts";
import { MiB } from "../../core/job/limits.ts";
import { usualThreads } from "../../core/job/process-limits.ts";
import type { ThreadRequest, ThreadResult } from "./thread-work.ts";

/** A thread takes about 60 ms to start. The main thread converts this much in that time. */
export const BYTES_WORTH_STARTING = 8 * MiB;

export type Answer<Result = ThreadResult> = { readonly result: Result } | { readonly failure: Failure };

/**
 * Sent in place of a plan that the thread already has. A wide table's plan takes longer to copy than a segment
 * takes to read.
 */
export const SAME_PLAN = "same plan";

/** Does one request at a time. */
export interface Thread<Request = ThreadRequest, Result = ThreadResult> {
  run(request: Request): Promise<Result>;
  /** Resolves when the thread can no longer write anything. */
  stop(): Promise<unknown>;
}

/** The transfer list that moves `bytes` to another thread without a copy. They must not share their ArrayBuffer. */
export function transferList(bytes: Uint8Array | undefined): ArrayBuffer[] {
  return bytes?.buffer instanceof ArrayBuffer ? [bytes.buffer] : [];
}

/** @param script the program's name in `dist/`. A request's `bytes` are handed over to it, and not copied. */
export function workerThread<Request extends object = ThreadRequest, Result = ThreadResult>(
  index: number,
  script = "worker",
  resourceLimits: ResourceLimits = {},
): Thread<Request, Result> {
  // A host program's flags, such as --input-type, are not for our script.
  const worker = new Worker(createRequire(import.meta.url).resolve("#dist/start.cjs"), {
    argv: [script],
    workerData: index,
    execArgv: [],
    resourceLimits,
  });
  let death: Error | undefined;
  let lastPlan: unknown;
  let answer: ((answer: Answer<Result>) => void) | undefined;
  const die = (why: string): void => {
    death ??= new ConversionError(
      "fault",
      `a worker thread ended before its work did (${why}); try again, with a lower -j if memory is short`,
    );
    answer?.({ failure: { kind: "fault", message: death.message } });
  };
  worker.on("message", (message: Answer<Result>) => answer?.(message));
  worker.on("error", (error: Error) => die(error.message));
  worker.on("exit", (code) => die(`exit code ${code}`));
  return {
    run: (request) =>
      new Promise((resolve, reject) => {
        if (death) return reject(death);
        answer = (message) => ("result" in message ? resolve(message.result) : reject(errorOf(message.failure)));
        const bytes = "bytes" in request && request.bytes instanceof Uint8Array ? request.bytes : undefined;
        const repeatsPlan = "plan" in request && request.plan === lastPlan;
        worker.postMessage(repeatsPlan ? { ...request, plan: SAME_PLAN } : request, transferList(bytes));
        if ("plan" in request) lastPlan = request.plan;
      }),
    stop: () => worker.terminate(),
  };
}

/** Starts threads that a large file is sure to need, on the cores that the main thread leaves idle. */
export function startEarly(input: string, maxThreads = usualThreads()): Thread[] {
  let bytes = 0;
  try {
    bytes = statSync(input).size;
  } catch {
    // It may be a URL or a glob. Whatever is wrong with it is reported when it is opened.
  }
  const length = Math.min(maxThreads, usualThreads() - 1, Math.floor(bytes / BYTES_WORTH_STARTING));
  return Array.from({ length }, (_, index) => workerThread(index));
}
