// Reads a Frictionless Table Schema (version 1 or 2) into what a conversion is held to. A property that only describes is
// passed over. One that would change or check cells, and that is not followed here, is refused by name.
import * as v from "valibot";
import { ALL_TYPES, type ColumnType, definitionOf, isColumnType, nullableOf } from "./column-types.ts";
import { ConversionError } from "./errors.ts";
import { MiB } from "./limits.ts";
import type { TableSchema } from "./settings.ts";
import { excerpt } from "./text.ts";

export const MAX_SCHEMA_BYTES = 4 * MiB;
/** A missing value or a category is compared only with cells of up to this many bytes. */
export const LONGEST_LISTED = 1000;

/** What a schema asks of a column, besides its type. */
export interface FieldRules {
  /** Cells that are gaps, besides the usual ones. */
  readonly nullTokens?: readonly string[];
  /** The only cells that it may hold, besides gaps. */
  readonly allowed?: readonly string[];
  readonly isRequired?: boolean;
  /** Whether its floats are only "numbers", so that nobody has yet allowed digits to be lost. */
  readonly keepsDigits?: boolean;
  readonly description?: string;
  readonly unit?: string;
  /**
   * Which currency or percent sign a file's numbers must have: the one that `unit` is, if any; that one or none; or
   * whichever they like.
   */
  readonly sign?: "unit" | "unit-or-none" | "any";
}

export interface Field extends FieldRules {
  readonly name: string;
  readonly type: ColumnType;
}

const FIELDS_MATCH = ["exact", "equal", "subset", "superset", "partial"] as const;

export interface HeldSchema {
  readonly fields: readonly Field[];
  readonly names: ReadonlySet<string>;
  readonly fieldsMatch: (typeof FIELDS_MATCH)[number] | undefined;
  /** Whether it has a decimal comma and no mark for groups, so that `2.500` is no number. */
  readonly forbidsGroups: boolean;
  /** The settings that its fields imply. */
  readonly implied: { readonly decimal?: "." | ","; readonly dateOrder?: "dmy" | "mdy" };
}

/** Each of Frictionless's types as a column's. Those that are text here are stored as they are written. */
const STORED_AS = {
  integer: "int64",
  year: "int64",
  number: "float64",
  boolean: "bool",
  date: "date",
  datetime: "timestamp",
  ...{ string: "text", any: "text", time: "text", yearmonth: "text", duration: "text", object: "text" },
  ...{ array: "text", list: "text", geopoint: "text", geojson: "text" },
} as const satisfies Record<string, ColumnType>;

const TRUE_WORDS = /^(true|t|yes|y|1)$/i;
const FALSE_WORDS = /^(false|f|no|n|0)$/i;

const oneOf = <const Options extends readonly string[]>(options: Options) =>
  v.picklist(options, `must be one of ${options.join(", ")}`);
const text = v.string("must be a string");
const VALUES_MESSAGE = `must be a list of values of up to ${LONGEST_LISTED} bytes`;
const value = v.pipe(
  v.union([v.string(), v.number()], VALUES_MESSAGE),
  v.transform(String),
  v.maxBytes(LONGEST_LISTED, VALUES_MESSAGE),
  v.excludes("\0", "must hold no NUL"),
);
const labelled = v.pipe(
  v.object({ value }),
  v.transform((each) => each.value),
);
const values = v.optional(v.array(v.union([value, labelled], VALUES_MESSAGE), VALUES_MESSAGE));
const wordsLike = (pattern: RegExp, words: string) =>
  v.optional(v.array(v.pipe(text, v.regex(pattern, `may hold only ${words}`)), "must be a list of strings"));

const fieldSchema = v.looseObject(
  {
    name: text,
    type: v.optional(oneOf(Object.keys(STORED_AS).filter((name): name is keyof typeof STORED_AS => name in STORED_AS))),
    format: v.optional(text),
    description: v.optional(text),
    unit: v.optional(text),
    bareNumber: v.optional(v.boolean("must be true or false")),
    missingValues: values,
    categories: values,
    trueValues: wordsLike(TRUE_WORDS, "true, t, yes, y and 1; for other words, make the field a string"),
    falseValues: wordsLike(FALSE_WORDS, "false, f, no, n and 0; for other words, make the field a string"),
    decimalChar: v.optional(oneOf([".", ","])),
    groupChar: v.optional(oneOf(["", ".", ",", " ", "'", "’", "\u00a0", "\u202f"])),
    constraints: v.optional(
      v.looseObject({ required: v.optional(v.boolean("must be true or false")), enum: values }, "must be an object"),
    ),
    tsv2h5: v.optional(
      v.strictObject(
        {
          type: v.optional(v.custom<ColumnType>(isColumnType, `must be one of ${ALL_TYPES}`)),
          dateOrder: v.optional(oneOf(["dmy", "mdy"])),
        },
        "may hold only type and dateOrder",
      ),
    ),
  },
  "must be an object with a name",
);
type WrittenField = v.InferOutput<typeof fieldSchema>;

const tableSchema = v.looseObject(
  {
    fields: v.pipe(v.array(v.unknown(), "must be a list"), v.nonEmpty("must name at least one column")),
    missingValues: values,
    // The first profile of version 2 asked for a list of one word.
    fieldsMatch: v.optional(v.pipe(v.unknown(), v.transform(String), oneOf(FIELDS_MATCH))),
  },
  "must be an object with a list of fields",
);

const mistake = (message: string): ConversionError => new ConversionError("settings", message);

function parsed<Output>(schema: v.GenericSchema<unknown, Output>, given: unknown, subject: string): Output {
  const result = v.safeParse(schema, given);
  if (result.success) return result.output;
  const [{ path = [], message, type }] = result.issues;
  const keys = path.flatMap(({ key }) => (typeof key === "string" ? [key] : []));
  // The message of an object that lacks a property, or has a strange one, is about the object.
  const property = keys.slice(
    0,
    type.endsWith("object") && keys.length > 0 && keys.at(-1) !== "constraints" ? -1 : undefined,
  );
  throw mistake(
    [subject + (subject && property.length > 0 ? ":" : ""), property.join("."), message].filter(Boolean).join(" "),
  );
}

const isEmpty = (given: unknown): boolean => !given || (Array.isArray(given) && given.length === 0);

function refuseUnchecked(
  subject: string,
  constraints: Readonly<Record<string, unknown>>,
  names: readonly string[],
): void {
  const name = names.find((each) => constraints[each] === 0 || !isEmpty(constraints[each]));
  if (name !== undefined)
    throw mistake(
      `${subject}has the constraint ${excerpt(name)}, which tsv2h5 does not check; remove it from the schema`,
    );
}

/** The year, month and day in the orders that are read. Between two numbers something must stand, except after `%Y`. */
const DATE_FORMATS = /^(%Y\W?%m\W?%d|(%d\W%m\W|%m\W%d\W|%d\W*%[bB]\W*|%[bB]\W*%d\W+)%[Yy])(?!.*%[YymdbBjaAUW])/;

function checkFormat({ type, format = "default" }: WrittenField, subject: string): void {
  const isTime = type === "date" || type === "datetime";
  const isKnown = isTime ? DATE_FORMATS.test(format.replace(/^fmt:/, "")) : type !== "string";
  if (format === "default" || format === "any" || isKnown) return;
  const remedy = isTime ? "read; make the field a string" : "check; remove it from the schema";
  throw mistake(`${subject} has the format ${excerpt(format)}, which tsv2h5 does not ${remedy}`);
}

function signOf({ type, unit, bareNumber }: WrittenField): Required<FieldRules>["sign"] {
  if (unit) return bareNumber ? "unit-or-none" : "unit";
  return (type === "number" || type === "integer") && bareNumber !== false ? "unit" : "any";
}

function fieldOf(written: WrittenField, subject: string, usualMissing: readonly string[] = []): Field {
  const { name, type = "any", description, unit, constraints = {}, tsv2h5 } = written;
  const { required, enum: listed, ...others } = constraints;
  refuseUnchecked(`${subject} `, others, Object.keys(others));
  checkFormat(written, subject);
  const plain = STORED_AS[type];
  const allowed = written.categories?.filter((each) => listed?.includes(each) ?? true) ?? listed;
  if (allowed && plain !== "text" && plain !== "int64")
    throw mistake(`${subject} has categories or an enum, which tsv2h5 checks only for strings and integers`);
  if (unit !== undefined && definitionOf(plain).kind === "time")
    throw mistake(`${subject} is a time, which can have no unit`);
  const usual = plain === "text" && allowed ? "category" : required ? plain : (nullableOf(plain) ?? plain);
  const nullTokens = (written.missingValues ?? usualMissing).filter((token) => token !== "");
  return {
    name: name.trim(),
    type: tsv2h5?.type ?? usual,
    ...(nullTokens.length > 0 && { nullTokens }),
    ...(allowed && { allowed }),
    ...(required && { isRequired: true }),
    ...(type === "number" && !tsv2h5?.type && { keepsDigits: true }),
    ...(description && { description }),
    ...(unit && { unit }),
    sign: signOf(written),
  };
}

function dateOrderOf({ type, format = "", tsv2h5 }: WrittenField): "dmy" | "mdy" | undefined {
  const [order] =
    type === "date" || type === "datetime" ? (/^(?:fmt:)?%([dm])\W?%[dm]/.exec(format)?.slice(1) ?? []) : [];
  return tsv2h5?.dateOrder ?? (order === undefined ? undefined : order === "d" ? "dmy" : "mdy");
}

const decimalOf = ({ decimalChar, groupChar }: WrittenField): "." | "," | undefined =>
  decimalChar ?? (groupChar ? (groupChar === "." ? "," : ".") : undefined);

/** What the fields that say anything about a setting say. A table has one value for all its columns. */
function agreed<Value>(fields: readonly WrittenField[], what: string, of: (field: WrittenField) => Value | undefined) {
  const [first, ...others] = fields.filter((field) => of(field) !== undefined);
  const odd = first && others.find((field) => of(field) !== of(first));
  if (first && odd)
    throw mistake(
      `fields ${excerpt(first.name)} and ${excerpt(odd.name)} differ in ${what}, of which a table can have one`,
    );
  return first && of(first);
}

function read(given: unknown): HeldSchema {
  if (!v.is(v.object({ fields: v.unknown() }), given) && v.is(v.object({ schema: v.looseObject({}) }), given))
    throw mistake("describes a whole resource; give only its property schema");
  const { fields: all, missingValues, fieldsMatch, ...others } = parsed(tableSchema, given, "");
  if (Buffer.byteLength(JSON.stringify(given)) > MAX_SCHEMA_BYTES)
    throw mistake(
      `is over ${MAX_SCHEMA_BYTES / MiB} MiB, which is the limit; give so many columns their types by ranges`,
    );
  refuseUnchecked("", others, ["primaryKey", "uniqueKeys", "foreignKeys"]);
  const subjectOf = (field: unknown, at: number): string =>
    `field ${v.is(v.object({ name: v.string() }), field) ? excerpt(field.name) : at + 1}`;
  const written = all.map((field, at) => parsed(fieldSchema, field, subjectOf(field, at)));
  const fields = written.map((field, at) => fieldOf(field, subjectOf(field, at), missingValues));
  const names = new Set<string>();
  const repeated = fields.find(({ name }) => names.size === names.add(name).size);
  if (repeated) throw mistake(`has two fields named ${excerpt(repeated.name)}`);
  const [decimal, dateOrder] = [
    agreed(written, "their decimal mark", decimalOf),
    agreed(written, "the order of day and month", dateOrderOf),
  ];
  const forbidsGroups = decimal === "," && !written.some(({ groupChar }) => groupChar);
  return {
    fields,
    names,
    fieldsMatch,
    forbidsGroups,
    implied: { ...(decimal && { decimal }), ...(dateOrder && { dateOrder }) },
  };
}

const known = new WeakMap<object, HeldSchema>();

/** Throws what is wrong with the schema, in words that follow its name. */
export function heldSchema(given: TableSchema): HeldSchema {
  const held = known.get(given) ?? read(given);
  known.set(given, held);
  return held;
}
