// The message for a type that is mistyped, or named as another program names it.

import { distance } from "fastest-levenshtein";
import { ALL_TYPES, type ColumnType, isColumnType, SCALAR_TYPES } from "./column-types.ts";
import { isMisspelling } from "./misspelling.ts";
import { excerpt } from "./text.ts";

const OTHER_NAMES: readonly (readonly [names: RegExp, type: ColumnType])[] = [
  [/^(str|string|utf-?8|varchar|char|character|object)$/, "text"],
  [/^(boolean|logical)$/, "bool"],
  [/^(int|integer|long|bigint)$/, "int64"],
  [/^uint$/, "uint64"],
  [/^(float|double|real|number|numeric|decimal)$/, "float64"],
];

/** The type that `given` names in other words, in capitals, or with a slip of the keys. */
function likelyType(given: string): ColumnType | undefined {
  const text = given.trim().toLowerCase();
  const [nearest] = SCALAR_TYPES.toSorted((a, b) => distance(text, a) - distance(text, b));
  return (
    OTHER_NAMES.find(([names]) => names.test(text))?.[1] ??
    (nearest && isMisspelling(text, nearest) ? nearest : undefined)
  );
}

/** Says that `given` is no type, and what to give in its place. */
export function noSuchType(given: string): string {
  const likely = likelyType(given);
  return `there is no type ${excerpt(given, 30)}; ${likely ? `did you mean ${likely}? The` : "the"} types are ${ALL_TYPES}`;
}

/** What is wrong with the setting `types`, if it gives some column a type that does not exist. */
export function describeUnknownType(types: unknown): string | undefined {
  if (typeof types !== "object" || types === null || Array.isArray(types)) return undefined;
  const [name, given] = Object.entries(types).find(([, type]) => !isColumnType(type)) ?? [];
  if (name === undefined || typeof given !== "string") return undefined;
  if (isColumnType(name)) return `takes the column first and then its type, as in ${excerpt(`${given}=${name}`)}`;
  return `for ${excerpt(name, 30)}: ${noSuchType(given)}`;
}
