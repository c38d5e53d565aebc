import type { Case } from "../cases.ts";
import type { Peer, Results } from "../results.ts";

/** What to measure, as the command line chose it. */
export interface Plan {
  /** Bytes of input. Sections that need other sizes take them in proportion. */
  readonly size: number;
  readonly runs: number;
  readonly shapes: readonly Case[];
  /** A TSV to repeat to size. */
  readonly file?: string;
  readonly peers: readonly Peer[];
}

/** Yields results as they come, so that an interrupted benchmark keeps what it has. */
export type Section = (plan: Plan, earlier: Results) => AsyncGenerator<Results>;
