import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withRemedy } from "../../../core/job/advice.ts";
import { CODES, levelOf } from "../../../core/job/codes.ts";
import { workshop } from "../../support/outputs.ts";
import { treeWith } from "../../support/tree.ts";
import { numbered, PARTS, reader } from "../input/reading.ts";

const shop = workshop();
const { read, refusal } = reader();
const AGES = `name\tage\n${numbered(5, (row) => `person ${row}\t${30 + row}`)}nobody\t?\n`;

// The type checker refuses a finding whose code is not among CODES.
test.each([
  ["Warnings", "warning"],
  ["Notes", "note"],
])("the docs list under %s exactly the codes of that level", (heading, level) => {
  const [section] = readFileSync("docs/diagnostics.md", "utf8").split(`\n## ${heading}\n`)[1].split("\n## ");
  const documented = Array.from(section.matchAll(/^\| `([^`]+)` +\| \S/gm), ([, code]) => code);
  expect(documented.sort()).toEqual(CODES.filter((code) => levelOf(code) === level).sort());
});

test("a warning is the data that the docs show, and each of its remedies ends it", async () => {
  const example = JSON.parse(/## As data.*?```json\n(.*?)```/s.exec(readFileSync("docs/diagnostics.md", "utf8"))[1]);
  const { diagnostics, warnings, notes } = await read(AGES);
  expect({ diagnostics, warnings, notes }).toEqual({ diagnostics: [example], warnings: [example.message], notes: [] });
  for (const remedy of example.remedies) expect((await read(AGES, remedy)).diagnostics).toEqual([]);
});

test("a warning about one part of a merge names that part", () => {
  const tree = treeWith(shop, { "a.tsv": AGES.replace("?", "36"), "b.tsv": AGES });
  const { diagnostics } = JSON.parse(tree.run("convert a.tsv b.tsv --merge -o all.h5 --json").stdout);
  expect(diagnostics).toMatchObject([{ code: "stray-cells", source: "b.tsv", line: 7, column: "age" }]);
});

test("an error's remedies are settings with which the file converts", async () => {
  const text = `${PARTS}4\tnut\n${numbered(6, (row) => `${4 + row}\tpin\t1.5`)}`;
  const { remedies } = await refusal(text);
  expect(remedies).toEqual([{ badRows: "pad" }, { badRows: "skip" }]);
  expect(await Promise.all(remedies.map(async (remedy) => (await read(text, remedy)).rows))).toEqual([10, 9]);
});

test("a remedy adds to types, nulls and allow, and replaces other settings", () => {
  const settings = { types: { a: "text" }, nulls: ["-"], allow: ["blank-rows"], header: true };
  expect(withRemedy(settings, { types: { b: "bool" }, nulls: ["?"], allow: ["stray-cells"], header: false })).toEqual({
    types: { a: "text", b: "bool" },
    nulls: ["-", "?"],
    allow: ["blank-rows", "stray-cells"],
    header: false,
  });
});

test("in the library, strict refuses a warning that allow does not name, and never a note", async () => {
  const { kind, message, remedies } = await refusal(AGES, { strict: true, allow: ["blank-rows"] });
  expect([kind, message]).toEqual(["input", expect.stringContaining("[stray-cells] column “age”")]);
  expect(remedies).toEqual([{ nulls: ["?"] }, { types: { age: "text" } }, { allow: ["stray-cells"] }]);
  expect((await read(AGES, { strict: true, allow: ["stray-cells"] })).warnings).toHaveLength(1);
  expect((await read(`# a comment\n${PARTS}`, { strict: true })).notes).toHaveLength(1);
});

test("--strict writes no output and keeps an earlier one, and --allow can be repeated", () => {
  const tree = treeWith(shop, { "ages.tsv": AGES, "old.h5": "earlier" });
  expect(tree.run("convert ages.tsv --strict")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--allow stray-cells"),
  });
  expect(tree.run("convert ages.tsv --strict -f -o old.h5").status).toBe(1);
  expect([tree.made(), readFileSync(tree.at("old.h5"), "utf8")]).toEqual([[], "earlier"]);
  expect(tree.run("convert ages.tsv --strict --allow stray-cells --allow blank-rows").status).toBe(0);
  expect(existsSync(tree.at("ages.h5"))).toBe(true);
  expect(tree.run("convert ages.tsv --strict --allow stray-sells").status).toBe(2);
});
