import { readFile } from "node:fs/promises";
import { publish } from "./build-cloud.ts";
import { compileAssembly } from "./compile-assembly.ts";

/** The folders of core/input/codecs/assembly/. */
const OWN_DECODERS = ["inflate", "zstd"];
/** The file that holds xz's WebAssembly. core/input/codecs/xz.ts says why it is taken out. */
const XZ_CARRIER = "node_modules/xz-decompress/dist/package/xz-decompress.js";

/** How every WebAssembly binary starts, in base64. */
const BINARY = /AGFzbQE[\w+/]+=*/;
const CREDITS = /^\/\*!.*?\*\/\n/s;

async function extractXz(): Promise<string> {
  const source = await readFile(XZ_CARRIER, "utf8");
  const [[binary] = [], [credits = ""] = []] = [BINARY.exec(source) ?? [], CREDITS.exec(source) ?? []];
  if (!binary) throw new Error(`${XZ_CARRIER} no longer embeds its WebAssembly in the expected way`);
  // The comment with the path is how `buildNotices` finds the package's licence.
  return `// ${XZ_CARRIER}\n${credits}export default "${binary}";\n`;
}

export async function buildDecoders(): Promise<void> {
  for (const name of OWN_DECODERS) {
    const entry = `core/input/codecs/assembly/${name}/index.ts`;
    await publish(`dist/decoders/${name}.js`, await compileAssembly(entry));
  }
  await publish("dist/decoders/xz.js", await extractXz());
}
