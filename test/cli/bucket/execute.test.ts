import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { expect, it } from "vitest";
import { builtDefinition, execute } from "../../../cli/bucket/execute.ts";
import { REPORTED_ERROR } from "../../../lambda/deployment/dispatch.ts";
import { caughtSchema, firstState, type State, type StepName, taskSchema } from "../../../lambda/deployment/payload.ts";
import { stepError, thrownFailure } from "../../../lambda/steps/step-error.ts";

const run = { id: "run", key: "input/a.tsv", etag: "e", startedAt: "2026-01-01T00:00:00Z" };
const state = (next: State["next"], round = 0, tasks: number[] = []): State => ({ run, next, round, tasks });
const BAD_ROW = { kind: "input", message: "line 7: bad", line: 7 } as const;

/** Runs the built definition over made-up steps, and gives the calls that it made. */
async function executed(steps: Partial<Record<StepName, (payload: unknown) => unknown>>) {
  const calls: string[] = [];
  const ending = await execute(await builtDefinition(), firstState(run), async (step, payload) => {
    calls.push(v.is(taskSchema, payload) ? `${step} ${payload.round}.${payload.task}` : step);
    return steps[step]?.(payload) ?? null;
  });
  return { calls, status: ending.status, error: ending.status === "FAILED" ? ending.error.name : undefined };
}

it("goes where each step says, through a second round of shards", async () => {
  const plans = [state("unpack"), state("shard", 0, [0, 1, 2])];
  const settlements = [state("shard", 1, [1]), state("place", 2, [0, 1])];
  const { calls, status } = await executed({
    plan: () => plans.shift(),
    unpack: () => state("plan"),
    settle: () => settlements.shift(),
    finish: (payload) => {
      expect(payload).toEqual(state("place", 2, [0, 1]));
      return state("done");
    },
  });
  expect(calls.join(", ")).toBe(
    "plan, unpack, plan, shard 0.0, shard 0.1, shard 0.2, settle, shard 1.1, settle, place 2.0, place 2.1, finish",
  );
  expect(status).toBe("SUCCEEDED");
});

/** The kinds of state through which a fan-out of so many tasks runs, found by pointing each at a step of its own. */
async function routesOf(count: number, call: (route: string, task: number) => unknown = () => null) {
  const ROUTES = { unpack: "single", place: "inline", shard: "distributed" };
  const text = JSON.stringify(await builtDefinition());
  const definition = JSON.parse(
    text.replaceAll('"single shard"', '"was single unpack"').replaceAll('"inline shard"', '"was inline place"'),
  );
  const calls: string[] = [];
  const ending = await execute(
    definition,
    state(
      "shard",
      3,
      [...Array(count).keys()].map((n) => n + 5),
    ),
    async (step, payload) => {
      if (step === "settle") return state("done");
      if (step === "fail") return { status: "failed" };
      expect(payload).toEqual({ run, round: 3, task: expect.any(Number) });
      calls.push(`${ROUTES[step]} ${payload.task}`);
      return call(ROUTES[step], payload.task);
    },
  );
  return { calls, status: ending.status };
}

it.each([
  [0, ""],
  [1, "single"],
  [2, "inline"],
  [40, "inline"],
  [41, "distributed"],
])("runs a fan-out of %i tasks in the quickest way: %s", async (count, route) => {
  const calls = [...Array(count).keys()].map((n) => `${route} ${n + 5}`);
  expect(await routesOf(count)).toEqual({ calls, status: "SUCCEEDED" });
});

it.each(["Lambda.TooManyRequestsException", "Tsv2h5.Fault", "Lambda.ResourceNotReadyException"])(
  "hands an inline Map that keeps meeting %s to the Distributed Map",
  async (name) => {
    const { calls, status } = await routesOf(2, (route, task) =>
      route === "inline" && task === 6 ? Promise.reject(Object.assign(new Error(), { name })) : null,
    );
    expect(calls.join(", ")).toBe("inline 5, inline 6, inline 6, inline 6, distributed 5, distributed 6");
    expect(status).toBe("SUCCEEDED");
  },
);

it.each([1, 2])("hands fail the very error of one of %i tasks, with no retry", async (count) => {
  let caught: unknown;
  const { calls } = await executed({
    plan: () => state("shard", 0, [...Array(count).keys()]),
    shard: (payload) => (v.parse(taskSchema, payload).task === 0 ? Promise.reject(stepError(BAD_ROW)) : null),
    fail: (payload) => {
      caught = thrownFailure(v.parse(caughtSchema, payload).error);
      return { status: "failed" };
    },
  });
  expect(calls.filter((call) => call === "shard 0.0")).toHaveLength(1);
  expect(caught).toEqual(BAD_ROW);
});

it("hands bad input to fail with no retry, and ends as a failed execution", async () => {
  let caught: unknown;
  const outcome = await executed({
    plan: () => Promise.reject(stepError(BAD_ROW)),
    fail: (payload) => {
      caught = thrownFailure(v.parse(caughtSchema, payload).error);
      return { status: "failed" };
    },
  });
  expect(outcome).toEqual({ calls: ["plan", "fail"], status: "FAILED", error: REPORTED_ERROR });
  expect(caught).toEqual(BAD_ROW);
});

it.each(["superseded", "succeeded"])("does not fail the execution of a run that fail finds %s", async (status) => {
  const plan = () => Promise.reject(stepError({ kind: "superseded", message: "replaced" }));
  expect(await executed({ plan, fail: () => ({ status }) })).toMatchObject({ status: "SUCCEEDED" });
});

it.each([
  ["Tsv2h5.Fault", 7],
  ["Sandbox.Timedout", 3],
])("tries a step that meets %s %i times", async (name, tries) => {
  const plan = () => Promise.reject(Object.assign(new Error(), { name }));
  const { calls } = await executed({ plan, fail: () => ({ status: "failed" }) });
  expect(calls).toEqual([...Array(tries).fill("plan"), "fail"]);
});

it.each([1, 2, 41])("waits for the function of %i tasks to wake up", async (count) => {
  let failures = 10;
  const asleep = Object.assign(new Error(), { name: "Lambda.ResourceNotReadyException" });
  const { status } = await routesOf(count, (_, task) => (task === 5 && failures-- > 0 ? Promise.reject(asleep) : null));
  expect([status, failures]).toEqual(["SUCCEEDED", -1]);
});

it("outlasts throttling", async () => {
  let throttles = 20;
  const throttled = Object.assign(new Error(), { name: "Lambda.TooManyRequestsException" });
  const plan = () => (throttles-- > 0 ? Promise.reject(throttled) : state("done"));
  expect(await executed({ plan })).toMatchObject({ status: "SUCCEEDED" });
});

it("lets no shard run beside fail, or after it", async () => {
  let atWork = 0;
  let atWorkInFail: number | undefined;
  const { calls } = await executed({
    plan: () => state("shard", 0, [...Array(40).keys()]),
    shard: async (payload) => {
      if (v.parse(taskSchema, payload).task === 1) throw stepError(BAD_ROW);
      atWork++;
      await sleep(30);
      atWork--;
    },
    fail: () => {
      atWorkInFail = atWork;
      return { status: "failed" };
    },
  });
  await sleep(100);
  expect(atWorkInFail).toBe(0);
  expect(calls.at(-1)).toBe("fail");
  expect(calls.length).toBeLessThan(8);
});

it("fails past the payload limit with no Catch, as Step Functions does", async () => {
  const plan = () => state("shard", 0, [...Array(60_000).keys()]);
  expect(await executed({ plan })).toEqual({ calls: ["plan"], status: "FAILED", error: "States.DataLimitExceeded" });
});
