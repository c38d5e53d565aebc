// Folders such as `day=2024-01-30`, in which Hive and Spark keep a column's value in place of the files.
import querystring from "node:querystring";

/** Pairs of a column's name and its cell, from the outermost folder in. */
export type Partitions = readonly (readonly [name: string, cell: string])[];

const NO_VALUE = "__HIVE_DEFAULT_PARTITION__";

/** Reads the escapes such as `%2F`. A `%` that starts none is itself, and so is the escape of a NUL. */
const unescaped = (text: string): string =>
  text.replace(/(%(?!00)[\da-f]{2})+/gi, (escapes) => querystring.unescape(escapes));

export function partitionsIn(path: string): Partitions {
  const pairs = path
    .split(/[/\\]/)
    .slice(0, -1)
    .flatMap((folder) => {
      const [, name, cell] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
      return name === undefined || cell === undefined
        ? []
        : [[unescaped(name), cell === NO_VALUE ? "" : unescaped(cell)] as const];
    });
  return [...new Map(pairs)];
}
