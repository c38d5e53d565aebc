// Builds dist/, unless neither it nor the source has changed since the last build.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SOURCE_FOLDERS = ["core", "library", "cli", "lambda", "infra", "scripts"];
/** npm lists what is installed in node_modules/.package-lock.json. */
const CONFIGURATION = ["package.json", "tsconfig.json", "cdk.json", "node_modules/.package-lock.json"];
const LAST_BUILD = ".cache/last-build";

function filesIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return names.map((name) => join(folder, name)).filter((path) => statSync(path).isFile());
}

function digestOf(paths: readonly string[]): string {
  const hash = createHash("sha256");
  for (const path of paths.toSorted()) hash.update(`\0${path}\0`).update(readFileSync(path));
  return hash.digest("hex");
}

/** The declarations in dist/types are built apart, by build-types.ts. */
const builtFiles = () => filesIn("dist").filter((path) => !path.startsWith(join("dist", "types")));

const source = digestOf([...SOURCE_FOLDERS.flatMap(filesIn), ...CONFIGURATION.filter(existsSync)]);
// The programs' bytecode is for one version of Node.
const state = () => `${source} ${process.version} ${digestOf(builtFiles())}\n`;

if (!existsSync(LAST_BUILD) || readFileSync(LAST_BUILD, "utf8") !== state()) {
  // Loading the compilers takes seconds.
  const { buildAll } = await import("./build-all.ts");
  await buildAll();
  mkdirSync(".cache", { recursive: true });
  writeFileSync(LAST_BUILD, state());
}
