/** Bytes that can be read from anywhere, and that do not change: a file, a pinned object or a buffer. */
export interface Source {
  readonly size: number;
  /** Fills `into` from `position` on. The caller never asks past `size`. */
  read(into: Uint8Array, position: number): Promise<void>;
}

/** The bytes from `start` up to `end`, or up to the source's end if that comes first. */
export async function slice(source: Source, start: number, end: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(Math.max(0, Math.min(end, source.size) - start));
  if (bytes.length > 0) await source.read(bytes, start);
  return bytes;
}

export async function* pieces(source: Source, pieceSize: number): AsyncGenerator<Buffer> {
  for (let at = 0; at < source.size; at += pieceSize) yield await slice(source, at, at + pieceSize);
}

export function bufferSource(bytes: Uint8Array): Source {
  return {
    size: bytes.length,
    read: async (into, position) => into.set(bytes.subarray(position, position + into.length)),
  };
}

/** The bytes of `source` from `start`, `size` of them, as a source of their own. */
export function section(source: Source, start: number, size: number): Source {
  return { size, read: (into, position) => source.read(into, start + position) };
}

/** Tells `onProgress` by how much each read has moved the furthest point that was read. */
export function watched(source: Source, onProgress: (bytes: number) => void): Source {
  let furthest = 0;
  return {
    size: source.size,
    async read(into, position) {
      await source.read(into, position);
      const gained = Math.max(0, position + into.length - furthest);
      furthest += gained;
      onProgress(gained);
    },
  };
}
