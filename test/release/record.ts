// Writes the fixtures of a release: npx tsx test/release/record.ts CHECKOUT NAME. README.md says what it needs.
import "../support/offline.ts";
import { deepStrictEqual } from "node:assert";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { BUCKET_SETTINGS, CASES, type Input, UPLOADS } from "./cases.ts";
import {
  BUCKET_NAME,
  exportsOf,
  FULL_CONTEXT,
  flagsOf,
  keyOf,
  logicalIdsOf,
  readJson,
  replay,
  tableIn,
  templateOf,
} from "./observe.ts";
import { commandLine, run } from "./program.ts";

const [, , given, release] = process.argv;
if (given === undefined || release === undefined) throw new Error("give the folder of a built release, and its name");
const checkout = resolve(given);
const folder = fileURLToPath(new URL(`fixtures/${release}`, import.meta.url));
if (existsSync(folder)) throw new Error(`${folder} exists, and a release's fixtures never change`);

const scratch = mkdtempSync(join(tmpdir(), "tsv2h5-release-"));
const tsv2h5 = (...args: string[]) => commandLine(checkout)(args, { cwd: folder });

function write(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, path.endsWith(".gz") ? gzipSync(content, { level: 9 }) : content);
}

const COMPRESSORS: Readonly<Record<string, string>> = { ".zst": "zstd", ".bz2": "bzip2", ".xz": "xz" };

async function writeInput(path: string, input: Input): Promise<void> {
  // Several cases share an input.
  if (existsSync(path)) return;
  const cwd = mkdtempSync(join(scratch, "input-"));
  if (typeof input !== "string") {
    for (const [member, text] of Object.entries(input)) write(join(cwd, member), text);
    const members = Object.keys(input);
    if (path.endsWith(".zip")) await run("zip", ["-X", path, ...members], { cwd });
    else await run("tar", ["--numeric-owner", "-czf", path, ...members], { cwd });
    return;
  }
  const compressor = COMPRESSORS[extname(path)];
  write(join(cwd, "plain"), input);
  write(path, compressor ? (await run(compressor, ["-c", "plain"], { cwd })).bytes : input);
}

/** Records what the release says about an output, then compresses the file, which is mostly zeros. */
async function recordOutput(name: string, file: string, inputs: string[], values: unknown, report: unknown) {
  const table = await tableIn(checkout, join(folder, file));
  deepStrictEqual(table.values, values, `the release does not give the intended values for ${name}`);
  const expected = {
    file,
    inputs,
    report,
    ...table,
    inspect: JSON.parse((await tsv2h5("inspect", file, "--json")).stdout),
    verify: (await tsv2h5("verify", ...inputs, file)).stdout,
    export: (await tsv2h5("export", file)).stdout,
  };
  write(join(folder, `expected/${name}.json.gz`), JSON.stringify(expected));
  write(join(folder, `${file}.gz`), readFileSync(join(folder, file)));
  rmSync(join(folder, file));
}

for (const { name, inputs, flags, values } of CASES) {
  for (const [input, content] of Object.entries(inputs)) await writeInput(join(folder, "inputs", input), content);
  const paths = Object.keys(inputs).map((input) => `inputs/${input}`);
  const file = `outputs/${name}.${flags.includes("--anndata") ? "h5ad" : "h5"}`;
  mkdirSync(join(folder, "outputs"), { recursive: true });
  const { stdout } = await tsv2h5("convert", ...paths, "-o", file, "--json", ...flags);
  await recordOutput(name, file, paths, values, JSON.parse(stdout));
}

const bucket = join(scratch, BUCKET_NAME);
for (const [key, settings] of Object.entries(BUCKET_SETTINGS)) write(join(bucket, key), JSON.stringify(settings));
const metadata: Record<string, unknown> = {};
const converted = [];
for (const { name, key, text, values } of UPLOADS) {
  await writeInput(join(bucket, key), text);
  const report = await replay(checkout, scratch, key, values ? 0 : 1);
  if (!values) continue;
  const output = keyOf(report.output.location);
  // `replay --root` keeps an object's S3 metadata in a note that is named by the hash of its key.
  const note = createHash("sha256").update(output).digest("hex");
  metadata[output] = readJson(scratch, ".tsv2h5", BUCKET_NAME, "notes", note).metadata;
  converted.push({ name, key, output, values, report });
}
for (const prefix of ["input", "output"])
  cpSync(join(bucket, prefix), join(folder, "bucket", prefix), { recursive: true });
write(join(folder, "metadata.json"), `${JSON.stringify(metadata, undefined, 2)}\n`);
for (const { name, key, output, values, report } of converted)
  await recordOutput(name, `bucket/${output}`, [`bucket/${key}`], values, report);
rmSync(scratch, { recursive: true });

const [template, templateWithContext] = [await templateOf(checkout), await templateOf(checkout, FULL_CONTEXT)];
write(join(folder, "templates/default.json.gz"), JSON.stringify(template));
write(join(folder, "templates/full-context.json.gz"), JSON.stringify(templateWithContext));
const surface = {
  flags: await flagsOf(checkout),
  exports: await exportsOf(checkout),
  logicalIds: logicalIdsOf(template),
  context: FULL_CONTEXT,
  logicalIdsWithContext: logicalIdsOf(templateWithContext),
};
write(join(folder, "surface.json"), `${JSON.stringify(surface, undefined, 2)}\n`);

const pythonRecorder = fileURLToPath(new URL("../../python/tests/release.py", import.meta.url));
const env = { PYTHONPATH: join(checkout, "python/src"), PYTHONDONTWRITEBYTECODE: "1" };
write(join(folder, "python.json.gz"), (await run("python", [pythonRecorder, folder], { env })).bytes);
