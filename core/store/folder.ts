import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { type FileHandle, mkdir, open, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import * as v from "valibot";
import { codeOf } from "../job/errors.ts";
import { MiB } from "../job/limits.ts";
import { excerpt } from "../job/text.ts";
import { keyOfName, pathOfKey } from "./folder-keys.ts";
import { locked } from "./folder-lock.ts";
import {
  type Completion,
  type Condition,
  type Description,
  type Entry,
  MAX_PART_BYTES,
  MAX_PARTS,
  type Metadata,
  MIN_PART_BYTES,
  type Multipart,
  type ObjectHead,
  type ObjectSource,
  type Part,
  type Pin,
  type PutOptions,
  type Store,
  supersededError,
} from "./index.ts";

/**
 * A bucket in a folder. `ROOT/<bucket>/<key>` holds only the object's bytes, so files can be dropped there by hand;
 * their ETag is their MD5, as in S3. ETags, metadata and open multipart uploads are kept under `ROOT/.tsv2h5/<bucket>`.
 * @param signal cancels every read and write of an object.
 */
export function folderStore(root: string, bucket: string, signal?: AbortSignal): Store {
  if (!/^\w[\w.-]*$/.test(bucket)) throw new Error(`${excerpt(bucket)} is not a bucket's name`);
  return new FolderStore(resolve(root), bucket, signal);
}

const metadataSchema = v.record(v.string(), v.string());
/** A file's ETag and metadata. They are valid while the file has this stamp: its size and modification time. */
const noteSchema = v.object({ stamp: v.string(), etag: v.string(), metadata: metadataSchema });
type Note = v.InferOutput<typeof noteSchema>;

// File times are coarse, so a file newer than this could change again and keep its stamp. Its ETag is not cached.
const SETTLED_AFTER_MS = 100;

const stampOf = (stats: fs.Stats) => `${stats.size}@${stats.mtimeMs}`;

function ifMissing(error: unknown): undefined {
  if (["ENOENT", "ENOTDIR", "EISDIR", "ENAMETOOLONG"].some((code) => code === codeOf(error))) return undefined;
  throw error;
}

function unlessMissing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    return ifMissing(error);
  }
}

class FolderStore implements Store {
  readonly bucket: string;
  readonly minPartBytes = MIN_PART_BYTES;
  readonly #objects: string;
  readonly #private: string;
  readonly #signal: AbortSignal | undefined;

  constructor(root: string, bucket: string, signal: AbortSignal | undefined) {
    this.bucket = bucket;
    this.#signal = signal;
    this.#objects = join(root, bucket);
    this.#private = join(root, ".tsv2h5", bucket);
  }

  async head(key: string): Promise<ObjectHead | undefined> {
    const found = await this.#find(key);
    await found?.file.close();
    return found?.head;
  }

  open(key: string, pin: Pin): ObjectSource {
    let finding: Promise<Found | undefined> | undefined;
    return {
      size: pin.size,
      read: async (into, position) => {
        this.#signal?.throwIfAborted();
        finding ??= this.#find(key);
        const found = await finding;
        if (found?.head.etag !== pin.etag) throw supersededError(key);
        for (let filled = 0; filled < into.length; ) {
          const { bytesRead } = await found.file.read(into, filled, into.length - filled, position + filled);
          if (bytesRead === 0) throw supersededError(key);
          filled += bytesRead;
        }
        if (this.#stamp(key) !== found.stamp && (await this.head(key))?.etag !== pin.etag) throw supersededError(key);
      },
      close: async () => (await finding?.catch(() => undefined))?.file.close(),
    };
  }

  async get(key: string) {
    const found = await this.#find(key);
    try {
      return found && { ...found.head, bytes: await found.file.readFile() };
    } finally {
      await found?.file.close();
    }
  }

  put(key: string, bytes: Uint8Array, options?: PutOptions): Promise<Pin | undefined> {
    return this.upload(key, [bytes], options);
  }

  async upload(key: string, body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, options: PutOptions = {}) {
    const md5 = createHash("md5");
    let size = 0;
    async function* hashed() {
      for await (const piece of body) {
        md5.update(piece);
        size += piece.length;
        yield piece;
      }
    }
    return this.#staged(hashed(), async (staged) => {
      const etag = md5.digest("hex");
      const written = await this.#commit(key, staged, etag, options.metadata ?? {}, options.condition);
      return written ? { size, etag } : undefined;
    });
  }

  async *list(prefix: string, after = ""): AsyncGenerator<Entry> {
    const keys = await this.#keysUnder(prefix.slice(0, prefix.lastIndexOf("/") + 1), prefix);
    for (const key of keys.sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))) {
      if (Buffer.compare(Buffer.from(key), Buffer.from(after)) <= 0) continue;
      const head = await this.head(key);
      if (head) yield { key, size: head.size, etag: head.etag };
    }
  }

  async remove(keys: readonly string[]): Promise<void> {
    for (const key of keys) await this.#locked(() => this.#unlink(key));
  }

  async removeIfMatch(key: string, etag: string): Promise<boolean> {
    return (await this.#when(key, { etag }, () => this.#unlink(key))) || this.#stamp(key) === undefined;
  }

  async createMultipart(key: string, { metadata = {} }: Description = {}): Promise<Multipart> {
    const multipart = { key, id: randomUUID() };
    await mkdir(this.#partsOf(multipart), { recursive: true });
    await writeFile(join(this.#partsOf(multipart), "metadata"), JSON.stringify(metadata));
    return multipart;
  }

  async putPart(multipart: Multipart, number: number, bytes: Uint8Array): Promise<boolean> {
    if (!Number.isInteger(number) || number < 1 || number > MAX_PARTS) throw new Error(`there is no part ${number}`);
    if (bytes.length > MAX_PART_BYTES) throw new Error(`part ${number} is too large`);
    const path = join(this.#partsOf(multipart), String(number));
    return (await this.#staged([bytes], (staged) => rename(staged, path).then(() => true, ifMissing))) ?? false;
  }

  async completeMultipart(multipart: Multipart, parts: readonly Part[], condition?: Condition): Promise<Completion> {
    const folder = this.#partsOf(multipart);
    const pathOf = (part: Part) => join(folder, String(part.number));
    const sizeOf = (part: Part) => unlessMissing(() => fs.statSync(pathOf(part)).size);
    const described = unlessMissing(() => fs.readFileSync(join(folder, "metadata"), "utf8"));
    if (described === undefined || parts.some((part) => sizeOf(part) !== part.size)) return "lost";
    checkParts(parts);

    const md5 = createHash("md5");
    async function* joined() {
      for (const part of parts) {
        const partMd5 = createHash("md5");
        for await (const piece of fs.createReadStream(pathOf(part), { highWaterMark: MiB })) {
          partMd5.update(piece);
          yield piece;
        }
        md5.update(partMd5.digest());
      }
    }
    try {
      return await this.#staged(joined(), async (staged) => {
        const metadata = v.parse(metadataSchema, JSON.parse(described));
        const etag = `${md5.digest("hex")}-${parts.length}`;
        // This throws if the multipart upload was aborted meanwhile, since no object may appear after an abort.
        const close = () => fs.rmSync(folder, { recursive: true, maxRetries: 3 });
        // Otherwise a power cut could keep the rename and lose the bytes, and with them the earlier output.
        if (this.#stamp(multipart.key) !== undefined) await writeFile(staged, "", { flag: "a", flush: true });
        return (await this.#commit(multipart.key, staged, etag, metadata, condition, close)) ? "completed" : "refused";
      });
    } catch (error) {
      if (fs.existsSync(folder) || codeOf(error) !== "ENOENT") throw error;
      return "lost";
    }
  }

  async abortMultipart(multipart: Multipart): Promise<void> {
    await this.#locked(() => fs.rmSync(this.#partsOf(multipart), { recursive: true, force: true, maxRetries: 3 }));
  }

  async #locked<T>(action: () => T): Promise<T> {
    this.#signal?.throwIfAborted();
    return locked(join(this.#private, "lock"), action);
  }

  #partsOf({ key, id }: Multipart): string {
    return join(this.#private, "uploads", digest(`${id}/${key}`));
  }

  #notePath(key: string): string {
    return join(this.#private, "notes", digest(key));
  }

  #stamp(key: string): string | undefined {
    const stats = unlessMissing(() => fs.statSync(pathOfKey(this.#objects, key)));
    return stats?.isFile() ? stampOf(stats) : undefined;
  }

  #note(key: string): Note | undefined {
    const text = unlessMissing(() => fs.readFileSync(this.#notePath(key), "utf8"));
    return text ? v.parse(noteSchema, JSON.parse(text)) : undefined;
  }

  #writeNote(key: string, note: Note): void {
    fs.mkdirSync(dirname(this.#notePath(key)), { recursive: true });
    fs.writeFileSync(this.#notePath(key), JSON.stringify(note));
  }

  /** Opens the key's file and looks up its ETag and metadata. The caller closes the file. */
  async #find(key: string): Promise<Found | undefined> {
    const path = pathOfKey(this.#objects, key);
    while (this.#stamp(key) !== undefined) {
      const file = await open(path).catch(ifMissing);
      if (!file) continue;
      try {
        const stats = await file.stat();
        const stamp = stampOf(stats);
        const isThere = () => this.#stamp(key) === stamp && unlessMissing(() => fs.statSync(path).ino) === stats.ino;
        const known = await this.#locked(() => isThere() && this.#note(key));
        if (known !== false) {
          const note = known?.stamp === stamp ? known : await this.#describe(key, file, stats, isThere);
          return { file, stamp, head: { size: stats.size, etag: note.etag, metadata: note.metadata } };
        }
      } catch (error) {
        await file.close();
        throw error;
      }
      await file.close();
    }
    return undefined;
  }

  /** Works out the ETag of a file that was put there by hand. */
  async #describe(key: string, file: FileHandle, stats: fs.Stats, isThere: () => boolean): Promise<Note> {
    const md5 = createHash("md5");
    const buffer = Buffer.allocUnsafe(Math.min(MiB, stats.size));
    for (let at = 0; at < stats.size; at += buffer.length) {
      this.#signal?.throwIfAborted();
      md5.update(buffer.subarray(0, (await file.read(buffer, 0, buffer.length, at)).bytesRead));
    }
    const note = { stamp: stampOf(stats), etag: md5.digest("hex"), metadata: {} };
    if (Date.now() - stats.mtimeMs > SETTLED_AFTER_MS)
      await this.#locked(() => isThere() && this.#writeNote(key, note));
    return note;
  }

  /** Writes a body to a private file, which `use` may move into place. */
  async #staged<T>(body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, use: (path: string) => Promise<T>) {
    const path = join(this.#private, "staging", randomUUID());
    await mkdir(dirname(path), { recursive: true });
    try {
      await writeFile(path, body, { signal: this.#signal });
      return await use(path);
    } finally {
      await rm(path, { force: true });
    }
  }

  async #commit(key: string, staged: string, etag: string, metadata: Metadata, when?: Condition, first?: () => void) {
    const path = pathOfKey(this.#objects, key);
    const stamp = stampOf(await stat(staged));
    return this.#when(key, when, () => {
      first?.();
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.renameSync(staged, path);
      this.#writeNote(key, { stamp, etag, metadata });
    });
  }

  /** Checks the condition and makes the change atomically. Returns false if the condition does not hold. */
  async #when(key: string, condition: Condition | undefined, change: () => void): Promise<boolean> {
    const found = typeof condition === "object" ? await this.#find(key) : undefined;
    await found?.file.close();
    const holds = () => {
      const stamp = this.#stamp(key);
      if (condition === undefined) return true;
      if (condition === "absent") return stamp === undefined;
      const note = this.#note(key);
      const etag = note?.stamp === stamp ? note?.etag : stamp === found?.stamp ? found?.head.etag : undefined;
      return etag === condition.etag;
    };
    return this.#locked(() => {
      if (!holds()) return false;
      change();
      return true;
    });
  }

  #unlink(key: string): void {
    if (this.#stamp(key) === undefined) return;
    const path = pathOfKey(this.#objects, key);
    fs.rmSync(path);
    fs.rmSync(this.#notePath(key), { force: true });
    // Remove the folders that are now empty. In S3 too, a prefix disappears with its last object.
    for (let folder = dirname(path); folder !== this.#objects; folder = dirname(folder)) {
      if (fs.lstatSync(folder).isSymbolicLink() || fs.readdirSync(folder).length > 0) break;
      fs.rmdirSync(folder);
    }
  }

  /** Lists the keys under `parent` that start with `prefix`. `parent` is empty or ends in `/`. */
  async #keysUnder(parent: string, prefix: string): Promise<string[]> {
    const folder = dirname(pathOfKey(this.#objects, parent));
    const keys: string[][] = [];
    for (const entry of (await readdir(folder, { withFileTypes: true }).catch(ifMissing)) ?? []) {
      const key = parent + keyOfName(entry.name);
      if (key.startsWith(prefix)) keys.push(entry.isDirectory() ? await this.#keysUnder(`${key}/`, prefix) : [key]);
    }
    return keys.flat();
  }
}

interface Found {
  readonly file: FileHandle;
  readonly stamp: string;
  readonly head: ObjectHead;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function checkParts(parts: readonly Part[]): void {
  if (parts.length === 0) throw new Error("an upload needs at least one part");
  parts.forEach((part, index) => {
    const next = parts[index + 1];
    if (next && next.number <= part.number) throw new Error("parts must be in ascending order");
    if (next && part.size < MIN_PART_BYTES) throw new Error(`part ${part.number} is smaller than the minimum`);
  });
}
