import { buildCommandLine } from "./build-cli.ts";
import { buildCloud, publish } from "./build-cloud.ts";
import { buildDecoders } from "./build-decoders.ts";
import { buildNotices } from "./build-notices.ts";
import { compileAssembly } from "./compile-assembly.ts";

/** Builds everything in dist/ but the type declarations. */
export async function buildAll(): Promise<void> {
  await publish("dist/kernel-binary.js", await compileAssembly("core/kernel/assembly/index.ts"));
  await publish("dist/formatter-binary.js", await compileAssembly("library/export/assembly/index.ts"));
  await buildDecoders();
  await buildCloud();
  await buildCommandLine();
  await buildNotices();
}
