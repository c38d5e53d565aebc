import { vi } from "vitest";

export const EPOCH = Date.parse("2026-01-01T00:00:00Z");
export const TICK_MS = 50;
export const SECOND = 1000 / TICK_MS;
export const MINUTE = 60 * SECOND;

/** Simulated time. One sleeper wakes at a time, once everything else is at rest, so a seed fixes the order. */
export class Clock {
  now = 0;
  /** How many of the activities that were spawned have yet to end. */
  busy = 0;
  /** The last is the next to wake. */
  readonly #sleepers: { readonly until: number; readonly wake: () => void }[] = [];
  #awake = 0;
  #onRest: (() => void) | undefined;
  #crash: { readonly error: unknown } | undefined;

  sleep(ticks: number): Promise<void> {
    const until = this.now + ticks;
    const at = this.#sleepers.findLastIndex((sleeper) => sleeper.until > until) + 1;
    return new Promise((wake) => this.#sleepers.splice(at, 0, { until, wake }));
  }

  /** Holds time still for as long as `work` neither sleeps nor has ended, as while it waits for zlib. */
  attend<T>(work: (sleep: (ticks: number) => Promise<void>) => Promise<T>): Promise<T> {
    // The end of the work counts as a sleep from which it never wakes.
    let sleeps = 0;
    const lieDown = () => {
      if (sleeps++ === 0 && --this.#awake === 0) this.#onRest?.();
    };
    const sleep = async (ticks: number) => {
      lieDown();
      await this.sleep(ticks);
      if (--sleeps === 0) this.#awake++;
    };
    this.#awake++;
    return work(sleep).finally(lieDown);
  }

  /** Lets `activity` go on in the background. `run` lasts until it has ended. */
  spawn(activity: Promise<unknown>): void {
    this.busy++;
    activity
      .catch((error: unknown) => {
        this.#crash ??= { error };
      })
      .finally(() => this.busy--);
  }

  async run(start: () => Promise<void>): Promise<void> {
    running = this;
    vi.stubGlobal("Date", SimulatedDate);
    try {
      await new Promise<void>((done) => {
        const turn = () => {
          if (this.#awake > 0) {
            this.#onRest = () => {
              this.#onRest = undefined;
              setImmediate(turn);
            };
            return;
          }
          if (this.busy === 0) return done();
          const next = this.#sleepers.pop();
          this.now = next?.until ?? this.now;
          next?.wake();
          setImmediate(turn);
        };
        this.spawn(start());
        setImmediate(turn);
      });
    } finally {
      vi.unstubAllGlobals();
    }
    if (this.#crash) throw this.#crash.error;
  }
}

let running = new Clock();

/** Vitest's own fake date is too slow to be set a thousand times for each seed. */
class SimulatedDate extends Date {
  constructor(time: number | string = SimulatedDate.now()) {
    super(time);
  }

  static override now(): number {
    return EPOCH + running.now * TICK_MS;
  }
}
