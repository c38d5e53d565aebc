import type { Store } from "../../../../core/store/index.ts";

/** `repeat` is the SDK's own retry of a call that took effect and lost its answer. */
export type Fault = "none" | "fail" | "lose the answer" | "repeat" | "cut";

/** Lets time pass before a call takes effect, and says what befalls it. */
export type Fate = (isWrite: boolean) => Promise<Fault>;

/** @param half what a call that is cut short has done. */
export async function faultyCall<T>(
  fate: Fate,
  isWrite: boolean,
  effect: () => Promise<T>,
  half?: () => unknown,
): Promise<T> {
  const fault = await fate(isWrite);
  if (fault === "none") return effect();
  if (fault === "cut") await half?.();
  if (fault === "lose the answer" || fault === "repeat") await effect();
  if (fault === "repeat") return faultyCall(fate, isWrite, effect, half);
  throw new Error(`simulated fault: ${fault}`);
}

export function faultyStore(store: Store, fate: Fate): Store {
  const call = <T>(isWrite: boolean, effect: () => Promise<T>, half?: () => unknown) =>
    faultyCall(fate, isWrite, effect, half);
  return {
    bucket: store.bucket,
    minPartBytes: store.minPartBytes,
    head: (key) => call(false, () => store.head(key)),
    get: (key) => call(false, () => store.get(key)),
    open(key, pin) {
      const source = store.open(key, pin);
      const garble = (into: Uint8Array) => into.fill(0x58, into.length >> 1);
      return {
        ...source,
        read: (into, at) =>
          call(
            false,
            () => source.read(into, at),
            () => garble(into),
          ),
      };
    },
    put: (...args) => call(true, () => store.put(...args)),
    async upload(key, body, options) {
      const pieces: Uint8Array[] = [];
      for await (const piece of body) pieces.push(piece);
      return call(true, () => store.put(key, Buffer.concat(pieces), options));
    },
    async *list(prefix, after) {
      yield* await call(false, async () => {
        const entries = [];
        for await (const entry of store.list(prefix, after)) entries.push(entry);
        return entries;
      });
    },
    remove: (keys) =>
      call(
        true,
        () => store.remove(keys),
        () => store.remove(keys.filter((_, index) => index % 2)),
      ),
    removeIfMatch: (...args) => call(true, () => store.removeIfMatch(...args)),
    createMultipart: (...args) => call(true, () => store.createMultipart(...args)),
    putPart: (...args) => call(true, () => store.putPart(...args)),
    // A completion that is cut short loses the multipart upload, as S3's 409 does.
    completeMultipart: (upload, ...rest) =>
      call(
        true,
        () => store.completeMultipart(upload, ...rest),
        () => store.abortMultipart(upload),
      ),
    abortMultipart: (upload) => call(true, () => store.abortMultipart(upload)),
  };
}
