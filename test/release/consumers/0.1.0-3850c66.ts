// A program that uses every type of release 0.1.0-3850c66. It is type-checked and never run.
// Unions may gain members, so it checks that each still has its old ones, and not that it has no others.
import { Size, type Stack } from "aws-cdk-lib";
import type { Alarm, Metric } from "aws-cdk-lib/aws-cloudwatch";
import type { IEventBus, IRuleTarget, Rule } from "aws-cdk-lib/aws-events";
import type { Grant, IGrantable } from "aws-cdk-lib/aws-iam";
import type { IKey } from "aws-cdk-lib/aws-kms";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import type { IStateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";
import {
  type Batch,
  type BatchOptions,
  type Column,
  type ColumnType,
  type ColumnValues,
  type Conversion,
  ConversionError,
  type ConvertOptions,
  convert,
  type ErrorKind,
  openTable,
  type Progress,
  type Report,
  type Settings,
  type Table,
  type TableSource,
} from "tsv2h5";
import { type Settings as PipelineSettings, Tsv2h5Pipeline, type Tsv2h5PipelineProps } from "tsv2h5/cdk";

/** A value that may be any member of a type. */
declare function some<T>(): T;

type Types = "text" | "bool" | `${"int" | "uint"}${8 | 16 | 32 | 64}` | `float${16 | 32 | 64}`;
some<Types>() satisfies ColumnType;
some<"input" | "settings" | "limit" | "output" | "superseded" | "fault">() satisfies ErrorKind;
some<"running" | "succeeded" | "failed" | "superseded">() satisfies Report["status"];
some<string[] | boolean[] | Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer>>() satisfies ColumnValues;
some<
  Int8Array<ArrayBuffer> | Int16Array<ArrayBuffer> | Int32Array<ArrayBuffer> | BigInt64Array<ArrayBuffer>
>() satisfies ColumnValues;
some<
  Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer> | BigUint64Array<ArrayBuffer>
>() satisfies ColumnValues;

const settings: Settings = {
  delimiter: some<string>(),
  header: some<boolean>(),
  columns: some<string[]>(),
  quotes: some<"auto" | "none" | "csv">(),
  escapes: some<"none" | "backslash">(),
  decimal: some<"." | ",">(),
  encoding: some<string>(),
  skipLines: some<number>(),
  comment: some<string>(),
  nulls: some<string[]>(),
  types: some<Readonly<Record<string, Types>>>(),
  allText: some<boolean>(),
  badRows: some<"stop" | "skip" | "pad">(),
  select: some<string[]>(),
  strings: some<"vlen" | "fixed" | "packed">(),
  compress: some<string>(),
  matrix: some<string[]>(),
  anndata: some<boolean>(),
  extension: some<string>(),
  shardSize: some<number>(),
};

const options: ConvertOptions = {
  ...settings,
  output: some<string | undefined>(),
  force: some<boolean | undefined>(),
  workers: some<number | undefined>(),
  signal: some<AbortSignal | undefined>(),
  onProgress: (progress) => {
    progress satisfies Progress;
    progress satisfies { bytes: number; totalBytes: number };
  },
};
await convert("a.tsv");
const conversion: Conversion = await convert(some<readonly string[]>(), options);
conversion satisfies { rows: number; skippedRows: number; paddedRows: number; notes: readonly string[] };
conversion satisfies { output: { location: string }; columns: readonly object[]; dialect: object };

const report: Report = conversion;
report satisfies {
  status: string;
  warnings: readonly string[];
  source: { location: string };
  timings: { startedAt: string };
};
declare const full: Required<Report>;
full satisfies { rows: number; skippedRows: number; paddedRows: number; notes: readonly string[] };
full satisfies { rejects: string; runId: string; settings: Settings; merged: readonly Report["source"][] };
some<Required<Report["source"]>>() satisfies { location: string; bytes: number; etag: string; versionId: string };
some<Required<Report["timings"]>>() satisfies { startedAt: string; finishedAt: string; seconds: number };
some<Required<typeof full.output>>() satisfies { location: string; bytes: number };
some<Required<typeof full.error>>() satisfies { kind: ErrorKind; message: string; line: number };
some<Required<(typeof full.columns)[number]>>() satisfies { name: string; type: ColumnType; matrix: string };
full.dialect satisfies {
  compression: string;
  encoding: string;
  delimiter: string;
  header: boolean;
  skippedLines: number;
};
full.dialect satisfies { newline: string; quotes: string; escapes: string };
full.dialect.comment satisfies string | undefined;
some<"none" | "gzip">() satisfies typeof full.dialect.compression;
some<"lf" | "cr">() satisfies typeof full.dialect.newline;
some<"none" | "csv">() satisfies typeof full.dialect.quotes;
some<"none" | "backslash">() satisfies typeof full.dialect.escapes;
// A program may make a report of its own, so no new field may be required.
({ status: "running", source: { location: "-" }, warnings: [], timings: { startedAt: "" } }) satisfies Report;

const table: Table = await openTable("a.h5");
table satisfies { rows: number; columns: readonly Column[]; sources: readonly TableSource[]; settings: Settings };
some<Column>() satisfies { name: string; type: ColumnType; sourcePosition: number };
some<Required<Column>>() satisfies { sourceName: string; matrix: string };
some<TableSource>() satisfies { name: string; firstRow: number; rows: number; dialect: typeof full.dialect };
some<TableSource>().bytes satisfies number | undefined;
table.read(0, 2) satisfies ColumnValues[];
for (const values of table.read(0, 2, some<readonly string[]>())) {
  values.length satisfies number;
  for (const cell of values) cell satisfies string | boolean | number | bigint;
}
const batchOptions: BatchOptions = { start: 0, end: 9, names: some<readonly string[]>(), bytes: 1024 };
table.batches() satisfies Generator<Batch, void>;
for (const batch of table.batches(batchOptions))
  batch satisfies { start: number; end: number; values: readonly ColumnValues[] };
table.close();

new ConversionError("fault", "message") satisfies Error;
const error = new ConversionError("input", "message", 3);
error satisfies { name: "ConversionError"; kind: ErrorKind; message: string };
error.line satisfies number | undefined;

const props: Tsv2h5PipelineProps = {
  inputBucket: some<IBucket>(),
  inputPrefix: some<string>(),
  outputBucket: some<IBucket>(),
  outputPrefix: some<string>(),
  encryptionKey: some<IKey>(),
  settings: settings satisfies PipelineSettings,
  memory: Size.gibibytes(2),
  shardConcurrency: some<number>(),
  filesInFlight: some<number>(),
  maxInputSize: Size.gibibytes(2),
  eventBus: some<IEventBus>(),
  alarmTopic: some<ITopic>(),
};
new Tsv2h5Pipeline(some<Stack>(), "Bare") satisfies Construct;
new Tsv2h5Pipeline(some<Stack>(), "Empty", {});
const pipeline = new Tsv2h5Pipeline(some<Construct>(), "Tables", props);
pipeline satisfies { inputBucket: IBucket; inputPrefix: string; outputBucket: IBucket; outputPrefix: string };
pipeline satisfies { stateMachine: IStateMachine; deadLetterQueue: IQueue; alarms: readonly Alarm[] };
for (const method of ["grantUpload", "grantReadOutput", "grantOperate"] as const) {
  pipeline[method](some<IGrantable>()) satisfies Grant;
}
for (const method of ["onSucceeded", "onFailed"] as const) {
  pipeline[method]("Bare") satisfies Rule;
  pipeline[method]("Aimed", { target: some<IRuleTarget>() }) satisfies Rule;
}
for (const method of ["metricSucceeded", "metricFailed", "metricRows", "metricInputBytes", "metricSeconds"] as const) {
  pipeline[method]() satisfies Metric;
  pipeline[method]({ statistic: "Maximum" }) satisfies Metric;
}

// A declaration that fails to resolve becomes `any`, and would pass all of the above.
// @ts-expect-error
({ strings: 1 }) satisfies Settings;
// @ts-expect-error
report.status satisfies number;
// @ts-expect-error
table.rows satisfies string;
// @ts-expect-error
pipeline.inputPrefix satisfies number;
