// Node warns of a leak where one signal has over ten listeners, so each wait here listens to a signal of its own.

/** Runs `work`, and calls `onAbort` if the signal is or becomes aborted before `work` has ended. */
async function listening<T>(signal: AbortSignal | undefined, onAbort: () => void, work: () => Promise<T>): Promise<T> {
  const own = AbortSignal.any(signal ? [signal] : []);
  if (own.aborted) onAbort();
  own.addEventListener("abort", onAbort);
  try {
    return await work();
  } finally {
    own.removeEventListener("abort", onAbort);
  }
}

/** Rejects as soon as the signal is aborted, even if `work` is waiting for something that takes no signal. */
export function untilAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error("the request was cancelled", { cause: signal.reason }));
    listening(signal, giveUp, work).then(resolve, reject);
  });
}

/**
 * Gives `work` a signal that is aborted some time after `signal`, so that it has a chance to finish.
 * @param graceMs says how long, at the moment when `signal` is aborted
 */
export function withGrace<T>(
  signal: AbortSignal | undefined,
  graceMs: () => number,
  work: (later: AbortSignal) => Promise<T>,
): Promise<T> {
  const later = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const startTimer = (): void => {
    timer = setTimeout(() => later.abort(signal?.reason), graceMs());
  };
  return listening(signal, startTimer, () => work(later.signal)).finally(() => clearTimeout(timer));
}
