import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { outputOf, runProgram } from "../../support/program.ts";

let root: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "tsv2h5-replay-test-"));
});
afterEach(() => rmSync(root, { recursive: true }));

const pathOf = (key: string) => join(root, "tsv2h5-demo", key);
const replay = (event: string, ...flags: string[]) =>
  runProgram(process.execPath, ["dist/cli.js", "replay", event, "--root", root, ...flags]);
const exported = (key: string) => outputOf(process.execPath, ["dist/cli.js", "export", pathOf(key)]);

function drop(key: string, text: string): void {
  mkdirSync(dirname(pathOf(key)), { recursive: true });
  writeFileSync(pathOf(key), text);
}

it.each([
  ["s3-put", "sample.tsv", "sample.h5"],
  ["eventbridge-multipart", "año 1+2 100%/C4_200M.tsv-00000-of-00010", "año 1+2 100%/C4_200M.h5-00000-of-00010"],
])("converts the user's own file under the key of events/%s.json", async (event, input, output) => {
  drop(`input/${input}`, "name\tage\nAda\t36\nAlan\t41\n");
  const { status, stdout } = await replay(`events/${event}.json`, "--json");
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ status: "succeeded", rows: 2, warnings: [] });
  expect(JSON.parse(readFileSync(pathOf(`output/${input}.report.json`), "utf8"))).toEqual(JSON.parse(stdout));
  expect(await exported(`output/${output}`)).toBe("name\tage\nAda\t36\nAlan\t41\n");
  expect(readdirSync(pathOf("")).sort()).toEqual(["input", "output"]);
});

it("converts anew when the settings have changed since the last replay", async () => {
  cpSync("events/sample.tsv", pathOf("input/sample.tsv"));
  const first = await replay("events/s3-put.json", "-q");
  expect(first).toMatchObject({
    stdout: expect.stringContaining("6 rows × 2 columns → s3://tsv2h5-demo/output/sample.h5"),
    stderr: "",
  });
  drop("input/tsv2h5.json", '{"columns": ["wrong", "right"]}');
  const { stdout } = await replay("events/s3-put.json", "--json");
  expect(JSON.parse(stdout).columns).toMatchObject([{ name: "wrong" }, { name: "right" }]);
});

it("exits 1 on a bad row, and names its line", async () => {
  drop("input/sample.tsv", `name\tage\n${"Ada\t36\n".repeat(50)}Alan\n`);
  const { status, stdout, stderr } = await replay("events/s3-put.json", "-q");
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toMatch(/^error: s3:\/\/tsv2h5-demo\/input\/sample\.tsv: line 52: [^\n]+\n$/);
  expect(readdirSync(pathOf("output"))).toEqual(["sample.tsv.report.json"]);
});

it("exits 1 on a mistake in tsv2h5.json, and names the file and the field", async () => {
  drop("input/sample.tsv", "a\tb\n");
  drop("input/tsv2h5.json", '{"header": "yes"}');
  const { status, stdout } = await replay("events/s3-put.json", "--json");
  expect(status).toBe(1);
  expect(JSON.parse(stdout).error.message).toContain("input/tsv2h5.json: header must be true or false");
});

it("fails on a warning under strict, and writes no output, until allow names its code", async () => {
  drop("input/sample.tsv", `name\tage\n${"Ada\t36\n".repeat(20)}Alan\t?\n`);
  drop("input/tsv2h5.json", '{"strict": true}');
  const refused = await replay("events/s3-put.json", "--json");
  expect(refused.status).toBe(1);
  expect(JSON.parse(refused.stdout).error.remedies).toContainEqual({ allow: ["stray-cells"] });
  expect(readdirSync(pathOf("output"))).toEqual(["sample.tsv.report.json"]);

  drop("input/tsv2h5.json", '{"strict": true, "allow": ["stray-cells"]}');
  const { stdout } = await replay("events/s3-put.json", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ status: "succeeded", diagnostics: [{ code: "stray-cells", line: 22 }] });
});

it("exits 130 on Ctrl-C, and leaves neither temporary files nor work objects", async () => {
  drop("input/sample.tsv", `name\tage\n${"Ada\t36\n".repeat(3_000_000)}`);
  const temporary = mkdtempSync(join(root, "tmp-"));
  const child = spawn(process.execPath, ["dist/cli.js", "replay", "events/s3-put.json", "--root", root], {
    env: { ...process.env, TMPDIR: temporary },
  });
  // The first line says that plan has ended, so every other step is still to come.
  child.stderr.once("data", () => child.kill("SIGINT"));
  expect(await once(child, "exit")).toEqual([130, null]);
  expect(readdirSync(temporary)).toEqual([]);
  expect(readdirSync(pathOf("")).sort()).toEqual(["input", "output"]);
  expect(readdirSync(pathOf("output"))).toEqual(["sample.tsv.report.json"]);
  expect(JSON.parse(readFileSync(pathOf("output/sample.tsv.report.json"), "utf8")).status).toBe("failed");
});

it("exits 1 on a missing file, and says where it looked", async () => {
  const { status, stderr } = await replay("events/s3-put.json");
  expect(status).toBe(1);
  expect(stderr).toContain(`there is no file ${pathOf("input/sample.tsv")}`);
  expect(existsSync(pathOf("output"))).toBe(false);
});

it.each([
  [["events/s3-test-event.json"], 0, "nothing to convert"],
  [["events/s3-put.json", "--input-prefix", "raw"], 0, "is ignored: it is not under raw/"],
  [["events/s3-put.json", "--output-prefix", "input/h5"], 2, "must overlap neither"],
  [["events/none.json"], 1, "events/none.json: there is no such file"],
  [["events/sample.tsv"], 1, "events/sample.tsv: not JSON"],
  [["cdk.json"], 1, "cdk.json: this is not an S3 event"],
])("answers %j with exit status %i and a reason", async ([event = "", ...flags], status, reason) => {
  expect(await replay(event, ...flags)).toEqual({ status, stdout: "", stderr: expect.stringContaining(reason) });
});

it("runs the demo", async () => {
  const shown = await outputOf(process.execPath, ["--import", "tsx", "scripts/demo.ts"]);
  expect(shown).toContain("100,000 rows × 2 columns → s3://tsv2h5-demo/output/sample.h5");
  expect(shown).toContain("labels");
});
