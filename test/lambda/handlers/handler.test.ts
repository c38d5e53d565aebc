import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import type { Report } from "../../../core/job/report.ts";
import { DEPLOYMENT_VARIABLE } from "../../../lambda/deployment/deployment.ts";
import { FINAL_ERROR, runSchema } from "../../../lambda/deployment/payload.ts";
import { handlerOf } from "../../../lambda/handlers/handler.ts";
import { handler as shard } from "../../../lambda/handlers/shard.ts";
import { listen } from "../../support/server.ts";
import { DEPLOYMENT } from "../steps/bucket.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const run = { id: "r", key: "input/a.tsv", etag: "e", startedAt: "2026-01-01T00:00:00.000Z" };
const succeeded: Report = {
  status: "succeeded",
  runId: "r",
  source: { location: "s3://in/input/a.tsv", bytes: 40, etag: "e" },
  output: { location: "s3://out/output/a.h5", bytes: 9000 },
  rows: 3,
  columns: Array(250_000).fill({ name: "column", type: "text" }),
  warnings: ["a warning", "another"],
  diagnostics: [
    { level: "warning", code: "stray-cells", message: "a warning", remedies: [] },
    { level: "warning", code: "stray-cells", message: "another", remedies: [] },
    { level: "note", code: "footer", message: "a note", remedies: [] },
  ],
  timings: { startedAt: run.startedAt, seconds: 1.5 },
};
const failed: Report = { ...succeeded, status: "failed", error: { kind: "input", message: "line 2: bad", line: 2 } };

/** Announces a report through a real handler, to a stand-in for EventBridge. */
async function announce(report: Report, bus: string | undefined, answer: object = { FailedEntryCount: 0 }) {
  const requests: unknown[] = [];
  const server = createServer(async (request, response) => {
    requests.push(await json(request));
    response.end(JSON.stringify(answer));
  });
  onTestFinished(() => server.close().closeAllConnections());
  vi.stubEnv("AWS_ENDPOINT_URL", `http://127.0.0.1:${await listen(server)}`);
  vi.stubEnv(DEPLOYMENT_VARIABLE, JSON.stringify(DEPLOYMENT));
  vi.stubEnv("TSV2H5_NAME", "team");
  vi.stubEnv("TSV2H5_EVENT_BUS", bus);
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  await handlerOf(runSchema, async (context) => context.announce?.(report))(run);
  const decode = (name: string, value: unknown) => (name === "Detail" ? JSON.parse(String(value)) : value);
  return {
    events: JSON.parse(JSON.stringify(requests), decode),
    lines: write.mock.calls.map(([line]) => JSON.parse(String(line))),
  };
}

test("a success gives a small event and its metrics", async () => {
  const { events, lines } = await announce(succeeded, "bus");
  const Detail = {
    ...{ deployment: "team", runId: "r", status: "succeeded", rows: 3, warnings: 2, seconds: 1.5 },
    warningCodes: ["stray-cells"],
    source: { bucket: "in", key: "input/a.tsv", bytes: 40, etag: "e" },
    output: { bucket: "out", key: "output/a.h5", bytes: 9000 },
    report: { bucket: "out", key: "output/a.tsv.report.json" },
  };
  expect(events).toEqual([
    { Entries: [{ EventBusName: "bus", Source: "tsv2h5", DetailType: "Conversion Succeeded", Detail }] },
  ]);
  const Metrics = ["Rows", "InputBytes", "Seconds", "Succeeded", "Failures", "Warnings"].map((Name) => ({ Name }));
  expect(lines).toMatchObject([
    {
      _aws: { CloudWatchMetrics: [{ Namespace: "tsv2h5", Dimensions: [["Deployment"]], Metrics }] },
      ...{ Deployment: "team", Rows: 3, InputBytes: 40, Seconds: 1.5, Succeeded: 1, Failures: 0, Warnings: 2 },
    },
  ]);
});

test("a failure's event carries its error", async () => {
  const { events, lines } = await announce(failed, "bus");
  expect(events).toMatchObject([{ Entries: [{ DetailType: "Conversion Failed", Detail: { error: failed.error } }] }]);
  expect(lines).toMatchObject([{ Succeeded: 0, Failures: 1 }]);
});

test("without a bus there are metrics and no event", async () => {
  expect(await announce(succeeded, undefined)).toMatchObject({ events: [], lines: [{ Succeeded: 1 }] });
});

test("an event that the bus refuses is an error", async () => {
  const refusal = { FailedEntryCount: 1, Entries: [{ ErrorMessage: "throttled" }] };
  await expect(announce(succeeded, "bus", refusal)).rejects.toThrow("EventBridge refused the event: throttled");
});

test("a payload of the wrong shape is refused for good", async () => {
  await expect(shard({ run, round: 0 })).rejects.toMatchObject({
    name: FINAL_ERROR,
    message: expect.stringMatching(/the payload is not valid.*task/),
  });
});
