import { rm, stat } from "node:fs/promises";
import { pythonFile } from "../../test/support/python.ts";
import { ORDINARY_SHAPES } from "../generate.ts";
import { inputOf } from "../inputs.ts";
import { runAndKeep, takeTurns, tsv2h5 } from "../measure.ts";
import type { Results } from "../results.ts";
import { scratch, script } from "../workspace.ts";
import type { Plan } from "./plan.ts";

/** `--compact` against DuckDB's conversion to Parquet. With no peers, it only prepares the inputs. */
export async function* compact(plan: Plan): AsyncGenerator<Results> {
  const measured: NonNullable<Results["compact"]> = {};
  for (const shape of ORDINARY_SHAPES) {
    const input = await inputOf(shape, { bytes: plan.size });
    if (plan.peers.length === 0) continue;
    const output = scratch("theirs.parquet");
    const parquet = { label: "DuckDB", command: ["python3", script("duckdb_to_parquet"), input.path, output], output };
    const contender = tsv2h5(input, ["--compact"]);
    const [ours = [], theirs = []] = await takeTurns([contender, parquet], plan.runs - 1);
    ours.push(await runAndKeep(contender));
    theirs.push(await runAndKeep(parquet));
    await pythonFile(script("compare_parquet"), contender.output, output);
    const outputBytes = { ours: (await stat(contender.output)).size, theirs: (await stat(output)).size };
    await Promise.all([rm(contender.output), rm(output)]);
    measured[shape] = { rows: input.rows, bytes: input.bytes, ours, theirs, outputBytes };
    yield { compact: measured };
  }
}
