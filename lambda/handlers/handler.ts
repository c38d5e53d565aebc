import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { EventBridgeClient } from "@aws-sdk/client-eventbridge";
import * as v from "valibot";
import { s3Client, s3Store } from "../../core/store/s3.ts";
import { DEPLOYMENT_VARIABLE, deploymentSchema } from "../deployment/deployment.ts";
import { type Context, type Step, storesOf } from "../steps/index.ts";
import { stepError } from "../steps/step-error.ts";
import { withScratch } from "./scratch.ts";
import { deployedName, detailOf, metricsOf, sendEvent, writeLine } from "./telemetry.ts";

/** A Lambda handler that checks its payload and runs a step over S3. */
export function handlerOf<Payload, Answer>(
  schema: v.GenericSchema<unknown, Payload>,
  step: Step<Payload, Answer>,
): (event: unknown) => Promise<Answer> {
  // The context is kept between invocations, so that its clients reuse their connections.
  let context: Omit<Context, "scratch"> | undefined;
  return async (event) => {
    const payload = checked("the payload", schema, event);
    context ??= contextFromEnvironment();
    const shared = context;
    return withScratch(tmpdir(), (scratch) => step({ ...shared, scratch }, payload));
  };
}

function contextFromEnvironment(): Omit<Context, "scratch"> {
  const name = deployedName();
  const { TSV2H5_EVENT_BUS: bus, [DEPLOYMENT_VARIABLE]: json } = process.env;
  const deployment = checked(DEPLOYMENT_VARIABLE, v.pipe(v.string(), v.parseJson(), deploymentSchema), json);
  const s3 = s3Client();
  const events = new EventBridgeClient({ requestHandler: { connectionTimeout: 10_000, socketTimeout: 10_000 } });
  return {
    deployment,
    ...storesOf(deployment, (bucket, access) => s3Store(s3, bucket, access)),
    // Deployed, this file is the bundle of every function, with the kernel in it.
    build: createHash("sha256")
      .update(readFileSync(new URL(import.meta.url)))
      .digest("hex")
      .slice(0, 16),
    log: writeLine,
    async announce(report) {
      if (bus) await sendEvent(events, bus, report, detailOf(name, deployment, report));
      // Write the metrics last, so that a retry after a failure to send the event does not count the run twice.
      writeLine(metricsOf(name, report));
    },
  };
}

function checked<Value>(what: string, schema: v.GenericSchema<unknown, Value>, value: unknown): Value {
  const parsed = v.safeParse(schema, value);
  if (parsed.success) return parsed.output;
  throw stepError({ kind: "settings", message: `${what} is not valid: ${v.summarize(parsed.issues)}` });
}
