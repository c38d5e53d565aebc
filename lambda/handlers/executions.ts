import {
  DescribeStateMachineCommand,
  ExecutionAlreadyExists,
  type SFNClient,
  StartExecutionCommand,
} from "@aws-sdk/client-sfn";
import * as v from "valibot";
import { required } from "../../core/job/required.ts";
import type { Store } from "../../core/store/index.ts";
import type { Dispatch } from "../deployment/dispatch.ts";
import { firstState, runSchema } from "../deployment/payload.ts";
import type { Queue } from "../steps/intake/queue.ts";

/** Returns a queue that is stored in the work bucket and starts each run as a Step Functions execution. */
export function executionQueue(client: SFNClient, work: Store, { stateMachineArn, filesInFlight }: Dispatch): Queue {
  return {
    store: work,
    filesInFlight,
    async start(run) {
      // Step Functions accepts a repeated call with the same name and identical input while the execution is running,
      // and refuses it afterwards. Parsing with the schema fixes the order of the fields, so the input is identical.
      // It must also be identical in every release, or a deployment would make running executions seem to have ended.
      const input = JSON.stringify(firstState(v.parse(runSchema, run)));
      try {
        await client.send(new StartExecutionCommand({ stateMachineArn, name: run.id, input }));
        return "running";
      } catch (error) {
        if (error instanceof ExecutionAlreadyExists) return "ended";
        throw error;
      }
    },
    async createdAt() {
      const { creationDate } = await client.send(new DescribeStateMachineCommand({ stateMachineArn }));
      return required(creationDate, "the state machine's date").getTime();
    },
  };
}
