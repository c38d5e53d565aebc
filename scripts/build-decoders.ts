import { publish } from "./build-cloud.ts";
import { compileAssembly } from "./compile-assembly.ts";

/** The folders of core/input/codecs/assembly/. */
const DECODERS = ["inflate", "zstd"];

export async function buildDecoders(): Promise<void> {
  for (const name of DECODERS) {
    const entry = `core/input/codecs/assembly/${name}/index.ts`;
    await publish(`dist/decoders/${name}.js`, await compileAssembly(entry));
  }
}
