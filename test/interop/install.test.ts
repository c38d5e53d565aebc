import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as v from "valibot";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { HALVES } from "../core/input/compressed.ts";
import { PARTS } from "../core/input/reading.ts";
import { startMinio } from "../support/minio.ts";
import { workshop } from "../support/outputs.ts";
import { outputOf, runProgram } from "../support/program.ts";

const INSTALL_TIMEOUT = 900_000;

const { path } = workshop();
/** A repository of the working tree's files. Packing rebuilds dist/, which other tests are using. */
const repository = path("repository");

const npm = (cwd: string, ...args: string[]) =>
  outputOf("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline"], { cwd });

/** The release that this checkout has, as `name@version`. */
async function pinned(name: string): Promise<string> {
  const manifest: unknown = JSON.parse(await readFile(join("node_modules", name, "package.json"), "utf8"));
  return `${name}@${v.parse(v.object({ version: v.string() }), manifest).version}`;
}

const json = <Value>(schema: v.GenericSchema<unknown, Value>, text: string) => v.parse(schema, JSON.parse(text));

/** The installed packages that an `npm query` selects, as the version at each path. */
async function queried(cwd: string, selector: string): Promise<Record<string, string>> {
  const found = json(
    v.array(v.object({ location: v.string(), version: v.string() })),
    await npm(cwd, "query", selector),
  );
  return Object.fromEntries(found.map(({ location, version }) => [location, version]));
}

beforeAll(async () => {
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    encoding: "utf8",
  });
  for (const file of files.split("\0").filter(existsSync)) await cp(file, join(repository, file));
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  const git = (...args: string[]) => outputOf("git", [...identity, ...args], { cwd: repository });
  await git("init", "--quiet");
  await git("add", ".");
  await git("commit", "--quiet", "--message", "The working tree");
});

async function packed(): Promise<string> {
  // Through a link to the folder, npm would leave out the dependencies' own dependencies.
  await outputOf("cp", ["-a", "node_modules/.", join(repository, "node_modules")]);
  const printed = await npm(repository, "pack", "--silent");
  await rm(join(repository, "node_modules"), { recursive: true });
  return join(repository, printed.trim());
}

const USE_LIBRARY = `
import { ConversionError, convert, openTable, type Table } from "tsv2h5";

const report = await convert("cities.tsv", { output: "library.h5", strings: "packed" });
const table: Table = await openTable("library.h5");
const rows: number = table.rows;
console.log(report.status, rows, table.read(1, 2, ["city"]).join());
table.close();
await openTable("cities.tsv").catch((error: unknown) => console.log(error instanceof ConversionError && error.kind));

// @ts-expect-error: were the types missing or \`any\`, this would pass, and so fail the check.
export const wrong = () => convert("cities.tsv", { strings: "tiny" });
`;

const USE_CONSTRUCT = `
import { App, Stack } from "aws-cdk-lib";
import { Tsv2h5Pipeline } from "tsv2h5/cdk";

const app = new App({ outdir: "cdk.out" });
const stack = new Stack(app, "Mine");
new Tsv2h5Pipeline(stack, "Convert", { inputPrefix: "drop/", settings: { compress: "gzip" } });
app.synth();

// @ts-expect-error: as above.
export const wrong = () => new Tsv2h5Pipeline(stack, "Wrong", { settings: { strings: "tiny" } });
`;

describe.each([
  ["a package from npm pack", packed],
  ["a git URL", async () => `git+${pathToFileURL(repository).href}`],
])("installed from %s in an empty folder", (_, specifier) => {
  const cwd = path("project");

  /** Compiles a user's TypeScript against the installed declarations, and runs it. */
  async function compileAndRun(name: string, source: string, ...flags: string[]): Promise<string> {
    await writeFile(join(cwd, `${name}.mts`), source);
    const options = ["--strict", "--module", "nodenext", "--target", "es2022", "--types", "node", ...flags];
    await outputOf(resolve("node_modules/.bin/tsc"), [...options, `${name}.mts`], { cwd });
    return outputOf(process.execPath, [`${name}.mjs`], { cwd });
  }

  beforeAll(async () => {
    await mkdir(cwd);
    await writeFile(join(cwd, "package.json"), "{}");
    await writeFile(join(cwd, "cities.tsv"), "city\tpeople\nOslo\t717710\nLima\t10092000\n");
    await npm(cwd, "install", await specifier(), await pinned("@types/node"));
  }, INSTALL_TIMEOUT);

  test("the command converts a file, and CDK was not pulled in", async () => {
    const tsv2h5 = (...args: string[]) => runProgram(join(cwd, "node_modules/.bin/tsv2h5"), args, { cwd });
    expect(await tsv2h5("convert", "cities.tsv", "-j", "2", "--shard-size", "8")).toMatchObject({ status: 0 });
    expect((await tsv2h5("export", "cities.h5")).stdout).toBe(await readFile(join(cwd, "cities.tsv"), "utf8"));
    const has = (name: string) => existsSync(join(cwd, "node_modules", name));
    expect(["aws-cdk-lib", "constructs", "esbuild", "tsv2h5/LICENSE"].filter(has)).toEqual(["tsv2h5/LICENSE"]);
  });

  test("every dependency is inside the package at the lockfile's version, so no later release can get in", async () => {
    const lockSchema = v.object({ packages: v.record(v.string(), v.object({ version: v.string() })) });
    const { packages } = json(lockSchema, await readFile("package-lock.json", "utf8"));
    const locked = Object.entries(packages).map(([path, { version }]) => [`node_modules/tsv2h5/${path}`, version]);
    const installed = await queried(cwd, "#tsv2h5 *");
    expect(Object.keys(installed)).toContain("node_modules/tsv2h5/node_modules/@smithy/core");
    expect(Object.fromEntries(locked)).toMatchObject(installed);
  });

  test("every dependency accepts the oldest Node that the package does", async () => {
    const { engines } = json(
      v.object({ engines: v.object({ node: v.string() }) }),
      await readFile("package.json", "utf8"),
    );
    const refusing = (node: string) =>
      queried(cwd, `#tsv2h5 :attr(engines, [node]):not(:semver(${node}, :attr(engines, [node]), satisfies))`);
    expect(await refusing(`${engines.node.replace(">=", "")}.0`)).toEqual({});
    expect(await refusing("18.0.0")).toHaveProperty(["node_modules/tsv2h5/node_modules/@aws-sdk/core"]);
  });

  test("the command writes to S3, and reads from it", async () => {
    const minio = await startMinio();
    onTestFinished(minio.stop);
    await minio.createBuckets("tables");
    const tsv2h5 = (...args: string[]) =>
      outputOf(join(cwd, "node_modules/.bin/tsv2h5"), args, { cwd, env: minio.env });
    await tsv2h5("convert", "cities.tsv", "-o", "s3://tables/cities.h5");
    expect(await tsv2h5("export", "s3://tables/cities.h5")).toBe(await readFile(join(cwd, "cities.tsv"), "utf8"));
  });

  test.each(["zstd", "bzip2", "xz"] as const)("the command reads %s", async (compression) => {
    await writeFile(join(cwd, compression), Buffer.concat(HALVES[compression]));
    const tsv2h5 = (...args: string[]) => outputOf(join(cwd, "node_modules/.bin/tsv2h5"), args, { cwd });
    await tsv2h5("convert", compression, "-j", "2");
    expect(await tsv2h5("export", `${compression}.h5`)).toBe(PARTS.replace("-3", "-3.0"));
  });

  test("the library imports with its types", async () => {
    expect(await compileAndRun("library", USE_LIBRARY)).toBe("succeeded 2 Lima\ninput\n");
  });

  test("the construct synthesizes in the user's own app, with its handlers already bundled", async () => {
    await npm(cwd, "install", await pinned("aws-cdk-lib"), await pinned("constructs"));
    await compileAndRun("app", USE_CONSTRUCT, "--skipLibCheck");
    const template = await readFile(join(cwd, "cdk.out/Mine.template.json"), "utf8");
    for (const text of ["AWS::StepFunctions::StateMachine", "nodejs24.x", "drop/"]) expect(template).toContain(text);
    const [asset = ""] = /asset\.[\da-f]+/.exec(await readFile(join(cwd, "cdk.out/Mine.assets.json"), "utf8")) ?? [];
    const bundled = await readFile(join(cwd, "node_modules/tsv2h5/dist/lambda/index.mjs"));
    expect(bundled.equals(await readFile(join(cwd, "cdk.out", asset, "index.mjs")))).toBe(true);
  });
});
