import * as v from "valibot";
import { deploymentSchema } from "./deployment.ts";

/** The environment variable in which the functions that start executions find their `Dispatch`, as JSON. */
export const DISPATCH_VARIABLE = "TSV2H5_DISPATCH";

/** Where a deployment's runs go, and how many may be there at once. */
export const dispatchSchema = v.object({ stateMachineArn: v.string(), filesInFlight: v.number() });

/** What a deployment leaves in Parameter Store, so that the command line can find it from an `s3://` URL. */
export const signpostSchema = v.object({ deployment: deploymentSchema, dispatch: dispatchSchema });

export type Dispatch = Readonly<v.InferOutput<typeof dispatchSchema>>;
export type Signpost = Readonly<v.InferOutput<typeof signpostSchema>>;

/** The path in Parameter Store under which each deployment that reads from a bucket has its signpost. */
export function signpostPath(inputBucket: string): string {
  return `/tsv2h5/${inputBucket}`;
}

/** Where the queue lives in the work bucket. Unlike work objects, it never expires. */
export const QUEUE_PREFIX = "queue/";

/** Where, among the work objects, each upload that was queued has its receipt. */
export const RECEIPTS_FOLDER = "receipts/";

/** The error with which an execution ends once `fail` has reported it. */
export const REPORTED_ERROR = "Tsv2h5.ConversionFailed";
