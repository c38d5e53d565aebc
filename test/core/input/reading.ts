import { readFile, writeFile } from "node:fs/promises";
import { expect } from "vitest";
import { withRemedy } from "../../../core/job/advice.ts";
import { ConversionError, type Failure, failureOf } from "../../../core/job/errors.ts";
import type { Remedy, Settings } from "../../../core/job/settings.ts";
import { type Conversion, convert } from "../../../library/convert/convert.ts";
import { type Cells, cellsOf, workshop } from "../../support/outputs.ts";

export interface Reading extends Conversion {
  /** The path that the text was saved under. */
  readonly input: string;
  readonly cells: Cells;
  readonly names: readonly string[];
  readonly types: readonly string[];
  readonly rejected: string | undefined;
}

/** The least share of a table's rows that a remedy keeps. A title or a line of units may count as a row before it. */
const BULK = 1 / 3;

/**
 * Converts small tables in this process. Call it once for each test file. Whenever a message names a remedy, that is
 * applied too, and must convert the table and keep it.
 */
export function reader() {
  const { path } = workshop();

  async function checkRemedies(input: string, settings: Settings, remedies: readonly Remedy[], rows?: number) {
    const convertWith = (own: Settings) => convert(input, { ...own, strict: false, output: path("remedied.h5") });
    if (remedies.length === 0) return;
    const skipping =
      rows === undefined ? await convertWith({ ...settings, badRows: "skip" }).catch(() => {}) : undefined;
    for (const remedy of remedies) {
      const remedied = await convertWith(withRemedy(settings, remedy)).catch(failureOf);
      const least = BULK * (rows ?? skipping?.rows ?? 0) - 1;
      expect(remedied.rows ?? remedied.message, `the rows with ${JSON.stringify(remedy)}`).toSatisfy(
        (kept) => kept >= least,
      );
    }
  }

  async function read(text: string | Buffer, settings: Settings = {}, name = "table.tsv"): Promise<Reading> {
    const [input, output] = [path(name), path("table.h5")];
    await writeFile(input, text);
    const report = await convert(input, { ...settings, output }).catch(async (error) => {
      await checkRemedies(input, settings, error.remedies ?? []);
      throw error;
    });
    await checkRemedies(
      input,
      settings,
      report.diagnostics.flatMap(({ remedies }) => remedies),
      report.rows,
    );
    return {
      ...report,
      input,
      cells: await cellsOf(output),
      names: report.columns.map((column) => column.name),
      types: report.columns.map((column) => column.type),
      rejected: report.rejects && (await readFile(report.rejects, "utf8")),
    };
  }

  function refusal(text: string | Buffer, settings: Settings = {}): Promise<Failure> {
    return read(text, settings).then(
      () => Promise.reject(new Error("the table was converted")),
      (error) => (error instanceof ConversionError ? failureOf(error) : Promise.reject(error)),
    );
  }

  return { read, refusal };
}

export const lines = (...texts: readonly string[]): string => texts.map((text) => `${text}\n`).join("");

/** Lines numbered from 1. */
export function numbered(count: number, line: (number: number) => string): string {
  return Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");
}

export const PARTS = lines("id\tpart\tweight", "1\tbolt\t0.25", "2\tcafé table\t12.5", "3\twasher\t-3");
export const PART_CELLS = { id: [1n, 2n, 3n], part: ["bolt", "café table", "washer"], weight: [0.25, 12.5, -3] };

export const PAIRS = lines(
  "The river run fast in spring.\tThe river runs fast in spring.",
  "Two bridge cross it.\tTwo bridges cross it.",
  "The lamp is not work.\tThe lamp is not working.",
  "A gate open at nine.\tA gate opens at nine.",
);
