// The door to converting, for the command line.

export { describeDialect } from "../describe-dialect.ts";
export { PartlyPublished } from "../destinations/partly-published.ts";
export { closeArchives, type FoundInput, inTurn, sourceOf } from "../inputs/find.ts";
export { STANDARD_INPUT } from "../inputs/locations.ts";
export type { Progress } from "../threads/assemble.ts";
export { convertEach, findTables, type Outcome } from "./batch.ts";
export type { Conversion } from "./convert.ts";
export { describeInputs } from "./describe.ts";
export { bytesOf, jobFor, jobsFor } from "./jobs.ts";
export { type Proposal, propose } from "./propose.ts";
