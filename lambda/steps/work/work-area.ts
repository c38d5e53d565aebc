import { ConversionError } from "../../../core/job/errors.ts";
import { slice } from "../../../core/job/source.ts";
import type { ObjectSource, Pin, Store, UploadBody } from "../../../core/store/index.ts";
import type { Run } from "../../deployment/payload.ts";
import type { Context } from "../context.ts";
import { decodeRecord, encodeRecord, hasStamp, NO_STAMP, stampOf } from "./record-format.ts";

/**
 * The key of a record in a run's work area. `holds` is never set: it only carries the record's type. Records are not
 * validated when they are read, because only steps of the same build write them.
 */
export interface RecordKey<Value> {
  readonly name: string;
  readonly holds?: Value;
  /**
   * Whether any build can read the record, in order to end a run that another build began. Its type may then only gain
   * optional fields.
   */
  readonly isPortable?: true;
}

/** A large object in a run's work area, such as a shard. */
export interface Blob extends Pin {
  readonly name: string;
}

/**
 * One run's folder in the work bucket. Records are written once, so repeated invocations of a step see the same values.
 */
export class WorkArea {
  readonly #store: Store;
  readonly #prefix: string;
  readonly #stamp: Buffer;

  constructor({ work, deployment, build }: Pick<Context, "work" | "deployment" | "build">, run: Pick<Run, "id">) {
    this.#store = work;
    this.#prefix = `${deployment.workPrefix}${run.id}/`;
    this.#stamp = stampOf(build);
  }

  /** Returns a record if it exists. Throws if another build wrote it, unless it is portable. */
  async find<Value>(key: RecordKey<Value>): Promise<Value | undefined> {
    const found = await this.#store.get(this.#prefix + key.name);
    return found && decodeRecord<Value>(found.bytes, this.#stampFor(key));
  }

  async has({ name }: RecordKey<unknown>): Promise<boolean> {
    return (await this.#store.head(this.#prefix + name)) !== undefined;
  }

  async isOfAnotherBuild(key: RecordKey<unknown>): Promise<boolean> {
    const found = await this.#store.get(this.#prefix + key.name);
    return found !== undefined && !hasStamp(found.bytes, this.#stampFor(key));
  }

  #stampFor({ isPortable }: RecordKey<unknown>): Buffer {
    return isPortable ? NO_STAMP : this.#stamp;
  }

  async read<Value>(key: RecordKey<Value>): Promise<Value> {
    const value = await this.find(key);
    if (value === undefined) throw goneError(key.name);
    return value;
  }

  /**
   * Writes a record unless it exists. Returns what is stored: `value`, or what another invocation of the step wrote
   * first.
   */
  async write<Value>(key: RecordKey<Value>, value: Value): Promise<Value> {
    const bytes = encodeRecord(value, this.#stampFor(key));
    return (await this.#store.put(this.#prefix + key.name, bytes, { condition: "absent" })) ? value : this.read(key);
  }

  /** Returns a record, making and writing it first if it does not exist. */
  async once<Value>(key: RecordKey<Value>, make: () => Promise<Value>): Promise<Value> {
    return (await this.find(key)) ?? this.write(key, await make());
  }

  upload(stem: string, extension: string, body: UploadBody, size?: number): Promise<Blob> {
    return this.#newBlob(stem, extension, (key) => this.#store.upload(key, body, { size }));
  }

  put(stem: string, extension: string, bytes: Uint8Array): Promise<Blob> {
    return this.#newBlob(stem, extension, (key) => this.#store.put(key, bytes));
  }

  /** Each attempt gets its own key, so that a repeated invocation cannot overwrite a blob that a record points at. */
  async #newBlob(stem: string, extension: string, write: (key: string) => Promise<Pin | undefined>): Promise<Blob> {
    const name = `${stem}.${crypto.randomUUID()}.${extension}`;
    const pin = await write(this.#prefix + name);
    if (pin === undefined) throw new Error(`the work object ${name} was refused`);
    // Leave out the version, so that reading the blob needs no permission to read versions.
    return { name, size: pin.size, etag: pin.etag };
  }

  get(blob: Blob): Promise<Buffer> {
    const source = this.open(blob);
    return slice(source, 0, blob.size).finally(source.close);
  }

  open(blob: Blob): ObjectSource {
    const source = this.#store.open(this.#prefix + blob.name, blob);
    const rethrow = (error: unknown) => {
      throw error instanceof ConversionError && error.kind === "superseded" ? goneError(blob.name) : error;
    };
    return {
      size: source.size,
      read: (into, position) => source.read(into, position).catch(rethrow),
      close: () => source.close(),
    };
  }

  async names(folder = ""): Promise<string[]> {
    const names: string[] = [];
    for await (const { key } of this.#store.list(this.#prefix + folder)) names.push(key.slice(this.#prefix.length));
    return names;
  }

  /** Removes the run's work objects, except those whose names start with one of `kept`. */
  async clear(kept: readonly string[] = []): Promise<void> {
    const names = (await this.names()).filter((name) => !kept.some((start) => name.startsWith(start)));
    await this.#store.remove(names.map((name) => this.#prefix + name));
  }
}

export function goneError(name: string): Error {
  return new Error(`the work object ${name} is gone: the run has ended, or its work has expired`);
}
