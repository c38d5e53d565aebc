import type { Source } from "../job/source.ts";
import { SLACK } from "./assembly/codes.ts";
import type { Kernel } from "./instance.ts";

/** The stretch of a source that is in the kernel's memory. It only moves forwards, so the source is read in order. */
export class Window {
  /** Offsets in the source. */
  start: number;
  end: number;
  private readonly kernel: Kernel;
  private readonly source: Source;
  private readonly base: number;

  /** @param area the window's address. It grows, and overwrites whatever lies after it. */
  constructor(kernel: Kernel, source: Source, area: number, start: number) {
    this.kernel = kernel;
    this.source = source;
    this.base = area + SLACK;
    this.start = start;
    this.end = start;
    kernel.growTo(this.base);
    kernel.bytes.fill(0, area, this.base);
  }

  get isAtEnd(): boolean {
    return this.end >= this.source.size;
  }

  addressOf(offset: number): number {
    return this.base + offset - this.start;
  }

  offsetOf(address: number): number {
    return this.start + address - this.base;
  }

  /** Forgets what is before `from`, and reads on up to `to` or the source's end. */
  async move(from: number, to: number): Promise<void> {
    this.kernel.bytes.copyWithin(this.base, this.addressOf(from), this.addressOf(this.end));
    this.start = from;
    const end = Math.max(this.end, Math.min(to, this.source.size));
    this.kernel.growTo(this.addressOf(end) + SLACK);
    if (end > this.end)
      await this.source.read(this.kernel.bytes.subarray(this.addressOf(this.end), this.addressOf(end)), this.end);
    this.end = end;
  }
}
