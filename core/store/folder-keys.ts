import { join, sep } from "node:path";
import { excerpt } from "../job/text.ts";

// "", "." and ".." are ordinary segments of a key, but are special in a path. They are escaped with a leading "%", and
// so is any segment that already looks like an escaped one.
const NEEDS_ESCAPE = /^%*\.{0,2}$/;
const ESCAPED = /^%+\.{0,2}$/;

/** The path of a key's file, which is always inside `folder`. */
export function pathOfKey(folder: string, key: string): string {
  if (key.includes("\0") || (sep !== "/" && key.includes(sep))) {
    throw new Error(`a folder cannot hold the key ${excerpt(key)}`);
  }
  return join(folder, ...key.split("/").map((name) => (NEEDS_ESCAPE.test(name) ? `%${name}` : name)));
}

/** Returns the key segment that a file's or folder's name stands for. */
export function keyOfName(name: string): string {
  return ESCAPED.test(name) ? name.slice(1) : name;
}
