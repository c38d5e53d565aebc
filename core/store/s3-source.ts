import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { GetObjectCommand, type S3Client } from "@aws-sdk/client-s3";
import { KiB, MiB } from "../job/limits.ts";
import { type ObjectSource, type Pin, supersededError } from "./index.ts";
import { isRefusal } from "./s3-errors.ts";

/**
 * A read of at most this size that does not follow the previous one is taken for a sample. Its GET asks for those bytes
 * only, so the body is read to its end and the connection can be reused.
 */
const SAMPLE_BYTES = 256 * KiB;
/** Reading through a gap of this size is quicker than a new request. */
const SKIP_BYTES = MiB;
/** Limit on consecutive responses whose bodies break before delivering a byte. */
const FRUITLESS_TRIES = 5;

interface Body {
  readonly stream: Readable;
  readonly pieces: AsyncIterator<Buffer>;
  readonly end: number;
  /** The bytes that were received and not yet used. They start at `position`. */
  held: Buffer;
  position: number;
}

/** Reads one version of an object, through a single streaming GET for as long as the reads are consecutive. */
export class S3Source implements ObjectSource {
  readonly size: number;
  readonly #client: S3Client;
  readonly #bucket: string;
  readonly #key: string;
  readonly #pin: Pin;
  readonly #stallMs: number;
  #body: Body | undefined;
  #lastEnd: number | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(client: S3Client, bucket: string, key: string, pin: Pin, stallMs: number) {
    this.size = pin.size;
    this.#client = client;
    this.#bucket = bucket;
    this.#key = key;
    this.#pin = pin;
    this.#stallMs = stallMs;
  }

  read(into: Uint8Array, position: number): Promise<void> {
    const reading = this.#queue.then(() => this.#fill(into, position));
    this.#queue = reading.catch(() => undefined);
    return reading;
  }

  async close(): Promise<void> {
    await this.#queue;
    this.#drop();
  }

  async #fill(into: Uint8Array, start: number): Promise<void> {
    const end = start + into.length;
    if (end > this.size) throw new RangeError(`a read up to byte ${end} of an object of ${this.size}`);
    const isSample = start !== this.#lastEnd && into.length <= SAMPLE_BYTES;
    this.#lastEnd = end;
    for (let at = start, fruitless = 0; at < end; ) {
      const body = this.#bodyAt(at) ?? (await this.#request(at, isSample ? end : this.size));
      try {
        if (body.held.length === 0) body.held = await this.#receive(body);
      } catch (error) {
        // The SDK retries a request, but never a body that was cut.
        this.#drop();
        if (++fruitless >= FRUITLESS_TRIES) throw error;
        await sleep(Math.random() * 50 * 2 ** fruitless);
        continue;
      }
      const used = body.held.subarray(0, end - body.position);
      const wanted = used.subarray(at - body.position);
      into.set(wanted, at - start);
      at += wanted.length;
      if (wanted.length > 0) fruitless = 0;
      body.held = body.held.subarray(used.length);
      body.position += used.length;
      if (body.position === body.end) await this.#release(body);
    }
  }

  #bodyAt(position: number): Body | undefined {
    const body = this.#body;
    if (body && position >= body.position && position < Math.min(body.end, body.position + SKIP_BYTES)) return body;
    this.#drop();
    return undefined;
  }

  async #request(start: number, end: number): Promise<Body> {
    const command = new GetObjectCommand({
      Bucket: this.#bucket,
      Key: this.#key,
      VersionId: this.#pin.versionId,
      IfMatch: `"${this.#pin.etag}"`,
      Range: `bytes=${start}-${end - 1}`,
    });
    const { Body: stream, ContentLength } = await this.#client.send(command).catch((error: unknown) => {
      // A shorter object may refuse the range before it looks at the condition.
      const isShorter = error instanceof Error && error.name === "InvalidRange";
      throw isRefusal(error) || isShorter ? supersededError(this.#key) : error;
    });
    if (!(stream instanceof Readable)) throw new Error("S3 answered a GET without a body");
    // Ignore the error event here. If the body breaks between two reads, the next read finds that out.
    stream.on("error", () => undefined);
    if (ContentLength !== end - start) {
      stream.destroy();
      throw new Error(`S3 answered a GET of ${end - start} bytes with ${ContentLength}`);
    }
    this.#body = { stream, pieces: stream[Symbol.asyncIterator](), end, held: Buffer.alloc(0), position: start };
    return this.#body;
  }

  async #next({ stream, pieces }: Body): Promise<IteratorResult<Buffer>> {
    const stalled = setTimeout(() => stream.destroy(new Error("a download from S3 stalled")), this.#stallMs);
    try {
      return await pieces.next();
    } finally {
      clearTimeout(stalled);
    }
  }

  async #receive(body: Body): Promise<Buffer> {
    const next = await this.#next(body);
    if (next.done) throw new Error("a download from S3 ended early");
    return next.value;
  }

  /** Reads past a body's last byte, which hands its connection back for the next request. */
  async #release(body: Body): Promise<void> {
    await this.#next(body).catch(() => undefined);
    this.#drop();
  }

  #drop(): void {
    this.#body?.stream.destroy();
    this.#body = undefined;
  }
}
