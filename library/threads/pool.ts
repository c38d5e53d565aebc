import { perform } from "./thread-work.ts";
import type { Thread } from "./worker-thread.ts";

/** For an input so small that starting a thread would take longer than converting it. */
export function mainThread(): Thread {
  let running: Promise<unknown> = Promise.resolve();
  let stopping = new AbortController();
  return {
    run(request) {
      const result = perform(request, 0, stopping.signal);
      running = result.catch(() => undefined);
      return result;
    },
    stop() {
      stopping.abort();
      stopping = new AbortController();
      return running;
    },
  };
}

/** Returns a function that runs each request, in turn, on the first thread that is free. */
export function onAnyThread(threads: readonly Thread[]): Thread["run"] {
  const free = [...threads];
  const waiting: ((thread: Thread) => void)[] = [];
  return async (request) => {
    const thread = free.pop() ?? (await new Promise<Thread>((resolve) => waiting.push(resolve)));
    try {
      return await thread.run(request);
    } finally {
      const next = waiting.shift();
      if (next) next(thread);
      else free.push(thread);
    }
  };
}
