import { hash } from "node:crypto";
import {
  type Condition,
  MAX_PARTS,
  type Metadata,
  MIN_PART_BYTES,
  type Multipart,
  type ObjectHead,
  type PutOptions,
  type Store,
  supersededError,
} from "../../../core/store/index.ts";

type Stored = ObjectHead & { readonly bytes: Buffer };

export interface MemoryStore extends Store {
  readonly objects: ReadonlyMap<string, Stored>;
  readonly uploads: ReadonlyMap<string, unknown>;
  /** Takes hold of an open multipart upload as a completion in flight does: an abort does not reach the copy. */
  copyMultipart(multipart: Multipart): Multipart;
}

export interface MemoryOptions {
  readonly minPartBytes?: number;
  readonly versioned?: boolean;
}

const md5 = (bytes: Uint8Array) => hash("md5", bytes, "buffer");
const byBytes = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** A bucket in memory, in which every call takes effect at one instant. */
export function memoryStore(bucket: string, options: MemoryOptions = {}): MemoryStore {
  const { minPartBytes = MIN_PART_BYTES, versioned = false } = options;
  const objects = new Map<string, Stored>();
  const versions = new Map<string | undefined, Stored>();
  const uploads = new Map<string, { metadata: Metadata; parts: Map<number, Buffer> }>();
  const times = new Map<string, number>();
  let serial = 0;

  function write(key: string, bytes: Buffer, etag: string, metadata: Metadata = {}, condition?: Condition) {
    const present = objects.get(key)?.etag;
    if (condition !== undefined && present !== (condition === "absent" ? undefined : condition.etag)) return undefined;
    const pin = { size: bytes.length, etag, ...(versioned && { versionId: `v${++serial}` }) };
    const stored = { ...pin, metadata, bytes };
    objects.set(key, stored);
    // As in S3, a listing gives whole seconds.
    times.set(key, Math.floor(Date.now() / 1000) * 1000);
    if (versioned) versions.set(pin.versionId, stored);
    return pin;
  }
  const put = async (key: string, bytes: Uint8Array, { metadata, condition }: PutOptions = {}) =>
    write(key, Buffer.from(bytes), hash("md5", bytes), metadata, condition);

  return {
    bucket,
    minPartBytes,
    objects,
    uploads,
    put,
    async head(key) {
      const found = objects.get(key);
      if (found === undefined) return undefined;
      const { bytes: _, ...head } = found;
      return head;
    },
    open: (key, pin) => ({
      size: pin.size,
      async read(into, position) {
        const found = versions.get(pin.versionId) ?? objects.get(key);
        if (found?.etag !== pin.etag) throw supersededError(key);
        if (position + into.length > pin.size) throw new RangeError("a read past the end");
        into.set(found.bytes.subarray(position, position + into.length));
      },
      close: async () => undefined,
    }),
    get: async (key) => objects.get(key),
    async upload(key, body, options) {
      const pieces: Uint8Array[] = [];
      for await (const piece of body) pieces.push(piece);
      return put(key, Buffer.concat(pieces), options);
    },
    async *list(prefix, after = "") {
      const entries = [...objects].filter(
        ([key]) => key.startsWith(prefix) && (after === "" || byBytes(key, after) > 0),
      );
      entries.sort(([a], [b]) => byBytes(a, b));
      yield* entries.map(([key, { size, etag }]) => ({ key, size, etag, modifiedAt: times.get(key) }));
    },
    async remove(keys) {
      for (const key of keys) objects.delete(key);
    },
    removeIfMatch: async (key, etag) => !objects.has(key) || (objects.get(key)?.etag === etag && objects.delete(key)),
    async createMultipart(key, { metadata = {} } = {}) {
      const id = `upload-${++serial}`;
      uploads.set(id, { metadata, parts: new Map() });
      return { key, id };
    },
    copyMultipart({ key, id }) {
      const upload = uploads.get(id);
      if (upload) uploads.set(`${id}-copy`, { ...upload, parts: new Map(upload.parts) });
      return { key, id: `${id}-copy` };
    },
    async putPart({ id }, number, bytes) {
      if (number < 1 || number > MAX_PARTS) throw new Error(`there is no part ${number}`);
      return uploads.get(id)?.parts.set(number, Buffer.from(bytes)) !== undefined;
    },
    async completeMultipart({ key, id }, parts, condition) {
      const upload = uploads.get(id);
      if (!upload || parts.some(({ number, size }) => upload.parts.get(number)?.length !== size)) return "lost";
      for (const [index, { number, size }] of parts.slice(0, -1).entries()) {
        if (size < minPartBytes) throw new Error(`part ${number} is smaller than the minimum`);
        if (number >= (parts[index + 1]?.number ?? 0)) throw new Error("parts must be in ascending order");
      }
      const bodies = parts.flatMap(({ number }) => upload.parts.get(number) ?? []);
      const etag = `${md5(Buffer.concat(bodies.map(md5))).toString("hex")}-${parts.length}`;
      if (!write(key, Buffer.concat(bodies), etag, upload.metadata, condition)) return "refused";
      uploads.delete(id);
      return "completed";
    },
    abortMultipart: async ({ id }) => void uploads.delete(id),
  };
}
