// Starts a bundled program from the bytecode that the build made of it, which saves a third of a small conversion's time.
// Under another version of Node, V8 rejects the bytecode and compiles the source.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";
import { isMainThread } from "node:worker_threads";

const load = createRequire(import.meta.url);
const filename = load.resolve(`#dist/${isMainThread ? "main" : process.argv[2]}.program.js`);
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: readFileSync(`${filename}.cache`) });
// The source is a function. scripts/build-cli.ts names its parameters.
script.runInThisContext()(load, filename, (name: string) => import(name));
