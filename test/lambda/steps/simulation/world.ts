import type { Random } from "../../../../bench/shapes/random.ts";
import type { StepName } from "../../../../lambda/deployment/payload.ts";
import type { Context } from "../../../../lambda/steps/index.ts";
import type { Bucket } from "../bucket.ts";
import type { Clock } from "./clock.ts";
import type { States } from "./definition.ts";
import type { Sleepers } from "./sleep.ts";

/** Each trouble's odds, as one in so many. */
export interface Weather {
  readonly fault: number;
  readonly stall: number;
  readonly mishap: number;
  readonly attempts: number;
}

export type FunctionName = StepName | "trigger" | "watch";

export interface World {
  readonly bucket: Bucket;
  /** What a function is given, before its stores are made faulty. */
  contextOf(name: FunctionName): Context;
  readonly clock: Clock;
  readonly random: Random;
  /** Decides all about sleeping functions and unreadable uploads, so that a seed with neither runs as it did without them. */
  readonly rareRandom: Random;
  readonly weather: Weather;
  readonly states: States;
  readonly sleepers: Sleepers<FunctionName>;
  /** The build that each function has now. */
  readonly builds: Map<FunctionName, number>;
  /** The multipart uploads whose completion is in flight. */
  readonly completing: Set<string>;
  count(what: string): void;
  /** Called as a write to the output bucket begins a long stall. */
  onLongStall?: () => void;
  hasMapFailed?: boolean;
}
