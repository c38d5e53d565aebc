import { DENIED, type Metadata, type Store } from "../../../../core/store/index.ts";
import type { MemoryStore } from "../../../core/store/memory.ts";

export const DENIAL = "access was denied";

/** S3 denies a HEAD of another account's object. Of one under a KMS key that we may not use, it denies only the bytes. */
export const DENIALS: readonly string[] = ["head and bytes", "bytes"];

/** The metadata that makes an upload unreadable. */
export const denying = (denied: string | undefined): Metadata => (denied === undefined ? {} : { denied });

/** The input bucket as the functions see it. A listing shows every object. */
export function withDenials(input: MemoryStore): Store {
  const deny = () => Promise.reject(Object.assign(new Error(DENIAL), { code: DENIED }));
  return {
    ...input,
    head: (key) => (input.objects.get(key)?.metadata.denied === "head and bytes" ? deny() : input.head(key)),
    open(key, pin) {
      const source = input.open(key, pin);
      const isDenied = () => {
        const found = input.objects.get(key);
        return found?.metadata.denied !== undefined && (pin.versionId ?? found.versionId) === found.versionId;
      };
      return { ...source, read: (into, at) => (isDenied() ? deny() : source.read(into, at)) };
    },
  };
}
