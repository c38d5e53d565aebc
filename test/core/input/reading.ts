import { readFile, writeFile } from "node:fs/promises";
import { type Failure, failureOf } from "../../../core/job/errors.ts";
import type { Settings } from "../../../core/job/settings.ts";
import { type Conversion, convert } from "../../../library/convert/convert.ts";
import { type Cells, cellsOf, workshop } from "../../support/outputs.ts";

export interface Reading extends Conversion {
  readonly cells: Cells;
  readonly names: readonly string[];
  readonly types: readonly string[];
  readonly rejected: string | undefined;
}

/** Converts small tables in this process. Call it once for each test file. */
export function reader() {
  const { path } = workshop();

  async function read(text: string | Buffer, settings: Settings = {}, name = "table.tsv"): Promise<Reading> {
    const [input, output] = [path(name), path("table.h5")];
    await writeFile(input, text);
    const report = await convert(input, { ...settings, output });
    return {
      ...report,
      cells: await cellsOf(output),
      names: report.columns.map((column) => column.name),
      types: report.columns.map((column) => column.type),
      rejected: report.rejects && (await readFile(report.rejects, "utf8")),
    };
  }

  function refusal(text: string | Buffer, settings: Settings = {}): Promise<Failure> {
    return read(text, settings).then(() => Promise.reject(new Error("the table was converted")), failureOf);
  }

  return { read, refusal };
}

export const lines = (...texts: readonly string[]): string => texts.map((text) => `${text}\n`).join("");

/** Lines numbered from 1. */
export function numbered(count: number, line: (number: number) => string): string {
  return lines(...Array.from({ length: count }, (_, index) => line(index + 1)));
}

export const PARTS = lines("id\tpart\tweight", "1\tbolt\t0.25", "2\tcafé table\t12.5", "3\twasher\t-3");
export const PART_CELLS = { id: [1n, 2n, 3n], part: ["bolt", "café table", "washer"], weight: [0.25, 12.5, -3] };

export const PAIRS = lines(
  "The river run fast in spring.\tThe river runs fast in spring.",
  "Two bridge cross it.\tTwo bridges cross it.",
  "The lamp is not work.\tThe lamp is not working.",
  "A gate open at nine.\tA gate opens at nine.",
);
