import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import * as v from "valibot";
import { MiB } from "../core/job/limits.ts";
import { type AnyShape, type Extent, type Generated, generate } from "./generate.ts";
import { CACHE, ROOT, say } from "./workspace.ts";

export interface Input extends Generated {
  readonly shape: AnyShape;
  readonly path: string;
  /** On disk, which for gzip is less than `bytes`. */
  readonly fileBytes: number;
}

/** Part of each cached input's name, so that a change to a generator is never measured with the old data. */
async function generatorsHash(): Promise<string> {
  const folder = join(ROOT, "bench/shapes");
  const hash = createHash("sha256");
  for (const name of (await readdir(folder)).sort()) hash.update(await readFile(join(folder, name)));
  return hash.digest("hex").slice(0, 8);
}

/** Generates an input unless it is cached, and reads it once so that no contender pays for the disk. */
export async function cachedInput(
  stem: string,
  extension: string,
  write: (path: string) => Promise<Generated>,
): Promise<Omit<Input, "shape">> {
  const folder = join(CACHE, "inputs");
  const name = `${stem}-${await generatorsHash()}${extension}`;
  const [path, partial, facts] = [join(folder, name), join(folder, `partial-${name}`), join(folder, `${name}.json`)];
  if (!existsSync(path) || !existsSync(facts)) {
    say(`generating ${name}`);
    await mkdir(folder, { recursive: true });
    await writeFile(facts, JSON.stringify(await write(partial)));
    await rename(partial, path);
  }
  await finished(createReadStream(path, { highWaterMark: 4 * MiB }).resume());
  const generated = v.parse(
    v.object({ rows: v.number(), bytes: v.number() }),
    JSON.parse(await readFile(facts, "utf8")),
  );
  return { ...generated, path, fileBytes: (await stat(path)).size };
}

export async function inputOf(shape: AnyShape, extent: Extent, gzip = false): Promise<Input> {
  const size = extent.rows === undefined ? `${extent.bytes}-bytes` : `${extent.rows}-rows`;
  const write = (path: string) => generate(shape, path, extent);
  return { ...(await cachedInput(`${shape}-${size}`, gzip ? ".tsv.gz" : ".tsv", write)), shape };
}
