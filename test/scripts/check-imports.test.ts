import { expect, test } from "vitest";
import { importViolations } from "../../scripts/check-imports.ts";

const check = (files) => importViolations(new Map(Object.entries(files)));
const importing = (...specifiers) => specifiers.map((specifier) => `import { a } from "${specifier}";\n`).join("");

test("imports may point down the layers, stay within a folder, and enter a lower room by a door", () => {
  const files = {
    "core/engine/plan/plan.ts": importing("../../input/cells/cell.ts", "../shard/shard.ts", "node:fs"),
    "library/threads/a.ts": importing("../../core/engine/index.ts", "../../core/job/text.ts", "../inputs/find.ts"),
    "cli/a.ts": importing("../library/convert/index.ts", "../lambda/deployment/cost.ts", "commander"),
  };
  expect(check(files)).toEqual([]);
});

const NOT_BELOW = "it is not in a lower layer";

test.each([
  ["core/job/a.ts", "../input/cell.ts", 'import { a } from "@";', NOT_BELOW],
  ["core/input/a.ts", "../hdf5/heap.ts", 'import type {\n  A,\n  B,\n} from "@";', NOT_BELOW],
  ["core/hdf5/read/a.ts", "../../store/store.ts", 'export * from "@";', NOT_BELOW],
  ["core/engine/a.ts", "../parsing.ts", 'import { a } from "@";', NOT_BELOW],
  ["library/a.ts", "../cli/main.ts", 'const a = await import("@");', NOT_BELOW],
  ["library/a.ts", "../lambda/steps/index.ts", 'import { a } from "@";', NOT_BELOW],
  ["lambda/steps/a.ts", "../handlers/handler.ts", 'import { a } from "@";', NOT_BELOW],
  ["cli/a.ts", "../test/support/python.ts", 'import { python } from "@";', NOT_BELOW],
  ["library/a.ts", "../core/engine/plan/plan.ts", 'import type { Plan } from "@";', "it is not a door of core/"],
  ["cli/a.ts", "../library/inputs/find.ts", 'const a = await import("@");', "it is not a door of library/"],
  ["infra/a.ts", "../lambda/steps/capacity.ts", 'import { a } from "@";', "it is not a door of lambda/"],
  ["lambda/steps/a.ts", "@aws-sdk/client-s3", 'import "@";', "only cli/bucket/, lambda/handlers/, core/store/ may"],
  ["cli/a.ts", "aws-cdk-lib/aws-s3", 'import { Bucket } from "@";', "only infra/ may"],
  ["library/a.ts", "commander", 'import { Command } from "@";', "only cli/ may"],
])("%s may not import %s", (path, specifier, statement, why) => {
  expect(check({ [path]: statement.replace("@", specifier) })).toEqual([
    `${path} must not import ${specifier}: ${why}`,
  ]);
});

test("a new folder of core must be given a layer", () => {
  expect(check({ "core/extra/a.ts": "" })).toEqual(["core/extra/a.ts is in no layer"]);
});

test.each([
  ["an import", 'import { a } from "./a.ts";'],
  ["a type import", 'import type { A } from "./a.ts";'],
  ["a re-export", 'export { a } from "./a.ts";'],
  ["a lazy import", 'const load = () => import("./a.ts");'],
  ["an AssemblyScript import", 'import { a } from "./a";'],
])("a cycle that is closed by %s is refused", (_, statement) => {
  const files = {
    "core/kernel/entry.ts": importing("./a.ts"),
    "core/kernel/a.ts": importing("./inner/b.ts"),
    "core/kernel/inner/b.ts": importing("../c.ts"),
    "core/kernel/c.ts": statement,
  };
  expect(check(files)).toEqual([
    "import cycle: core/kernel/a.ts > core/kernel/inner/b.ts > core/kernel/c.ts > core/kernel/a.ts",
  ]);
});

test("two ways to the same file are no cycle", () => {
  const files = { "cli/a.ts": importing("./b.ts", "./c.ts"), "cli/b.ts": importing("./c.ts"), "cli/c.ts": "" };
  expect(check(files)).toEqual([]);
});
