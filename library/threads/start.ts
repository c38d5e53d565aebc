// Starts a bundled program from the bytecode that the build made of it, which saves a third of a small conversion's time.
// Under any other Node than the build's, it compiles the source.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";
import { isMainThread } from "node:worker_threads";
import { ownBytecode } from "./bytecode.ts";

const load = createRequire(import.meta.url);
const filename = load.resolve(`#dist/${isMainThread ? "main" : process.argv[2]}.program.js`);
const cachedData = ownBytecode(readFileSync(`${filename}.cache`));
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
// The source is a function. scripts/build-cli.ts names its parameters.
script.runInThisContext()(load, filename, (name: string) => import(name));
