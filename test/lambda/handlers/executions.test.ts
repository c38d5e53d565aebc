import { SFNClient } from "@aws-sdk/client-sfn";
import { expect, test, vi } from "vitest";
import { executionQueue } from "../../../lambda/handlers/executions.ts";
import { memoryStore } from "../../core/store/memory.ts";

test("an execution's input never changes, so a run that an earlier build started is still seen to be running", async () => {
  const client = new SFNClient();
  const send = vi.spyOn(client, "send").mockResolvedValue(undefined);
  const queue = executionQueue(client, memoryStore("work"), { stateMachineArn: "arn", filesInFlight: 1 });
  await queue.start({ startedAt: "then", versionId: "v", etag: "e", key: "k", id: "i" });
  expect(send.mock.calls[0]?.[0].input).toEqual({
    stateMachineArn: "arn",
    name: "i",
    input:
      '{"run":{"id":"i","key":"k","etag":"e","versionId":"v","startedAt":"then"},"next":"plan","round":0,"tasks":[]}',
  });
});
