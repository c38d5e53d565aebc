import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { createStack } from "../../infra/stack.ts";
import { readJson } from "../release/observe.ts";
import { RELEASES } from "../release/releases.ts";
import { runProgram } from "../support/program.ts";
import { appWith } from "../support/template.ts";

/** The resources that an update from `template` would or might replace or remove, by CloudFormation's own schemas. */
async function lostByUpdate(template: object, context = {}): Promise<string[]> {
  const app = appWith(context);
  createStack(app);
  const { directory } = app.synth();
  const path = join(directory, "released.json");
  writeFileSync(path, JSON.stringify(template));
  const { status, stdout, stderr } = await runProgram(
    process.execPath,
    ["node_modules/aws-cdk/bin/cdk", "diff", "--app", directory, "--template", path, "--no-notices", "--no-color"],
    { env: { CDK_HOME: directory, CDK_DISABLE_VERSION_CHECK: "true" } },
  );
  const changes = `${stdout}${stderr}`.split("\n").filter((line) => /^\[[-+~]\] (AWS|Custom)::/.test(line));
  expect([status, changes.length > 0], stderr).toEqual([0, true]);
  return changes.filter((line) => /^\[-\]|replace/.test(line));
}

/** An update may also turn on what its release did not have. */
const NEWER = { logRetentionDays: "7", tracing: "true", vpcId: "vpc-01234567", subnetIds: "subnet-01234567" };

it.each(
  RELEASES.flatMap(({ version, folder }) => [
    { version, folder, name: "default", context: {} },
    { version, folder, name: "full-context", context: { ...NEWER, ...readJson(folder, "surface.json").context } },
  ]),
)("updates the $name stack of $version without replacing or removing anything", async ({ folder, name, context }) => {
  const template = JSON.parse(String(gunzipSync(readFileSync(join(folder, `templates/${name}.json.gz`)))));
  // A removal and a replacement are planted, to show that both would be seen.
  template.Resources.Planted = { Type: "AWS::S3::Bucket" };
  template.Resources.PipelineAbortedAlarmBDC3C40B.Properties.AlarmName = "planted";
  expect(await lostByUpdate(template, context)).toEqual([
    expect.stringMatching(/^\[-\] AWS::S3::Bucket Planted /),
    expect.stringMatching(/ PipelineAbortedAlarmBDC3C40B replace$/),
  ]);
});
