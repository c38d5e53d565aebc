import { paginateGetParametersByPath, SSMClient } from "@aws-sdk/client-ssm";
import * as v from "valibot";
import { accessFromEnvironment } from "../../core/job/bucket-access.ts";
import { ConversionError, describeError } from "../../core/job/errors.ts";
import { parseS3Url, s3Url } from "../../core/job/names.ts";
import { required } from "../../core/job/required.ts";
import { excerpt, printable } from "../../core/job/text.ts";
import { s3Client, s3Store } from "../../core/store/s3.ts";
import { type Deployment, prefixesOverlap } from "../../lambda/deployment/deployment.ts";
import { type Dispatch, type Signpost, signpostPath, signpostSchema } from "../../lambda/deployment/dispatch.ts";
import { type Context, storesOf } from "../../lambda/steps/runs.ts";
import { oneBucketDeployment } from "./default-deployment.ts";

/** The inputs that a URL names, and the deployment that they belong to. */
export interface Target extends Pick<Context, "deployment" | "input" | "output" | "work"> {
  /** An input's key, or a prefix of some. It is never shorter than the input prefix. */
  readonly key: string;
  /** How to start runs, or why no deployment was found. Without one, `replay`'s default prefixes are assumed. */
  readonly dispatch: Dispatch | { readonly missing: string };
}

export async function locate(url: string): Promise<Target> {
  const location = parseS3Url(url);
  if (location === undefined) throw new ConversionError("settings", `${excerpt(url)} is not an s3://BUCKET/KEY URL`);
  const { bucket, key } = location;

  const found = await signpostsOf(bucket);
  const signposts = "missing" in found ? [{ deployment: oneBucketDeployment(bucket), dispatch: found }] : found;
  const matches = signposts.filter(({ deployment }) => prefixesOverlap(deployment.inputPrefix, key));
  const [match, another] = matches;
  if (match === undefined) {
    const where = `${inputUrls(signposts)}${"missing" in found ? ` by default (${found.missing})` : ""}`;
    throw new ConversionError("settings", printable(`${url} holds no inputs: they are under ${where}`));
  }
  if (another)
    throw new ConversionError("settings", printable(`${url} is read by several deployments: ${inputUrls(matches)}`));

  const { deployment, dispatch } = match;
  const client = s3Client();
  return {
    deployment,
    dispatch,
    key: key.startsWith(deployment.inputPrefix) ? key : deployment.inputPrefix,
    ...storesOf(deployment, (name, access) => s3Store(client, name, access ?? accessFromEnvironment())),
  };
}

function inputUrls(signposts: readonly { readonly deployment: Deployment }[]): string {
  return signposts
    .map(({ deployment }) => s3Url({ bucket: deployment.inputBucket, key: deployment.inputPrefix }))
    .join(", ");
}

async function signpostsOf(bucket: string): Promise<Signpost[] | { missing: string }> {
  const { AWS_ENDPOINT_URL, AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL_SSM } = process.env;
  // The credentials are for another S3 server, so they must not be sent to AWS's Parameter Store.
  if (AWS_ENDPOINT_URL_S3 && !AWS_ENDPOINT_URL && !AWS_ENDPOINT_URL_SSM) {
    return { missing: "no deployment was looked for, as only S3 has an endpoint" };
  }
  const client = new SSMClient({ requestHandler: { connectionTimeout: 10_000, socketTimeout: 10_000 } });
  try {
    const signposts: Signpost[] = [];
    for await (const page of paginateGetParametersByPath({ client }, { Path: signpostPath(bucket) })) {
      for (const { Value } of page.Parameters ?? []) {
        signposts.push(v.parse(signpostSchema, JSON.parse(required(Value, "a parameter's value"))));
      }
    }
    if (signposts.length > 0) return signposts;
    return {
      missing: `no deployment in ${await client.config.region()} reads this bucket (AWS_REGION sets the region)`,
    };
  } catch (error) {
    // An S3 server answers in XML, which the SDK then fails to read as JSON.
    if (error instanceof SyntaxError) return { missing: "this server has no Parameter Store, and so no deployment" };
    return { missing: `no deployment was found, as Parameter Store could not be read: ${describeError(error)}` };
  }
}
