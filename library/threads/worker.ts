import { parentPort, workerData } from "node:worker_threads";
import type { Plan } from "../../core/engine/index.ts";
import { borrowKernel, returnKernel } from "../../core/engine/index.ts";
import { failureOf } from "../../core/job/errors.ts";
import { required } from "../../core/job/required.ts";
import { perform, type ThreadRequest } from "./thread-work.ts";
import { type Answer, SAME_PLAN, transferList } from "./worker-thread.ts";

// The main thread is still planning, so the kernel is ready for the first request.
returnKernel(borrowKernel());

let lastPlan: Plan | undefined;

function withPlan(request: ThreadRequest): ThreadRequest {
  if (!("plan" in request)) return request;
  const sent: unknown = request.plan;
  if (sent !== SAME_PLAN) lastPlan = request.plan;
  return { ...request, plan: required(lastPlan, "the last plan") };
}

const answer = (message: Answer): void =>
  parentPort?.postMessage(message, transferList("result" in message ? message.result.bytes : undefined));

parentPort?.on("message", (request: ThreadRequest) =>
  perform(withPlan(request), workerData).then(
    (result) => answer({ result }),
    (error) => answer({ failure: failureOf(error) }),
  ),
);
