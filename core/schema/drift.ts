// What there is to say where the parts of a merge, or an input and its schema, do not have the same columns.
import type { ColumnName } from "../input/names.ts";
import { act, give, refusal } from "../job/advice.ts";
import { type Finding, finding } from "../job/diagnostics.ts";
import { ConversionError } from "../job/errors.ts";
import type { Settings } from "../job/settings.ts";
import type { FieldRules, HeldSchema } from "../job/table-schema.ts";
import { counted, excerpt, listed, printable } from "../job/text.ts";

export interface NamedPart {
  readonly path: string;
  /** Parts that open alike share this list. */
  readonly columns: readonly ColumnName[];
  readonly hasHeader: boolean;
  readonly headerLines: readonly (readonly string[])[];
  /** The names of the columns that its folders fill. */
  readonly inFolders?: readonly string[];
}

const namesOf = (columns: readonly ColumnName[]): string[] => columns.map(({ name }) => name);
const notIn = (names: Iterable<string>, others: readonly string[]): string[] => {
  const known = new Set(others);
  return [...names].filter((name) => !known.has(name));
};
const theColumns = (names: readonly string[]): string => `${names.length > 1 ? "columns" : "column"} ${listed(names)}`;

/** The first part with each list of columns. */
export function distinctParts(parts: readonly NamedPart[]): NamedPart[] {
  const seen = new Set<unknown>();
  return parts.filter(({ columns }) => seen.size < seen.add(columns).size);
}

/** Throws unless each part shares over half of the names of whichever is narrower, it or the first. */
export function checkMergeable(parts: readonly NamedPart[], { select, columns }: Settings): void {
  const [first, ...others] = distinctParts(parts);
  for (const other of first ? others : []) {
    const [ours, theirs] = [namesOf(first?.columns ?? []), namesOf(other.columns)];
    const cannot = `${printable(first?.path ?? "")} and ${printable(other.path)} cannot be merged`;
    const areNamed = first?.hasHeader && other.hasHeader && !columns;
    if (!areNamed && ours.length !== theirs.length)
      throw new ConversionError(
        "input",
        `${cannot}: one has ${counted(ours.length, "column")} and the other ${theirs.length}`,
      );
    const [onlyOurs, onlyTheirs] = [notIn(ours, theirs), notIn(theirs, ours)];
    const shared = notIn(ours, onlyOurs);
    if (2 * shared.length > Math.min(ours.length, theirs.length) || (select && shared.length > 0)) continue;
    throw refusal(
      "input",
      `${cannot}: only the first has ${listed(onlyOurs)}, and only the second ${listed(onlyTheirs)}`,
      [
        act`merge them apart`,
        shared.length > 0 && give`${{ select: shared }} to keep the columns that they share`,
        !areNamed && give`--header or --no-header if both or neither have a header`,
        areNamed && act`mend a header if it has other names for the same columns`,
      ],
    );
  }
}

/** Which columns some part lacks, with the first such part. */
function lacking(parts: readonly NamedPart[], names: readonly string[]): Map<string, NamedPart> {
  const found = new Map<string, NamedPart>();
  const lackedBy = new Map(distinctParts(parts).map(({ columns }) => [columns, notIn(names, namesOf(columns))]));
  for (const part of parts)
    for (const name of lackedBy.get(part.columns) ?? [])
      if (!found.has(name) && !part.inFolders?.includes(name)) found.set(name, part);
  return found;
}

/** A finding about some columns, which `chooseColumns` may leave out of the table. */
export type ColumnsFinding = (isKept: (name: string) => boolean) => Finding[];

function aboutKept(
  found: ReadonlyMap<string, NamedPart>,
  say: (names: string[], part: string) => Finding,
): ColumnsFinding {
  return (isKept) => {
    const names = [...found.keys()].filter(isKept);
    const part = found.get(names[0] ?? "");
    return part ? [{ ...say(names, printable(part.path)), ...(names.length === 1 && { column: names[0] }) }] : [];
  };
}

/** `--columns` names by position. Throws if that would mix up columns that two headers have in different places. */
export function checkSameOrder(headers: readonly { readonly path: string; readonly names: readonly string[] }[]): void {
  const places = new Map<string, { readonly at: number; readonly path: string }>();
  for (const { path, names } of headers) {
    const keys = names.map((name) => name.trim().toLowerCase());
    for (const [at, key] of keys.entries()) {
      const earlier = places.get(key) ?? { at, path };
      places.set(key, earlier);
      if (key === "" || earlier.path === path || keys[earlier.at] === key) continue;
      const where = `column ${earlier.at + 1} of ${printable(earlier.path)}, but column ${at + 1} of ${printable(path)}`;
      throw new ConversionError(
        "input",
        `--columns names by position, and ${excerpt(names[at] ?? "")} is ${where}; drop --columns, since parts are matched by name`,
      );
    }
  }
}

export function partialColumnWarnings(
  parts: readonly NamedPart[],
  union: ReadonlyMap<string, unknown>,
): ColumnsFinding[] {
  const found = lacking(parts, [...union.keys()]);
  const advice = [give`--select to keep only the columns that all parts have`];
  return [
    aboutKept(found, (names, part) =>
      finding("missing-columns", `parts such as ${part} lack the ${theColumns(names)}, and have gaps there`, advice),
    ),
  ];
}

type Field = ColumnName & FieldRules;

/** Throws if a part's columns differ from the schema's fields in a way that the schema forbids. */
export function checkSchemaMatch(
  parts: readonly NamedPart[],
  fields: readonly Field[],
  match: HeldSchema["fieldsMatch"],
): void {
  const names = namesOf(fields);
  const refuse = ({ path }: NamedPart, cause: string, rule: string): ConversionError =>
    new ConversionError(
      "input",
      `${parts.length > 1 ? printable(path) : "it"} ${cause}, which ${rule} forbids; mend the file or the schema`,
    );
  const rule = `the schema's fieldsMatch ${excerpt(match ?? "")}`;
  const mustHaveAll = match === "exact" || match === "equal" || match === "subset";
  const needed = namesOf(fields.filter(({ isRequired }) => isRequired || mustHaveAll));
  for (const [name, part] of lacking(parts, needed))
    throw refuse(part, `lacks the column ${excerpt(name)}`, mustHaveAll ? rule : "required");
  for (const part of distinctParts(parts)) {
    const own = namesOf(part.columns);
    const extra = notIn(own, names);
    if (extra.length === own.length)
      throw refuse(part, `has only the ${theColumns(own)}, and none of the fields`, "a schema");
    if (extra.length > 0 && (match === "exact" || match === "equal" || match === "superset"))
      throw refuse(part, `has the ${theColumns(extra)} besides the fields`, rule);
    const inOrder = notIn(names, notIn(names, own));
    if (match === "exact" && own.some((name, at) => name !== inOrder[at]))
      throw refuse(part, "has its columns in another order", rule);
  }
}

export function schemaWarnings(parts: readonly NamedPart[], fields: readonly Field[]): ColumnsFinding[] {
  const names = namesOf(fields);
  const extra = new Map(
    distinctParts(parts)
      .toReversed()
      .flatMap((part) => notIn(namesOf(part.columns), names).map((name) => [name, part] as const)),
  );
  const subject = (part: string): string => (parts.length > 1 ? part : "the file");
  return [
    aboutKept(lacking(parts, names), (own, part) =>
      finding("missing-columns", `${subject(part)} lacks the schema's ${theColumns(own)}, and has gaps there`),
    ),
    aboutKept(extra, (own, part) =>
      finding(
        "extra-columns",
        `${subject(part)} has the ${theColumns(own)}, which the schema lacks, kept as text after the others`,
        [act`add a field for each to the schema`],
      ),
    ),
  ];
}
