import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { SFNClient } from "@aws-sdk/client-sfn";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderStore } from "../../../core/store/folder.ts";
import { DISPATCH_VARIABLE } from "../../../lambda/deployment/dispatch.ts";
import { deployedQueue } from "../../../lambda/handlers/deployed-queue.ts";
import { executionQueue } from "../../../lambda/handlers/executions.ts";
import { listen } from "../../support/server.ts";

test("an execution is started without the trace header by which Lambda would take the queue for a loop", async () => {
  const headers: unknown[] = [];
  const server = createServer((request, response) => {
    headers.push(request.headers["x-amzn-trace-id"]);
    response.end("{}");
  });
  onTestFinished(() => {
    server.close().closeAllConnections();
    vi.unstubAllEnvs();
  });
  const trace = "Root=1-5759e988-bd862e3fe1be46a994272793;Sampled=0;Lineage=1:43e12f0f:15";
  const dispatch = { stateMachineArn: "arn", filesInFlight: 1 };
  vi.stubEnv("AWS_ENDPOINT_URL", `http://127.0.0.1:${await listen(server)}`);
  vi.stubEnv("AWS_LAMBDA_FUNCTION_NAME", "watch");
  vi.stubEnv("_X_AMZN_TRACE_ID", trace);
  vi.stubEnv(DISPATCH_VARIABLE, JSON.stringify(dispatch));
  const work = folderStore(tmpdir(), "unused");
  const run = { id: "r", key: "input/a.tsv", etag: "e", startedAt: "2026-01-01T00:00:00.000Z" };

  // A plain client does send it.
  await executionQueue(new SFNClient(), work, dispatch).start(run);
  await deployedQueue(work).start(run);
  expect(headers).toEqual([trace, undefined]);
});
