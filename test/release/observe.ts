// What a user can see of a build. `record.ts` stores it for a release, and the tests look again at today's build.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { commandLine, run } from "./program.ts";

export const BUCKET_NAME = "tables";

export const keyOf = (url: string) => url.slice(`s3://${BUCKET_NAME}/`.length);
export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));
export const entryOf = (checkout: string, name: "index" | "cdk") =>
  import(pathToFileURL(join(checkout, `dist/${name}.js`)).href);

/** What `openTable` gives for a file. Values are text, since JSON has no NaN, -0 or bigint. */
export async function tableIn(checkout: string, path: string) {
  const table = await (await entryOf(checkout, "index")).openTable(path);
  try {
    const { rows, columns, sources, settings } = table;
    const read: ArrayLike<unknown>[] = table.read(0, rows);
    return {
      description: { rows, columns, sources, settings, arrays: read.map((cells) => cells.constructor.name) },
      values: read.map((cells) => Array.from(cells, (cell) => (Object.is(cell, -0) ? "-0" : String(cell)))),
    };
  } finally {
    table.close();
  }
}

/** Replays the upload of `key` to the bucket in `root`, and gives the report. */
export async function replay(checkout: string, root: string, key: string, status: number) {
  const s3 = { bucket: { name: BUCKET_NAME }, object: { key, size: 1, eTag: "0", sequencer: "1" } };
  const event = { Records: [{ eventSource: "aws:s3", eventName: "ObjectCreated:Put", s3 }] };
  writeFileSync(join(root, "event.json"), JSON.stringify(event));
  const args = ["replay", "event.json", "--root", ".", "--json", "--quiet"];
  return JSON.parse((await commandLine(checkout)(args, { cwd: root, status })).stdout);
}

/** Every spelling of every flag in the help, such as `convert -o <value>` and `convert --force`. */
export async function flagsOf(checkout: string): Promise<string[]> {
  const helpOf = async (...command: string[]) => (await commandLine(checkout)([...command, "--help"])).stdout;
  const flagsIn = (command: string, help: string) =>
    [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( <)?/gm)].flatMap(([, short, long, value]) =>
      [short, long].filter(Boolean).map((flag) => `${command} ${flag}${value ? " <value>" : ""}`),
    );
  const help = await helpOf();
  const commands = [...help.matchAll(/^ {2}(?!tsv2h5 |help )([a-z][\w-]*) /gm)].map(([, name]) => String(name));
  const flags = await Promise.all(commands.map(async (command) => flagsIn(command, await helpOf(command))));
  return [...flagsIn("tsv2h5", help), ...flags.flat()];
}

/** The names that the two entries export, and the methods of the construct. */
export async function exportsOf(checkout: string): Promise<string[]> {
  const [library, cdk] = [await entryOf(checkout, "index"), await entryOf(checkout, "cdk")];
  const { bin, exports } = readJson(checkout, "package.json");
  return [
    ...Object.entries(bin).map(([name, path]) => `command ${name}: ${path}`),
    ...Object.keys(exports).map((name) => `entry ${name}`),
    ...Object.keys(library).map((name) => `tsv2h5: ${name}`),
    ...Object.keys(cdk).map((name) => `tsv2h5/cdk: ${name}`),
    ...Object.getOwnPropertyNames(cdk.Tsv2h5Pipeline.prototype).map((name) => `Tsv2h5Pipeline.${name}`),
  ];
}

/** Every context key, each with a value that can be recognized in the template. */
export const FULL_CONTEXT = {
  stackName: "Named",
  inputBucket: "given-input",
  outputBucket: "given-output",
  inputPrefix: "dropped/",
  outputPrefix: "converted/",
  encryptionKeyArn: "arn:aws:kms:us-east-1:111122223333:key/11111111-2222-3333-4444-555555555555",
  settings: '{"nulls":["given-null"]}',
  memoryMiB: "3001",
  shardConcurrency: "173",
  filesInFlight: "37",
  maxInputGiB: "5",
  alarmTopicArn: "arn:aws:sns:us-east-1:111122223333:given-topic",
  encryptionHeader: "aws:kms:dsse",
  inputBucketOwner: "444455556666",
  outputBucketOwner: "777788889999",
  dashboard: "false",
  logRetentionDays: "545",
  tracing: "true",
  vpcId: "vpc-01234567",
  subnetIds: "subnet-01234567",
  securityGroupIds: "sg-01234567",
};

/** The template that `cdk synth` makes: it runs the app that cdk.json names, with these variables. */
export async function templateOf(checkout: string, given: Readonly<Record<string, string>> = {}) {
  const { app, context } = readJson(checkout, "cdk.json");
  const folder = mkdtempSync(join(tmpdir(), "tsv2h5-release-"));
  try {
    const env = { CDK_OUTDIR: folder, CDK_CONTEXT_JSON: JSON.stringify({ ...context, ...given }) };
    const [program, ...args] = app.split(" ");
    await run(program, args, { cwd: checkout, env });
    return readJson(folder, `${given.stackName ?? "Tsv2h5"}.template.json`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** CloudFormation replaces a resource whose logical id changes. */
export function logicalIdsOf(template: { Resources: Record<string, { Type: string }>; Outputs: object }): string[] {
  return [
    ...Object.entries(template.Resources).map(([id, { Type }]) => `${id}: ${Type}`),
    ...Object.keys(template.Outputs).map((id) => `${id}: output`),
  ];
}
