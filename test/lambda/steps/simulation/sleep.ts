import type { Random } from "../../../../bench/shapes/random.ts";
import { type Clock, MINUTE, SECOND } from "./clock.ts";

const NOT_READY = [
  ...["Lambda.ResourceNotReadyException", "Lambda.ResourceConflictException"],
  ...["Lambda.ENINotReadyException", "Lambda.CodeArtifactUserPendingException"],
];

export class NotReadyError extends Error {}

/** Functions that have gone inactive. The first call to one begins to wake it, and every call fails until it is awake. */
export class Sleepers<Name> {
  /** A function that has not been called yet has no time. */
  readonly #awakeAt: Map<Name, number | undefined>;
  readonly #clock: Clock;
  readonly #random: Random;

  constructor(names: readonly Name[], clock: Clock, random: Random) {
    this.#awakeAt = new Map(names.map((name) => [name, undefined]));
    this.#clock = clock;
    this.#random = random;
  }

  /** Returns the error with which Lambda refuses a call, unless the function is awake. */
  call(name: Name): NotReadyError | undefined {
    if (!this.#awakeAt.has(name)) return undefined;
    const awakeAt = this.#awakeAt.get(name) ?? this.#clock.now + this.#ticksToWake();
    this.#awakeAt.set(name, awakeAt);
    if (this.#clock.now >= awakeAt) return undefined;
    return Object.assign(new NotReadyError("the function is not ready"), { name: this.#random.pick(NOT_READY) });
  }

  /** Mostly the 40 to 106 seconds that have been seen on AWS, and now and then up to the seven minutes that we allow. */
  #ticksToWake(): number {
    const [least, most] = [40 * SECOND, this.#random.oneIn(4) ? 7 * MINUTE : 106 * SECOND];
    return least + this.#random.below(most - least);
  }
}
