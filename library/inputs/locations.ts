// Files and objects by path, `s3://` URL or `-`.

import { createHash } from "node:crypto";
import { closeSync, createReadStream, fstatSync, openSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { addAbortSignal } from "node:stream";
import type { Input } from "../../core/engine/index.ts";
import { fileSource, Spool } from "../../core/engine/index.ts";
import { accessFromEnvironment } from "../../core/job/bucket-access.ts";
import type { Finding } from "../../core/job/diagnostics.ts";
import { ConversionError, codeOf } from "../../core/job/errors.ts";
import { MiB } from "../../core/job/limits.ts";
import { parseS3Url, type S3Location, s3Url } from "../../core/job/names.ts";
import type { SourceReport } from "../../core/job/report.ts";
import { pieces, type Source, section } from "../../core/job/source.ts";
import type { ObjectSource, Pin, Store } from "../../core/store/index.ts";
import type { S3StoreOptions } from "../../core/store/s3.ts";
import type { ByteFormat } from "../../core/unpacking.ts";
import type { Scratch } from "../scratch.ts";
import { watchFile } from "./file-version.ts";

export const STANDARD_INPUT = "-";

/** Plain data with which any thread can open an input. */
export type Address =
  | { readonly descriptor: number; readonly size: number }
  | { readonly path: string; readonly size: number }
  | (S3Location & { readonly pin: Pin })
  | { readonly within: Address; readonly start: number; readonly size: number };

/** One version of a file, an object or an archive's member. */
export interface Located {
  readonly report: SourceReport & { readonly bytes: number };
  /** Differs between versions. A pipe has none. */
  readonly fingerprint?: string;
  /** Absent for a member that only one thread can read, from its start. */
  readonly address?: Address;
  /** Throws if the input is no longer what was located. */
  checkUnchanged(): void;
}

export interface LocatedFile extends Located {
  readonly address: Address;
}

export interface OpenInput extends Located {
  /** Its path within the folder or archive that was given, or else without its folder. */
  readonly name: string;
  readonly isMerged?: boolean | undefined;
  readonly source: Source;
  readonly byteFormat: ByteFormat;
  /** Describes the stored input, if `source` is a scratch copy of its text. */
  readonly original?: Pick<Input, "bytes" | "byteFormat" | "isPartial">;
  /** What was left out of its folder or archive. */
  readonly notes: readonly Finding[];
}

/** The SDK takes longer to load than a small file takes to convert, so it waits until a URL needs it. */
export async function storeOf(bucket: string, options: S3StoreOptions): Promise<Store> {
  const { sharedS3Store } = await import("../../core/store/s3.ts");
  return sharedS3Store(bucket, { ...accessFromEnvironment(), ...options });
}

function changed(): ConversionError {
  return new ConversionError(
    "superseded",
    "the file changed while it was being read; convert it again once it is complete",
  );
}

/** Holds no descriptor between reads, so that a merge can have any number of these. */
function pathSource(path: string, size: number): Source {
  return {
    size,
    async read(into, position) {
      let descriptor: number;
      try {
        descriptor = openSync(path, "r");
      } catch (error) {
        throw codeOf(error) === "ENOENT" ? changed() : unreadable(error);
      }
      await fileSource(descriptor, size)
        .read(into, position)
        .finally(() => closeSync(descriptor));
    },
  };
}

/** The source can still be read after it is closed, which only frees its connection. */
export async function openAddress(address: Address, signal?: AbortSignal): Promise<ObjectSource> {
  if ("within" in address) {
    const whole = await openAddress(address.within, signal);
    return { ...section(whole, address.start, address.size), close: () => whole.close() };
  }
  if ("pin" in address) return (await storeOf(address.bucket, { signal })).open(address.key, address.pin);
  const { size } = address;
  return {
    ...("path" in address ? pathSource(address.path, size) : fileSource(address.descriptor, size)),
    close: async () => {},
  };
}

export function baseName(location: string): string {
  return parseS3Url(location) ? location.slice(location.lastIndexOf("/") + 1) : basename(location);
}

export function folderOf(location: string): string {
  return parseS3Url(location) ? location.slice(0, location.lastIndexOf("/") + 1) : dirname(location);
}

/** A path or URL inside a folder or prefix. */
export function inside(folder: string, ...segments: readonly string[]): string {
  return parseS3Url(folder) ? [folder.replace(/\/$/, ""), ...segments].join("/") : join(folder, ...segments);
}

export function fingerprintOf(...facts: readonly unknown[]): string {
  return createHash("sha256").update(JSON.stringify(facts)).digest("hex").slice(0, 16);
}

const UNREADABLE: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file; check the path",
  ENOTDIR: "there is no such file; check the path",
  EACCES: "permission to read it was denied",
};

/** Puts the system's usual reasons for not opening a file into words. */
export function unreadable(error: unknown): unknown {
  const why = UNREADABLE[codeOf(error) ?? ""];
  return why === undefined ? error : new ConversionError("input", why);
}

export function noSuchObject(): ConversionError {
  return new ConversionError("input", "there is no such object; check the bucket and the key");
}

/** @param known the object's version, if a request has shown it already */
export async function locateObject(
  url: S3Location,
  signal: AbortSignal | undefined,
  known?: Pin,
): Promise<LocatedFile> {
  if (url.key === "" || url.key.endsWith("/")) throw new ConversionError("input", "it is a prefix; name an object");
  const head = known ?? (await (await storeOf(url.bucket, { signal })).head(url.key));
  if (head === undefined) throw noSuchObject();
  const { size, etag, versionId } = head;
  const version = versionId === undefined ? {} : { versionId };
  return {
    report: { location: s3Url(url), bytes: size, etag, ...version },
    fingerprint: fingerprintOf(size, etag),
    address: { ...url, pin: { size, etag, ...version } },
    checkUnchanged() {},
  };
}

/**
 * Copies a pipe to a scratch file. It may have to be read again, since its last row can change a column's type.
 * @param enoughOf returns how many bytes to keep once no more are needed. The pipe is then closed.
 */
export async function locatePipe(
  location: string,
  scratch: Scratch,
  signal: AbortSignal | undefined,
  enoughOf: (received: Source) => Promise<number | undefined>,
): Promise<LocatedFile> {
  const spool = new Spool(scratch.openUnnamed());
  const stream = location === STANDARD_INPUT ? process.stdin : createReadStream(location, { highWaterMark: MiB });
  try {
    for await (const chunk of signal ? addAbortSignal(signal, stream) : stream) {
      spool.append(chunk);
      const enough = await enoughOf(spool.source());
      if (enough === undefined) continue;
      spool.size = enough;
      break;
    }
  } catch (error) {
    throw unreadable(error);
  }
  return {
    report: { location, bytes: spool.size },
    address: { descriptor: spool.descriptor, size: spool.size },
    checkUnchanged() {},
  };
}

/** Refuses a URL that is not S3's, which would otherwise be reported as a missing file. */
export function refuseUrl(location: string): void {
  const scheme = /^([a-z][a-z\d+.-]+):\/\//i.exec(location)?.[1];
  if (scheme === undefined || parseS3Url(location)) return;
  const remedy = /^(https?|ftp)$/i.test(scheme)
    ? "download it first, or pipe it in: curl -fL URL | tsv2h5 convert - -o FILE.h5"
    : "give the path of the file, or of a copy";
  throw new ConversionError("input", `it is a URL, and only paths and s3://BUCKET/KEY are read; ${remedy}`);
}

/** @param holder keeps the file open, so that it can be read even if it is moved meanwhile */
export function locateFile(location: string, holder?: Scratch): LocatedFile {
  try {
    const [path, descriptor] = [resolve(location), holder?.openInput(location)];
    const wasWritten = watchFile(path, descriptor);
    const { size, mtimeMs } = descriptor === undefined ? statSync(path) : fstatSync(descriptor);
    return {
      report: { location, bytes: size },
      // This leaves out ctime and the inode, so that it outlasts a chmod or a copy that keeps the time.
      fingerprint: fingerprintOf(size, mtimeMs),
      address: descriptor === undefined ? { path, size } : { descriptor, size },
      checkUnchanged() {
        if (wasWritten()) throw changed();
      },
    };
  } catch (error) {
    throw unreadable(error);
  }
}

/** Copies an input to a new file that only this user can read. */
export async function download(address: Address, path: string, signal: AbortSignal | undefined): Promise<void> {
  const source = await openAddress(address, signal);
  await writeFile(path, pieces(source, MiB), { flag: "wx", mode: 0o600, signal }).finally(() => source.close());
}
