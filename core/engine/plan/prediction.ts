// Predicts an output's datasets from the plan alone, so that cells can go to their chunks before the shards have
// settled.
import { isDeepStrictEqual } from "node:util";
import type { FedDataset } from "../../encodings/encoding.ts";
import { writerOf } from "../../encodings/index.ts";
import { ConversionError } from "../../job/errors.ts";
import { schemaOf } from "../../schema/decide.ts";
import { isFed } from "../layout/arrangement.ts";
import { chunking } from "../layout/chunking.ts";
import { arrange } from "../layout/datasets.ts";
import { datasetsOf, type Layout } from "../layout/layout.ts";
import type { Plan } from "./plan.ts";

/** However few rows the samples suggest, chunks are sized as for a table of at least this many. */
const FEWEST_ROWS = 2 ** 20;

/** Returns undefined unless every cell's position in the file follows from its row number alone. */
export function predictDatasets(plan: Plan): FedDataset[] | undefined {
  try {
    const datasets = arrange(
      plan,
      schemaOf(plan, plan.proposed),
      Math.max(FEWEST_ROWS, plan.estimatedRows),
    ).nodes.filter(isFed);
    const isPredictable = datasets.every(({ feed, deflate }) => writerOf(feed).needsOnlyRowNumber && deflate === 0);
    return isPredictable ? datasets.map(chunking(datasets)) : undefined;
  } catch (error) {
    // The samples may have misled, so a job is refused only once the whole file has been read.
    if (error instanceof ConversionError) return undefined;
    throw error;
  }
}

/** Returns the layout with the predicted chunk lengths, or undefined if its datasets are not the predicted ones. */
export function withPredictedChunks(layout: Layout, predicted: readonly FedDataset[]): Layout | undefined {
  const contents = (datasets: readonly FedDataset[]) => datasets.map(({ type, feed }) => ({ type, feed }));
  const datasets = datasetsOf(layout);
  if (!isDeepStrictEqual(contents(datasets), contents(predicted))) return undefined;
  const chunkRows = new Map<unknown, number | undefined>(datasets.map((each, at) => [each, predicted[at]?.chunkRows]));
  return {
    ...layout,
    nodes: layout.nodes.map((node) => {
      const rows = chunkRows.get(node);
      return rows === undefined ? node : { ...node, chunkRows: rows };
    }),
  };
}
