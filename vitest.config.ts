import { existsSync } from "node:fs";
import { defineConfig } from "vitest/config";

const shared = { setupFiles: ["test/support/offline.ts"], testTimeout: 120_000, hookTimeout: 120_000 };

/** The unit tests whose results can depend on Node's version. CI runs these a second time, on the Node that Lambda has. */
const RUNTIME_TESTS = [
  // The built command line and library, end to end: module loading, workers, pipes, signals and files.
  "test/release/",
  "test/library/convert/convert.test.ts",
  "test/library/convert/faults.test.ts",
  "test/cli/start-up.test.ts",
  "test/cli/terminal.test.ts",
  "test/cli/bucket/replay.test.ts",
  "test/library/threads/parallel-unpack.test.ts",
  // What runs in Lambda, with its records in V8's serialization.
  "test/lambda/handlers/",
  "test/lambda/steps/pipeline.test.ts",
  // What calls zlib, text decoders, Unicode tables, streams or the file system.
  "test/core/input/bytes.test.ts",
  "test/core/input/codecs.test.ts",
  "test/core/job/text.test.ts",
  "test/core/store/",
  "test/library/inputs/",
];
const moved = RUNTIME_TESTS.filter((path) => !existsSync(new URL(path, import.meta.url)));
if (moved.length > 0) throw new Error(`RUNTIME_TESTS in vitest.config.ts names what is not there: ${moved.join(", ")}`);

export default defineConfig({
  test: {
    projects: [
      { test: { ...shared, name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/interop/**"] } },
      { test: { ...shared, name: "interop", include: ["test/interop/**/*.test.ts"], testTimeout: 600_000 } },
      {
        test: {
          ...shared,
          name: "runtime",
          include: RUNTIME_TESTS.map((path) => path.replace(/\/$/, "/**/*.test.ts")),
        },
      },
    ],
  },
});
