// Embeddings and token ids: converting against DuckDB's conversion to Parquet, and loading against pyarrow's.
import { rm, stat } from "node:fs/promises";
import * as v from "valibot";
import { pythonFile } from "../../test/support/python.ts";
import { LIST_SHAPES } from "../generate.ts";
import { inputOf } from "../inputs.ts";
import { runAndKeep, takeTurns, tsv2h5 } from "../measure.ts";
import { type Results, timedTaskSchema } from "../results.ts";
import { EMBEDDING_LENGTH } from "../shapes/lists.ts";
import { say, scratch, script } from "../workspace.ts";
import type { Plan } from "./plan.ts";

const TYPES = {
  embeddings: { ours: `float32[${EMBEDDING_LENGTH}]`, theirs: "FLOAT[]" },
  tokens: { ours: "list<int32>", theirs: "INTEGER[]" },
};

export async function* lists({ size, runs }: Plan): AsyncGenerator<Results> {
  const measured: NonNullable<Results["lists"]> = {};
  for (const shape of LIST_SHAPES) {
    const input = await inputOf(shape, { bytes: size });
    const [output, typed] = [scratch("theirs.parquet"), ["--type", `v=${TYPES[shape].ours}`]];
    const told = { columns: { id: "BIGINT", v: TYPES[shape].theirs }, auto_detect: false };
    const command = ["python3", script("duckdb_to_parquet"), input.path, output, JSON.stringify(told)];
    const duckdb = { label: "DuckDB", command, output };
    const layouts = [typed, [...typed, "--compact"]].map((flags, at) => tsv2h5(input, flags, `ours-${at}.h5`));
    const contenders = [duckdb, ...layouts];
    // The last round's outputs are the ones that are loaded.
    const rounds = await takeTurns(contenders, runs - 1);
    for (const [at, contender] of contenders.entries()) rounds[at]?.push(await runAndKeep(contender));

    const results = [];
    for (const [at, layout] of layouts.entries()) {
      say(`  loading ${shape}`);
      const printed = await pythonFile(script("loading"), `${runs}`, layout.output, output, "arrow");
      const [toArrow] = v.parse(v.tuple([timedTaskSchema]), JSON.parse(printed));
      const outputBytes = { ours: (await stat(layout.output)).size, theirs: (await stat(output)).size };
      const pairs = { ours: rounds[at + 1] ?? [], theirs: rounds[0] ?? [] };
      results.push({ flags: at === 0 ? "" : "--compact", ...pairs, outputBytes, toArrow });
    }
    await Promise.all(contenders.map((contender) => rm(contender.output)));
    measured[shape] = { rows: input.rows, bytes: input.bytes, layouts: results };
    yield { lists: measured };
  }
}
