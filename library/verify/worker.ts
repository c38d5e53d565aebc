import { parentPort } from "node:worker_threads";
import { failureOf } from "../../core/job/errors.ts";
import { required } from "../../core/job/required.ts";
import { type OutputFile, openOutputFile } from "../reader/file.ts";
import type { Answer } from "../threads/worker-thread.ts";
import { TableChecker } from "./checker.ts";
import type { Request, Result } from "./threads.ts";

let open: { readonly stored: OutputFile; readonly checker: TableChecker } | undefined;

async function perform(request: Request): Promise<Result> {
  if ("path" in request) {
    const stored = await openOutputFile(request.path, request.name);
    open = { stored, checker: new TableChecker(stored) };
  } else if ("close" in request) {
    open?.stored.file.close();
    open = undefined;
  } else {
    const { checker } = required(open, "an open output");
    if ("bytes" in request) return { split: await checker.split(request) };
    if ("placement" in request) return { comparison: await checker.compare(request.placement) };
    await checker.begin(request.task);
  }
  return {};
}

function answer(message: Answer<Result>): void {
  const memory = "result" in message ? message.result.split?.bytes.buffer : undefined;
  parentPort?.postMessage(message, memory instanceof ArrayBuffer ? [memory] : []);
}

parentPort?.on("message", (request: Request) =>
  perform(request).then(
    (result) => answer({ result }),
    (error) => answer({ failure: failureOf(error) }),
  ),
);
