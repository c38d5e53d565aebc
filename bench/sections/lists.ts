// Embeddings and token ids: converting against DuckDB's conversion to Parquet, and loading against pyarrow's.
import { rm, stat } from "node:fs/promises";
import * as v from "valibot";
import { pythonFile } from "../../test/support/python.ts";
import { generate, LIST_SHAPES } from "../generate.ts";
import { cachedInput } from "../inputs.ts";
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
    const input = await cachedInput(`${shape}-${size}-bytes`, ".tsv", (path) => generate(shape, path, { bytes: size }));
    const [output, typed] = [scratch("theirs.parquet"), ["--type", `v=${TYPES[shape].ours}`]];
    const command = ["python3", script("with_duckdb"), input.path, output, TYPES[shape].theirs];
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
