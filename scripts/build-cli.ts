import { readFile } from "node:fs/promises";
import { type BuildOptions, build } from "esbuild";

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

/**
 * The programs start soonest as one file of CommonJS each. A part that the source imports with `import()` still runs, and
 * requires its packages, only when it is first needed.
 */
const PROGRAMS: BuildOptions = {
  entryPoints: {
    main: "cli/main.ts",
    worker: "library/threads/worker.ts",
    "verify-worker": "library/verify/worker.ts",
  },
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  banner: { js: '"use strict";' },
  // Scanning the source is a large part of starting. Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  minifySyntax: true,
  // They use it only for `createRequire`, which also takes a path.
  define: { "import.meta.url": "__filename" },
};

const MODULES: BuildOptions = {
  entryPoints: { cli: "cli/bin.ts", index: "library/index.ts" },
  format: "esm",
  splitting: true,
};

/** The command line, the library and their workers. */
export async function buildCommandLine(): Promise<void> {
  const { dependencies } = JSON.parse(await readFile("package.json", "utf8"));
  for (const options of [PROGRAMS, MODULES]) {
    await build({
      ...options,
      outdir: "dist",
      bundle: true,
      external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
      platform: "node",
      target: "node20",
      logLevel: "warning",
    });
  }
}
