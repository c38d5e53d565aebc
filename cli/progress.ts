import { formatBytes, printable } from "../core/job/text.ts";
import type { Progress } from "../library/convert/index.ts";

/** One bar for all of a command's jobs. */
export interface ProgressBar {
  /** Shows the bar, with the name of the job that starts. */
  begin(label: string): void;
  /** Takes that job's progress. */
  update(progress: Progress): void;
  /** Clears the line, so that messages can be written. */
  hide(): void;
  /** Moves on to the next job. Bytes that the last job left unread are taken off the total. */
  pass(): void;
}

/**
 * A bar on stderr, which must be a terminal.
 * @param sizes the bytes of each job's inputs, as far as they are known
 */
export async function progressBar(sizes: readonly number[]): Promise<ProgressBar> {
  const { default: library } = await import("cli-progress");
  const started = performance.now();
  let [job, label, doneBytes] = [0, "", 0];
  let current: Progress = { bytes: 0, totalBytes: sizes[0] ?? 0 };
  let laterBytes = sizes.slice(1).reduce((sum, size) => sum + size, 0);
  const totalBytes = (): number => doneBytes + current.totalBytes + laterBytes;
  const bar = new library.SingleBar(
    {
      stream: process.stderr,
      clearOnComplete: true,
      barsize: 24,
      format: (options, { value, total, progress }) => {
        const rate = (1000 * value) / (performance.now() - started);
        const left = value === 0 ? "" : value === total ? "finishing" : `${Math.ceil((total - value) / rate)} s left`;
        const amounts = `${formatBytes(value)} of ${formatBytes(total)}  ${formatBytes(rate)}/s`;
        const count = sizes.length > 1 ? `${job + 1}/${sizes.length} ` : "";
        return `${library.Format.BarFormat(progress, options)}  ${amounts}  ${left}  ${count}${printable(label)}`;
      },
    },
    library.Presets.shades_classic,
  );
  return {
    begin(name) {
      label = name;
      // A pipe's size is not known until it has ended.
      if (totalBytes() > 0) bar.start(totalBytes(), doneBytes);
    },
    update(progress) {
      current = progress;
      if (!bar.isActive) bar.start(totalBytes(), doneBytes);
      bar.setTotal(totalBytes());
      bar.update(doneBytes + progress.bytes);
    },
    hide: () => bar.stop(),
    pass() {
      doneBytes += current.bytes;
      current = { bytes: 0, totalBytes: sizes[++job] ?? 0 };
      laterBytes -= current.totalBytes;
    },
  };
}
