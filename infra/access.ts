import { Effect, Grant, type IGrantable, PolicyStatement } from "aws-cdk-lib/aws-iam";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { QUEUE_PREFIX, RECEIPTS_FOLDER } from "../lambda/deployment/dispatch.ts";
import type { StepName } from "../lambda/deployment/payload.ts";
import type { Area, Areas } from "./buckets.ts";

export type FunctionName = StepName | "trigger" | "watch";

const ACTIONS = {
  read: ["s3:GetObject"],
  readVersion: ["s3:GetObjectVersion"],
  write: ["s3:PutObject"],
  listParts: ["s3:ListMultipartUploadParts"],
  abort: ["s3:AbortMultipartUpload"],
  remove: ["s3:DeleteObject"],
} as const;

type Verb = keyof typeof ACTIONS;
type Needs = Partial<Record<keyof Areas | "queue" | "receipts", readonly Verb[]>>;

const QUEUE: Needs = { queue: ["read", "write", "remove"], receipts: ["read", "write"] };
const FAIL: Needs = { input: ["read"], output: ["read", "write", "abort", "remove"], work: ["read", "remove"] };

/** What each function does in each area. A test compares this with the requests that the real handlers make. */
const NEEDS: Readonly<Record<FunctionName, Needs>> = {
  trigger: { input: ["read"], ...QUEUE },
  watch: { ...FAIL, ...QUEUE },
  plan: { input: ["read", "readVersion"], output: ["read", "write"], work: ["read", "write"] },
  unpack: { input: ["read", "readVersion"], work: ["read", "write", "abort"] },
  shard: { input: ["read", "readVersion"], work: ["read", "write", "abort"] },
  settle: { input: ["read", "readVersion"], output: ["write", "abort"], work: ["read", "write"] },
  place: { output: ["write"], work: ["read", "write", "abort"] },
  finish: {
    input: ["read"],
    output: ["read", "write", "listParts", "abort", "remove"],
    work: ["read", "write", "remove"],
  },
  // A run that a deployment broke is queued again.
  fail: { ...FAIL, queue: ["write"] },
};

export function grantFunction(fn: IFunction, name: FunctionName, areas: Areas): void {
  grantNeeds(fn, NEEDS[name], areas);
  // No function is granted writes to the input. This explicit denial protects it even if the input and output buckets
  // turn out at deploy time to be the same bucket.
  fn.addToRolePolicy(
    new PolicyStatement({
      effect: Effect.DENY,
      actions: [...ACTIONS.write, ...ACTIONS.remove],
      resources: [objectsOf(areas.input)],
    }),
  );
}

export function grantNeeds(grantee: IGrantable, needs: Needs, areas: Areas): Grant {
  const grants = [
    ...grantArea(grantee, areas.input, needs.input),
    ...grantArea(grantee, areas.output, needs.output),
    ...grantArea(grantee, areas.work, needs.work),
    ...grantArea(grantee, { ...areas.work, prefix: QUEUE_PREFIX }, needs.queue),
    ...grantArea(grantee, { ...areas.work, prefix: areas.work.prefix + RECEIPTS_FOLDER }, needs.receipts),
  ];
  return grants.reduce((all, grant) => all.combine(grant));
}

const objectsOf = ({ bucket, prefix }: Area) => bucket.arnForObjects(`${prefix}*`);

function grantArea(grantee: IGrantable, area: Area, verbs: readonly Verb[] = []): Grant[] {
  if (verbs.length === 0) return [];
  const allow = (actions: string[], arn: string) =>
    Grant.addToPrincipalOrResource({ grantee, actions, resourceArns: [arn], resource: area.bucket });
  const actions = verbs.flatMap((verb) => ACTIONS[verb]);
  const grants = [allow(actions, objectsOf(area))];
  // Without the right to list the bucket, S3 answers a read of a missing key with 403 in place of 404.
  if (verbs.includes("read")) grants.push(allow(["s3:ListBucket"], area.bucket.bucketArn));
  // A multipart upload decrypts its own data key, so writers need kms:Decrypt too.
  const keyActions = ["kms:Decrypt", ...(verbs.includes("write") ? ["kms:GenerateDataKey"] : [])];
  if (area.key) grants.push(area.key.grant(grantee, ...keyActions));
  return grants;
}
