// Drops a made-up table in a folder that stands in for S3, replays a recorded event, and shows what comes out.
import { spawnSync } from "node:child_process";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { generate } from "../bench/generate.ts";
import { counted, formatBytes } from "../core/job/text.ts";

const ROOT = ".cache/demo";
const BUCKET = `${ROOT}/tsv2h5-demo`;

function tsv2h5(...args: string[]): void {
  console.log(`\n$ tsv2h5 ${args.join(" ")}`);
  const { status } = spawnSync(process.execPath, ["dist/cli.js", ...args], { stdio: "inherit" });
  if (status !== 0) process.exit(1);
}

await rm(ROOT, { recursive: true, force: true });
await mkdir(`${BUCKET}/input`, { recursive: true });
const { rows, bytes } = await generate("text", `${BUCKET}/input/sample.tsv`, { rows: 100_000 });
// Small shards, so that even this file fans out.
await writeFile(`${BUCKET}/input/tsv2h5.json`, `${JSON.stringify({ shardSize: 8_000_000 })}\n`);
console.log(`Made ${BUCKET}/input/sample.tsv: ${counted(rows, "row")} of sentence pairs, ${formatBytes(bytes)}.`);

tsv2h5("replay", "events/s3-put.json", "--root", ROOT);
tsv2h5("inspect", `${BUCKET}/output/sample.h5`);
tsv2h5("head", `${BUCKET}/output/sample.h5`);
console.log(`\nThe report is ${BUCKET}/output/sample.tsv.report.json.`);
