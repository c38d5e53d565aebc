import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { MessageChannel, Worker } from "node:worker_threads";
import * as v from "valibot";
import { execute, type Invoke } from "../../cli/bucket/execute.ts";
import { MAX_INLINE_TASKS } from "../../lambda/deployment/fan-out.ts";
import { caughtSchema, type StepName, stateSchema } from "../../lambda/deployment/payload.ts";
import type { Minio } from "./minio.ts";
import { type S3Request, startPolicyGate, type Use } from "./policy-gate.ts";
import { listen } from "./server.ts";
import { allows, type Deployed, type DeployedFunction } from "./template.ts";

export interface Execution {
  readonly input: string;
  status: "RUNNING" | "SUCCEEDED" | "FAILED" | "ABORTED";
}

/** What a test can see of the services around the functions. */
export interface Observed {
  readonly executions: Map<string, Execution>;
  mostAtOnce: number;
  readonly events: { readonly type: string; readonly detail: unknown }[];
  /** Each line that a function wrote, parsed as JSON. */
  readonly logs: unknown[];
  /** Each distinct request that needed a permission, with the function that made it. */
  readonly uses: (Use & { readonly by: string })[];
  readonly s3Requests: S3Request[];
  /** The name of the function in each invocation. */
  readonly invocations: string[];
  /** Runs before each of an execution's tasks. It may stop the execution by giving "abort". */
  beforeTask?: (step: StepName) => Promise<"abort" | undefined>;
}

export type Cloud = Awaited<ReturnType<typeof startCloud>>;

/**
 * Runs a synthesized stack on this machine: each function's bundle on a thread with the template's environment and
 * policy, its state machine in the interpreter, and its buckets on MinIO. One small server answers for the rest of AWS.
 */
export async function startCloud(minio: Minio, stack: Deployed) {
  const observed: Observed = {
    executions: new Map(),
    mostAtOnce: 0,
    events: [],
    logs: [],
    uses: [],
    s3Requests: [],
    invocations: [],
  };
  const scratch = await mkdtemp(join(tmpdir(), "tsv2h5-cloud-"));
  const cleanups: (() => unknown)[] = [() => rm(scratch, { recursive: true, force: true })];
  const creationDate = Math.floor(Date.now() / 1000);
  const pending = new Set<Promise<unknown>>();
  const functions = new Map<string, (event: unknown) => Promise<unknown>>();
  const invoke = (name: string, event: unknown) =>
    functions.get(name)?.(event) ?? Promise.reject(new Error(`no ${name}`));

  async function runExecution(name: string, execution: Execution): Promise<void> {
    const ending = await execute(
      stack.definition,
      v.parse(stateSchema, JSON.parse(execution.input)),
      tasksOf(execution),
    );
    const error = execution.status === "RUNNING" && ending.status === "FAILED" ? ending.error.name : null;
    if (execution.status === "RUNNING") execution.status = ending.status;
    await invoke("watch", {
      "detail-type": "Step Functions Execution Status Change",
      detail: { name, error, ...execution },
    });
  }

  function tasksOf(execution: Execution): Invoke {
    let last: StepName | undefined;
    return async (step, payload) => {
      if ((await observed.beforeTask?.(step)) === "abort") execution.status = "ABORTED";
      if (execution.status === "ABORTED") throw Object.assign(new Error(), { name: "Aborted" });
      // Unlike the interpreter, a Distributed Map keeps its items' errors to itself.
      const isMasked =
        step === "fail" &&
        (last === "shard" || last === "place") &&
        v.parse(stateSchema, payload).tasks.length > MAX_INLINE_TASKS;
      if (step !== "fail") last = step;
      const error = { Error: "States.ExceedToleratedFailureThreshold", Cause: "The failure threshold was exceeded" };
      return invoke(step, isMasked ? { ...v.parse(caughtSchema, payload), error } : payload);
    };
  }

  /** Gives the answer to a call to Step Functions, EventBridge or Parameter Store, or the name of its error. */
  function answer(operation: string, body: unknown, permit: (action: string, arn: string) => boolean): object | string {
    if (operation === "StartExecution") {
      const { stateMachineArn, name, input } = v.parse(
        v.object({ stateMachineArn: v.string(), name: v.string(), input: v.string() }),
        body,
      );
      if (!permit("states:StartExecution", stateMachineArn)) return "AccessDeniedException";
      const known = observed.executions.get(name);
      if (known) return known.status === "RUNNING" && known.input === input ? {} : "ExecutionAlreadyExists";
      const execution: Execution = { input, status: "RUNNING" };
      observed.executions.set(name, execution);
      const running = [...observed.executions.values()].filter(({ status }) => status === "RUNNING");
      observed.mostAtOnce = Math.max(observed.mostAtOnce, running.length);
      const ran: Promise<unknown> = runExecution(name, execution).then(() => pending.delete(ran));
      pending.add(ran);
      return {};
    }
    if (operation === "DescribeStateMachine") {
      const { stateMachineArn } = v.parse(v.object({ stateMachineArn: v.string() }), body);
      return permit("states:DescribeStateMachine", stateMachineArn) ? { creationDate } : "AccessDeniedException";
    }
    if (operation === "PutEvents") {
      const entry = v.object({
        EventBusName: v.string(),
        Source: v.literal("tsv2h5"),
        DetailType: v.string(),
        Detail: v.string(),
      });
      const [{ EventBusName, DetailType, Detail }] = v.parse(
        v.object({ Entries: v.strictTuple([entry]) }),
        body,
      ).Entries;
      if (!permit("events:PutEvents", EventBusName)) return "AccessDeniedException";
      observed.events.push({ type: DetailType, detail: JSON.parse(Detail) });
      return { FailedEntryCount: 0 };
    }
    const { Path } = v.parse(v.object({ Path: v.string() }), body);
    return {
      Parameters: stack.propertiesOf("AWS::SSM::Parameter").filter(({ Name }) => dirname(String(Name)) === Path),
    };
  }

  async function startServices(permit: (action: string, arn: string) => boolean): Promise<string> {
    const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
      const [, operation = ""] = String(request.headers["x-amz-target"]).split(".");
      const result = answer(operation, await json(request), permit);
      response.writeHead(typeof result === "string" ? 400 : 200, { "content-type": "application/x-amz-json-1.0" });
      response.end(JSON.stringify(typeof result === "string" ? { __type: result, message: result } : result));
    });
    cleanups.push(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${await listen(server)}`;
  }

  async function startFunction({ file, exported, environment, policy }: DeployedFunction): Promise<void> {
    const record = (use: Use) => observed.uses.push({ ...use, by: exported });
    const gate = await startPolicyGate(minio.endpoint, policy, record, (request) => observed.s3Requests.push(request));
    const services = await startServices((action, arn) => {
      record({ action, arn, allowed: allows(policy, action, arn) });
      return allows(policy, action, arn);
    });
    const worker = new Worker(new URL("function-worker.mjs", import.meta.url), {
      workerData: { file, exported },
      env: { ...environment, ...envFor(gate.endpoint, services), TMPDIR: scratch },
      stdout: true,
    });
    createInterface(worker.stdout).on("line", (line) => observed.logs.push(JSON.parse(line)));
    cleanups.push(gate.stop, () => worker.terminate());
    functions.set(exported, async (event) => {
      observed.invocations.push(exported);
      const { port1, port2: port } = new MessageChannel();
      worker.postMessage({ event, port }, [port]);
      const [{ json, error }] = await once(port1, "message");
      if (error) throw Object.assign(new Error(error.message), error);
      return JSON.parse(json);
    });
  }

  const envFor = (s3: string, services: string) => ({
    ...minio.env,
    AWS_ENDPOINT_URL_S3: s3,
    AWS_ENDPOINT_URL: services,
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  });
  await Promise.all([...stack.functions.values()].map(startFunction));
  return {
    observed,
    invoke,
    /** The functions' `/tmp`. */
    scratch,
    /** What points the command line at this cloud, with every permission. */
    env: envFor(minio.endpoint, await startServices(() => true)),
    /** Waits until no execution is running. */
    async idle(): Promise<void> {
      while (pending.size > 0) await Promise.all(pending);
    },
    async stop(): Promise<void> {
      for (const cleanup of cleanups.reverse()) await cleanup();
    },
  };
}
