import { readFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { type BuildOptions, build } from "esbuild";
import { stamped } from "../library/threads/bytecode.ts";
import { publish } from "./build-cloud.ts";

/** What every conversion loads, and what CommonJS cannot require on every Node that is supported. */
const BUNDLED = [
  "@petamoriken/float16",
  "commander",
  "csv-parse",
  "fastest-levenshtein",
  "p-map",
  "string-width",
  "valibot",
];

const COMMON_JS: BuildOptions = {
  format: "cjs",
  // They use it only for `createRequire`, which also takes a path.
  define: { "import.meta.url": "__filename" },
};

const STARTER: BuildOptions = {
  ...COMMON_JS,
  entryPoints: ["library/threads/start.ts"],
  outExtension: { ".js": ".cjs" },
};

/**
 * Each program is one function, which the starter calls. A part that the source imports with `import()` still runs, and
 * requires its packages, only when it is first needed.
 */
const PROGRAMS: BuildOptions = {
  ...COMMON_JS,
  entryPoints: {
    main: "cli/main.ts",
    worker: "library/threads/worker.ts",
    "verify-worker": "library/verify/worker.ts",
  },
  outExtension: { ".js": ".program.js" },
  banner: { js: '(function (require, __filename, importPackage) {"use strict";' },
  footer: { js: "})" },
  // Reading the source is a part of starting. Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  minifySyntax: true,
};

const MODULES: BuildOptions = {
  entryPoints: { cli: "cli/bin.ts", index: "library/index.ts" },
  format: "esm",
  splitting: true,
};

/** V8's bytecode for all of a program's functions. It accepts that only under the flags with which it was saved. */
function bytecodeOf(source: string): Buffer {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** The command line, the library and their workers. */
export async function buildCommandLine(): Promise<void> {
  const { dependencies } = JSON.parse(await readFile("package.json", "utf8"));
  const shared: BuildOptions = {
    outdir: "dist",
    bundle: true,
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
    platform: "node",
    target: "node20",
    logLevel: "warning",
  };
  for (const options of [STARTER, MODULES]) await build({ ...shared, ...options });
  for (const { path, text } of (await build({ ...shared, ...PROGRAMS, write: false })).outputFiles) {
    // Code that is run from bytecode cannot use `import()` itself.
    const source = text.replaceAll(/\bimport\("/g, 'importPackage("');
    await publish(path, source);
    await publish(`${path}.cache`, stamped(bytecodeOf(source)));
  }
}
