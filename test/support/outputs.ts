import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { afterAll } from "vitest";
import { addSettingFlags } from "../../cli/flags.ts";
import { isList } from "../../core/job/column-types.ts";
import { convert } from "../../library/convert/convert.ts";
import { openTable } from "../../library/reader/table.ts";
import { verify } from "../../library/verify/verify.ts";
import { type Outcome, runProgram } from "./program.ts";

export const BIN = resolve("dist/cli.js");

export const runCli = (...args: string[]): Promise<Outcome> => runProgram(process.execPath, [BIN, ...args]);

export interface Workshop {
  /** A path that nothing has used yet. */
  path(name: string): string;
  /** Converts a table as the command line would with these flags, and gives the output's path. */
  convert(table: string | Buffer, ...flags: string[]): Promise<string>;
  /** Converts the parts into one output, has `verify` check it, and gives the report with the output's cells. */
  convertAndVerify(
    parts: readonly (string | Buffer)[],
    settings?: object,
  ): Promise<Awaited<ReturnType<typeof convert>> & { cells: Cells }>;
}

/** A temporary folder that lasts as long as the test file. */
export function workshop(): Workshop {
  const folder = mkdtempSync(join(tmpdir(), "tsv2h5-outputs-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  let count = 0;
  const path = (name: string) => join(folder, `${++count}-${name}`);
  return {
    path,
    async convert(table, ...flags) {
      const [input, output] = [path("table"), path("table.h5")];
      await writeFile(input, table);
      const command = new Command().exitOverride();
      const settingsGiven = addSettingFlags(command);
      command.parse(flags, { from: "user" });
      await convert(input, { ...settingsGiven(), output });
      return output;
    },
    async convertAndVerify(parts, settings = {}) {
      const paths = parts.map((part) => {
        const input = path("part");
        writeFileSync(input, part);
        return input;
      });
      const output = path("all.h5");
      const report = await convert(paths, { ...settings, output });
      await verify(paths, output);
      return { ...report, cells: await cellsOf(output) };
    },
  };
}

export type Cells = Readonly<Record<string, readonly (string | boolean | number | bigint)[]>>;

/** Every cell of an output, by column name. */
export async function cellsOf(path: string): Promise<Cells> {
  const table = await openTable(path);
  try {
    const values = table.read(0, table.rows);
    return Object.fromEntries(
      table.columns.map(({ name, type }, at) => [
        name,
        isList(type) ? table.readLists(0, table.rows, name) : [...(values[at] ?? [])],
      ]),
    );
  } finally {
    table.close();
  }
}
