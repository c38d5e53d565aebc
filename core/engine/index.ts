// The conversion, with no opinion on where it runs. The bucket's steps and the command line both drive it so:
//
// 1. `detectByteFormat`; text that is not `isPlainUtf8` goes through `unpack`.
// 2. `makePlan` proposes a dialect and types, and cuts ranges.
// 3. `runShard` or `runShardToFile` runs for each range that has no report.
// 4. `settle` gives another round, with gaps in its reports for step 3 to fill, or the layout.
// 5. `buildSkeleton` writes the layout's structure. Each shard's heap can go anywhere after it, as bytes.
//    So can `paddingHeap`, and `withPadding` tells the layout where it went.
// 6. `placeChunks` runs for each of `placeTasksFor`. Its batches can go anywhere too.
// 7. `graft` takes `datasetsOf(layout)` and where the batches went, and returns the file's first and last bytes.
// 8. `rejectsFile`, if the layout has rejects.
export { graft, type PlacedChunks, totalIndexBytes } from "../hdf5/graft.ts";
export { paddingHeap, withPadding } from "../hdf5/padding.ts";
export { buildSkeleton, type Skeleton } from "../hdf5/write/skeleton.ts";
export { TALLY_BYTES } from "../kernel/column-tallies.ts";
export { borrowKernel, returnKernel } from "../kernel/instance.ts";
export type { Range } from "../kernel/request.ts";
export { tableSchemaOf } from "../schema/frictionless.ts";
export { type Access, makePlan, settle } from "./advised.ts";
export { datasetsOf, type Layout, type Shard, type ShardId } from "./layout/layout.ts";
export { PAGE_BYTES, skeletonRoom } from "./layout/skeleton-room.ts";
export type { ChunkBatch } from "./place/chunk-filler.ts";
export { maxChunkBytes, type OpenShard, type PlaceTask, placeChunks, placeTasksFor } from "./place/place.ts";
export { padLastChunks, RELAY_LIMITS, type Relay, type RelayLimits, RelayWriter, relayFor } from "./place/relay.ts";
export { COUNTER, isStopped, reserve, type Workspace } from "./place/workspace.ts";
export { type NeededStart, neededStart } from "./plan/limited-stream.ts";
export { about } from "./plan/merge.ts";
export {
  cut,
  type EarlierResult,
  headOf,
  type Input,
  type InputTable,
  type Plan,
  type Sizing,
} from "./plan/plan.ts";
export { withPredictedChunks } from "./plan/prediction.ts";
export { Adviser } from "./remedies/adviser.ts";
export { MAX_ROUNDS, type Reports, type Round, unread } from "./settle/judge.ts";
export type { Settled } from "./settle/settled.ts";
export { dialectOf } from "./settle/settled.ts";
export { rejectsFile } from "./shard/rejects.ts";
export { type Segment, segments } from "./shard/segments.ts";
export { runShard, type ShardReport } from "./shard/shard.ts";
export { fileSource, Spool, writeAt } from "./shard/spool.ts";
export { runShardToFile, type ShardFile } from "./shard/to-file.ts";
export { survey } from "./survey.ts";
export { lookalikeFor } from "./warnings/lookalikes.ts";
export { describeLoss, lossWarnings } from "./warnings/number-warnings.ts";
export { findingsAbout } from "./warnings/warnings.ts";
