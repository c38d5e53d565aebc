import { type ChildProcess, spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ListBucketsCommand } from "@aws-sdk/client-s3";
import { ListExecutionsCommand, ListStateMachinesCommand, SFNClient } from "@aws-sdk/client-sfn";
import { afterAll, beforeAll, expect, it } from "vitest";
import { s3Client, s3Store } from "../../core/store/s3.ts";
import { outputOf } from "../support/program.ts";
import { freePort, untilServing } from "../support/server.ts";

let moto: ChildProcess;
let folder: string;
let endpoint: string;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "tsv2h5-deploy-"));
  const port = await freePort();
  // By name: given an address, the CDK CLI makes template URLs that moto cannot read.
  endpoint = `http://localhost:${port}`;
  moto = spawn("moto_server", ["-H", "127.0.0.1", "-p", String(port)], { stdio: ["ignore", "ignore", "pipe"] });
  await untilServing(moto, `http://127.0.0.1:${port}/moto-api/`, "moto");
});

afterAll(async () => {
  moto.kill();
  await rm(folder, { recursive: true, force: true });
});

it("bootstraps, deploys, is found by submit and status, and is destroyed with its data kept", async () => {
  const env = { AWS_ENDPOINT_URL: endpoint, CDK_HOME: folder, CDK_DISABLE_VERSION_CHECK: "true" };
  // The tests' own build has just run, and other tests are reading it.
  const quiet = ["--no-notices", "--build", "true", "--output", join(folder, "cdk.out")];
  const cdk = (...args: string[]) =>
    outputOf(process.execPath, ["node_modules/aws-cdk/bin/cdk", ...args, ...quiet], { env });
  const tsv2h5 = (...args: string[]) => outputOf(process.execPath, ["dist/cli.js", ...args], { env });

  await cdk("bootstrap");
  await cdk("deploy", "--require-approval", "never");
  // moto gives no stack outputs after a change set.
  const s3 = s3Client({ endpoint });
  const states = new SFNClient({ endpoint });
  const { Buckets = [] } = await s3.send(new ListBucketsCommand());
  const bucket = s3Store(s3, Buckets.find(({ Name }) => Name?.startsWith("tsv2h5-pipelinebucket"))?.Name ?? "");
  const [{ stateMachineArn } = {}] = (await states.send(new ListStateMachinesCommand())).stateMachines ?? [];
  const url = `s3://${bucket.bucket}`;

  // moto delivers no event and runs no execution, so the file stays in the queue.
  await bucket.put("input/a.tsv", Buffer.from("a\tb\n"));
  expect(await tsv2h5("submit", url)).toContain("submitted 1 of 1 file");
  expect(await tsv2h5("status", url)).toMatch(/^waiting +input\/a\.tsv\n$/);
  const { executions } = await states.send(new ListExecutionsCommand({ stateMachineArn }));
  expect(executions).toMatchObject([{ name: expect.stringMatching(/^a_tsv-/) }]);

  await cdk("destroy", "--force");
  expect((await states.send(new ListStateMachinesCommand())).stateMachines).toEqual([]);
  expect(await bucket.head("input/a.tsv")).toMatchObject({ size: 4 });
});
