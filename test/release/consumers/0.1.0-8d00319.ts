// A program that uses the types that release 0.1.0-8d00319 added. It is type-checked and never run.
import type { Stack } from "aws-cdk-lib";
import type { Dashboard, Metric } from "aws-cdk-lib/aws-cloudwatch";
import type { ISecurityGroup, IVpc, SubnetSelection } from "aws-cdk-lib/aws-ec2";
import type { RetentionDays } from "aws-cdk-lib/aws-logs";
import { type ColumnType, type ColumnValues, convert, type Report, type Settings, type TableSource } from "tsv2h5";
import { Tsv2h5Pipeline, type Tsv2h5PipelineProps } from "tsv2h5/cdk";

/** A value that may be any member of a type. */
declare function some<T>(): T;

type Types = "category" | "date" | "timestamp" | "nullable-bool" | `nullable-${"int" | "uint"}${8 | 16 | 32 | 64}`;
some<Types>() satisfies ColumnType;
some<(number | bigint | boolean)[]>() satisfies ColumnValues;

const settings: Settings = {
  headerLines: some<number>(),
  quoteChar: some<string>(),
  escapes: some<"quotes">(),
  skipInitialSpace: some<boolean>(),
  concatenated: some<boolean>(),
  member: some<string | string[]>(),
  skipFooter: some<number>(),
  types: some<Readonly<Record<string, Types>>>(),
  dateOrder: some<"dmy" | "mdy">(),
  limit: some<number>(),
  compact: some<boolean>(),
  sparse: some<boolean>(),
  transpose: some<boolean>(),
  records: some<boolean>(),
};
const { source, dialect } = await convert("a.zip", { ...settings, force: true });
source.member satisfies string | undefined;
some<"zstd" | "bzip2" | "xz">() satisfies typeof dialect.compression;
some<"quotes">() satisfies typeof dialect.escapes;
some<Required<typeof dialect>>() satisfies {
  quoteChar: string;
  skipInitialSpace: boolean;
  trailingDelimiter: boolean;
  skippedHeaders: number;
  skippedMarks: number;
  headerLines: number;
  footerLines: number;
};
some<Required<Report>["merged"][number]>().member satisfies string | undefined;
some<TableSource>().fingerprint satisfies string | undefined;

const props: Tsv2h5PipelineProps = {
  settings,
  encryptionHeader: some<"AES256" | "aws:kms" | "aws:kms:dsse">(),
  inputBucketOwner: some<string>(),
  outputBucketOwner: some<string>(),
  dashboard: some<boolean>(),
  logRetention: some<RetentionDays>(),
  tracing: some<boolean>(),
  vpc: some<IVpc>(),
  vpcSubnets: some<SubnetSelection>(),
  securityGroups: some<readonly ISecurityGroup[]>(),
};
const pipeline = new Tsv2h5Pipeline(some<Stack>(), "Tables", props);
pipeline.dashboard satisfies Dashboard | undefined;
for (const method of ["metricQueueDepth", "metricQueueAge"] as const) {
  pipeline[method]() satisfies Metric;
  pipeline[method]({ statistic: "Maximum" }) satisfies Metric;
}

// A declaration that fails to resolve becomes `any`, and would pass all of the above.
// @ts-expect-error
({ dateOrder: 1 }) satisfies Settings;
// @ts-expect-error
({ encryptionHeader: 1 }) satisfies Tsv2h5PipelineProps;
