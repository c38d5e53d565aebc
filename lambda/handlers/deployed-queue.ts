import { SFNClient } from "@aws-sdk/client-sfn";
import * as v from "valibot";
import type { Store } from "../../core/store/index.ts";
import { DISPATCH_VARIABLE, dispatchSchema } from "../deployment/dispatch.ts";
import type { Queue } from "../steps/intake/queue.ts";
import { executionQueue } from "./executions.ts";

let client: SFNClient | undefined;

/** Returns the queue of the deployment that this function's environment describes. */
export function deployedQueue(work: Store): Queue {
  client ??= statesClient();
  const dispatch = v.parse(v.pipe(v.string(), v.parseJson(), dispatchSchema), process.env[DISPATCH_VARIABLE]);
  return executionQueue(client, work, dispatch);
}

function statesClient(): SFNClient {
  const states = new SFNClient({
    maxAttempts: 6,
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 10_000 },
  });
  // Watch starts an execution whose end calls watch again. Lambda follows such a chain by its trace header, and may cut
  // it after 16 calls. Without the header each execution begins a chain, and a trace, of its own.
  states.middlewareStack.removeByTag("RECURSION_DETECTION");
  return states;
}
