// Which columns the output keeps, and what the settings ask of each.

import { type RequestedType, typeFor } from "../input/cells/cell.ts";
import { type ColumnName, isLegalName, PAIR_NAMES, withoutMark } from "../input/names.ts";
import type { ColumnType } from "../job/column-types.ts";
import { definitionOf, isList, isText, SCALAR_TYPES } from "../job/column-types.ts";
import { ConversionError } from "../job/errors.ts";
import { required } from "../job/required.ts";
import type { Remedy } from "../job/settings.ts";
import { hasMissingText, type Settings, textEncodingOf } from "../job/settings.ts";
import { counted, excerpt } from "../job/text.ts";
import { noSuchType } from "../job/unknown-type.ts";
import type { Heading } from "./heading.ts";
import type { Column } from "./schema.ts";
import { typeSetting } from "./wording.ts";

/** Returns the positions that a name, a position from 1, or a range such as `3-7`, `3-`, `-7` or `a-c` stands for. */
type Find = (selector: string, flag: string) => number[];

export function finder(names: readonly ColumnName[], aliases: readonly string[]): Find {
  const positions = new Map<string, number>(aliases.map((name, position) => [name, position]));
  if (names[0]) positions.set(withoutMark(names[0].name), 0);
  for (const [position, { sourceName }] of [...names.entries()].reverse())
    if (sourceName) positions.set(sourceName, position);
  for (const [position, { name }] of names.entries()) positions.set(name, position);

  const byNumber = (text: string): number | undefined => (/^\d+$/.test(text) ? Number(text) - 1 : undefined);
  const byName = (text: string): number | undefined => positions.get(text) ?? byNumber(text);
  /** Each way to read `text` as two ends with a dash between them. An end that is left out is the table's. */
  const rangesIn = (text: string, positionOf: typeof byName): (readonly [first: number, last: number])[] =>
    [...text.matchAll(/-/g)].flatMap(({ index }) => {
      const [from, to] = [text.slice(0, index).trim(), text.slice(index + 1).trim()];
      const [first, last] = [from ? positionOf(from) : 0, to ? positionOf(to) : names.length - 1];
      if (first === undefined || last === undefined || from + to === "") return [];
      return first >= 0 && first <= last && last < names.length ? [[first, last]] : [];
    });

  return (selector, flag) => {
    const text = selector.trim();
    const single = byName(text);
    if (single !== undefined && single >= 0 && single < names.length) return [single];
    // Where columns are named by numbers, `1-3` still means positions.
    const numbered = rangesIn(text, byNumber);
    const [range, other] = numbered.length > 0 ? numbered : rangesIn(text, byName);
    if (range && other) {
      const [one, two] = [range, other].map(([first, last]) => `${first + 1}-${last + 1}`);
      const message = `${flag} names ${excerpt(selector)}, which could be the columns ${one} or ${two}; give their positions`;
      throw new ConversionError("input", message);
    }
    if (range) return Array.from({ length: range[1] - range[0] + 1 }, (_, index) => range[0] + index);
    const some = names.slice(0, 8).map(({ name }) => excerpt(name, 30));
    throw new ConversionError(
      "input",
      `${flag} names ${excerpt(selector)}, which is not among the table's ${counted(names.length, "column")}: ${some.join(", ")}${names.length > some.length ? ", …" : ""}`,
    );
  };
}

function parseMatrix(text: string, find: Find): { name: string; requestedType: RequestedType; positions: number[] } {
  const name = text.slice(0, text.indexOf("=")).trim();
  const rest = text.slice(text.indexOf("=") + 1);
  const type = SCALAR_TYPES.find((each) => rest.endsWith(`:${each}`));
  if (type && (isText(type) || definitionOf(type).encoding))
    throw new ConversionError("settings", `--matrix holds numbers or booleans, not ${type}`);
  if (!isLegalName(name)) throw new ConversionError("settings", `--matrix cannot be named ${excerpt(name)} in HDF5`);
  const selectors = (type ? rest.slice(0, -type.length - 1) : rest).split(",");
  const positions = selectors.flatMap((selector) => {
    // Names may hold colons, so what follows one is a mistyped type only if the selector fails with it and not without.
    const [, columns, mistyped] = /^(.+):([^:]*)$/s.exec(selector) ?? [];
    try {
      return find(selector, "--matrix");
    } catch (error) {
      if (type || columns === undefined || mistyped === undefined) throw error;
      find(columns, "--matrix");
      throw new ConversionError("settings", `--matrix ${excerpt(name)}: ${noSuchType(mistyped)}`);
    }
  });
  return { name, requestedType: type ?? "number", positions };
}

/** Under `compact`, text is read in a form from which any of the smaller encodings can be written. */
function storageChoices(
  requestedType: RequestedType | undefined,
  settings: Settings,
): Pick<Column, "strings" | "compacts"> {
  const { compact, strings, anndata, records, schema } = settings;
  if (!compact) return { strings: textEncodingOf(settings) };
  return {
    strings: strings ?? (anndata || records ? "fixed" : "packed"),
    compacts: {
      type: requestedType === undefined || requestedType === "number",
      // Under a schema, text is never a category on one day and text on the next.
      text: strings === undefined && !records && !schema,
    },
  };
}

function blockColumn(name: string, others: readonly Column[], { columns: all }: Heading, settings: Settings): Column {
  if (others.some((column) => column.name === name))
    throw new ConversionError("input", `--block-column ${excerpt(name)} is the name of another column; choose another`);
  return {
    name,
    position: all.length,
    numbersBlocks: true,
    requestedType: "int64",
    ...storageChoices("int64", settings),
    ...(all[0]?.headerLines && { headerLines: all[0].headerLines.map(() => "") }),
  };
}

/** The output's columns in order. A matrix's stand together, where its first one stood. */
export function chooseColumns(heading: Heading, settings: Settings): Column[] {
  const names = heading.columns;
  const aliases = heading.mayBePair ? PAIR_NAMES : [];
  const find = finder(names, aliases);
  const requestedTypes = new Map<number, RequestedType>();
  // An object's keys keep no dependable order, so of two selectors the narrower wins.
  const typed = Object.entries(settings.types ?? {}).map(([selector, type]) => ({
    type,
    positions: find(selector, "--type"),
  }));
  for (const { type, positions } of typed.sort((a, b) => b.positions.length - a.positions.length)) {
    for (const position of positions) requestedTypes.set(position, type);
  }

  const matrices = (settings.matrix ?? []).map((text) => parseMatrix(text, find));
  const matrixAt = new Map<number, (typeof matrices)[number]>();
  for (const matrix of matrices) {
    for (const position of matrix.positions) {
      const name = (): string => excerpt(required(names[position], "a column's name").name);
      if (matrixAt.has(position)) throw new ConversionError("settings", `--matrix takes column ${name()} twice`);
      if ((requestedTypes.get(position) ?? matrix.requestedType) !== matrix.requestedType) {
        throw new ConversionError(
          "settings",
          `column ${name()} is in a matrix: give its type as --matrix NAME=COLUMNS:TYPE, not with --type`,
        );
      }
      matrixAt.set(position, matrix);
    }
  }

  const selected = settings.select?.flatMap((selector) => find(selector, "--select")) ?? [...names.keys()];
  const alwaysKept = [...names.keys()].slice(-1).filter((position) => names[position]?.isAlwaysKept);
  const groups = new Set([
    ...selected.map((position) => matrixAt.get(position) ?? position),
    ...matrices,
    ...alwaysKept,
  ]);
  const missingText = hasMissingText(settings) && settings.nulls?.length ? settings.nulls : undefined;
  const columns = [...groups].flatMap((group): Column[] =>
    (typeof group === "number" ? [group] : group.positions).map((position) => {
      const matrix = matrixAt.get(position);
      const { fixedType, isAlwaysKept: _, keepsDigits, ...named } = required(names[position], "a column's name");
      const requestedType =
        matrix?.requestedType ?? requestedTypes.get(position) ?? fixedType ?? (settings.allText ? "text" : undefined);
      const alias = settings.select?.find((selector) => selector === aliases[position]);
      // Spread first, each column would get a hidden class of its own, which slows a wide table.
      return {
        position,
        ...named,
        ...(alias && { name: alias }),
        ...storageChoices(requestedType, settings),
        ...(requestedType && { requestedType }),
        ...(keepsDigits && !matrix && !requestedTypes.has(position) && { keepsDigits }),
        ...(missingText && !matrix && { nullTokens: [...(named.nullTokens ?? []), ...missingText] }),
        ...(matrix && { matrix: matrix.name }),
      };
    }),
  );

  if (settings.blockColumn !== undefined) columns.push(blockColumn(settings.blockColumn, columns, heading, settings));

  const list = columns.find(({ requestedType }) => isList(typeFor(requestedType ?? "text")));
  if (list && (settings.records || settings.anndata)) {
    const [flag, name] = [settings.records ? "--records" : "--anndata", excerpt(list.name)];
    throw new ConversionError(
      "settings",
      `${flag} cannot hold the ${list.requestedType} in column ${name}; drop one of them`,
    );
  }

  const taken = new Set(columns.flatMap(({ name, matrix }) => (matrix ? [] : [name])));
  for (const { name } of settings.anndata ? [] : matrices) {
    if (taken.has(name))
      throw new ConversionError(
        "settings",
        `--matrix ${excerpt(name)} has the name of another dataset; choose another`,
      );
    taken.add(name);
  }
  return columns;
}

/** The settings that give a column another type. In a matrix, all its columns get that type, which text cannot be. */
export function retyped(column: Column, type: ColumnType, { matrix = [] }: Settings): Remedy[] {
  if (column.matrix === undefined) return [typeSetting(column, type)];
  if (isText(type) || definitionOf(type).encoding) return [];
  const isOwn = (text: string): boolean => text.slice(0, text.indexOf("=")).trim() === column.matrix;
  const untyped = (text: string): string => text.replace(new RegExp(`:(${SCALAR_TYPES.join("|")})$`), "");
  return matrix.some(isOwn)
    ? [{ matrix: matrix.map((text) => (isOwn(text) ? `${untyped(text)}:${type}` : text)) }]
    : [];
}
