import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { STEP_NAMES } from "../lambda/deployment/payload.ts";

/** Builds what the construct deploys and what `replay` runs. The kernel must be built first. */
export async function buildCloud(): Promise<void> {
  await Promise.all([
    bundleHandlers(),
    bundleInterpreter(),
    bundle("dist/cdk.js", { entryPoints: ["infra/index.ts"], packages: "external" }),
    writeDefinition(),
  ]);
}

async function writeDefinition(): Promise<void> {
  // Loading CDK takes a second or two, which esbuild can use if it has started by then.
  const { synthesizeDefinition } = await import("./synthesize-definition.ts");
  await publish("dist/state-machine.json", `${JSON.stringify(synthesizeDefinition(), null, 2)}\n`);
}

// Bundled CommonJS code calls `require` for Node's own modules, and an ES module has none.
const REQUIRE = `import { createRequire as createBundleRequire } from "node:module";
const require = createBundleRequire(import.meta.url);`;

/** One bundle exports every handler under its name, so that the package and a deployment carry h5wasm once. */
function bundleHandlers(): Promise<void> {
  const exported = (name: string) => `export { handler as ${name} } from "./${name}.ts";`;
  return bundle("dist/lambda/index.mjs", {
    stdin: { contents: ["trigger", "watch", ...STEP_NAMES].map(exported).join("\n"), resolveDir: "lambda/handlers" },
    mainFields: ["module", "main"],
    banner: { js: REQUIRE },
  });
}

/**
 * aws-local-stepfunctions asks for Node 22, and brings a Lambda client of an unbounded version. Bundled, it needs
 * neither: `replay` gives it a function for every task, and the one thing that Node 20 lacks is filled in.
 */
function bundleInterpreter(): Promise<void> {
  const withResolvers = `function withResolvers() {
  const resolvers = {};
  resolvers.promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return resolvers;
}`;
  return bundle("dist/interpreter.js", {
    stdin: { contents: 'export { ExecutionError, StateMachine } from "aws-local-stepfunctions";', resolveDir: "." },
    define: { "Promise.withResolvers": "withResolvers" },
    banner: { js: withResolvers },
    plugins: [leftOut(/^(@aws-sdk\/|asl-validator$)/)],
  });
}

function leftOut(filter: RegExp): Plugin {
  return {
    name: "left-out",
    setup(builder) {
      builder.onResolve({ filter }, ({ path }) => ({ path, namespace: "left-out" }));
      builder.onLoad({ filter, namespace: "left-out" }, () => ({ contents: "module.exports = {};" }));
    },
  };
}

async function bundle(outfile: string, options: BuildOptions): Promise<void> {
  const { outputFiles } = await build({
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    logLevel: "warning",
    ...options,
    outfile,
    write: false,
  });
  for (const { path, text } of outputFiles) await publish(path, text);
}

/** Replaces a file in one step, since a test or a deployment may be reading it. */
export async function publish(path: string, text: string | Uint8Array): Promise<void> {
  if (text === (await readFile(path, "utf8").catch(() => undefined))) return;
  const staged = `dist/.staged-${crypto.randomUUID()}`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(staged, text);
  await rename(staged, path);
}
