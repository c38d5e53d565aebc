// The types that a column can have. All other code learns about a type from its row here, and never from its name.
import { f16round, getFloat16, setFloat16 } from "@petamoriken/float16";
import { missing } from "./required.ts";

const NUMBER_TYPES = [
  ...["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"],
  ...["float16", "float32", "float64"],
] as const;
type NumberType = (typeof NUMBER_TYPES)[number];

/** The types whose cells are single values. */
export const SCALAR_TYPES = [
  ...["text", "bool"],
  ...NUMBER_TYPES,
  ...["category", "date", "timestamp", "nullable-bool"],
  ...["nullable-int8", "nullable-int16", "nullable-int32", "nullable-int64"],
  ...["nullable-uint8", "nullable-uint16", "nullable-uint32", "nullable-uint64"],
] as const;
type ScalarType = (typeof SCALAR_TYPES)[number];

export type ElementType = NumberType | "text";
/** A vector, such as `float32[384]`, is a list of one length. */
export type ColumnType = ScalarType | `list<${ElementType}>` | `${NumberType}[${number}]`;

export const MAX_ELEMENTS = 2 ** 20;
/** For messages. */
export const ALL_TYPES = `${SCALAR_TYPES.join(", ")}, a vector of up to ${MAX_ELEMENTS} numbers such as float32[384], and a list such as list<int32> or list<text>`;

export type NumberArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

export interface TypeDefinition {
  readonly kind: "text" | "boolean" | "integer" | "float" | "time" | "list";
  /** Given where the type has an encoding of its own, and is no plain array or text. */
  readonly encoding?: "categorical" | "nullableBoolean" | "nullableInteger" | "time" | "list" | "vector";
  /** For a list, the type of its elements, which the fields below describe. A vector has a `length` too. */
  readonly element?: ElementType;
  readonly length?: number;
  /** For a nullable type, the type of the values that it has besides gaps. */
  readonly valueType?: ColumnType;
  /** The width of one element. For text, that is a reference into a heap. */
  readonly bytes: number;
  /** The least and the greatest value. For a float, the largest magnitudes that do not round to infinity. */
  readonly range: readonly [least: number | bigint, most: number | bigint];
  /** The class of its HDF5 datatype. The width and the range say the rest. */
  readonly hdf5Class: "integer" | "float" | "string" | "enum";
  /** The typed array whose elements are laid out as the file's are. */
  readonly array: new (
    buffer: ArrayBuffer,
  ) => NumberArray;
  /** Where `array` holds a value's bits and not the value, the conversions between the two. */
  readonly bits?: { readonly of: (value: number) => number; readonly toValue: (bits: number) => number };
  /** Given for a float narrower than float64. */
  readonly narrow?: {
    /** Returns the type's nearest value. */
    readonly round: (value: number) => number;
    /** How many decimal digits are worth showing. */
    readonly shownDigits: number;
    /** How many bits of a value it keeps, and the largest magnitude that becomes zero. */
    readonly precision: number;
    readonly vanishing: number;
  };
}

function integer(bytes: number, sign: "signed" | "unsigned", array: TypeDefinition["array"]): TypeDefinition {
  const span = 1n << BigInt(8 * bytes);
  const range = sign === "signed" ? ([-span / 2n, span / 2n - 1n] as const) : ([0n, span - 1n] as const);
  return { kind: "integer", bytes, range, hdf5Class: "integer", array };
}

function float(bytes: number, most: number, array: TypeDefinition["array"]): TypeDefinition {
  return { kind: "float", bytes, range: [-most, most], hdf5Class: "float", array };
}

const halfFloat = new DataView(new ArrayBuffer(2));
const FLOAT16_BITS: NonNullable<TypeDefinition["bits"]> = {
  of(value) {
    setFloat16(halfFloat, 0, value);
    return halfFloat.getUint16(0);
  },
  toValue(bits) {
    halfFloat.setUint16(0, bits);
    return getFloat16(halfFloat, 0);
  },
};

const PLAIN_TYPES = {
  text: { kind: "text", bytes: 16, range: [0, 0], hdf5Class: "string", array: Uint8Array },
  bool: {
    kind: "boolean",
    bytes: 1,
    range: [0n, 1n],
    hdf5Class: "enum",
    array: Uint8Array,
  },
  int8: integer(1, "signed", Int8Array),
  int16: integer(2, "signed", Int16Array),
  int32: integer(4, "signed", Int32Array),
  int64: integer(8, "signed", BigInt64Array),
  uint8: integer(1, "unsigned", Uint8Array),
  uint16: integer(2, "unsigned", Uint16Array),
  uint32: integer(4, "unsigned", Uint32Array),
  uint64: integer(8, "unsigned", BigUint64Array),
  float16: {
    ...float(2, 65519.99999999999, Uint16Array),
    bits: FLOAT16_BITS,
    narrow: { round: f16round, shownDigits: 4, precision: 11, vanishing: 2 ** -25 },
  },
  float32: {
    ...float(4, 3.4028235677973362e38, Float32Array),
    narrow: { round: Math.fround, shownDigits: 7, precision: 24, vanishing: 2 ** -150 },
  },
  float64: float(8, Number.MAX_VALUE, Float64Array),
} satisfies Partial<Record<ColumnType, TypeDefinition>>;

function nullable(valueType: keyof typeof PLAIN_TYPES): TypeDefinition {
  return {
    ...PLAIN_TYPES[valueType],
    valueType,
    encoding: valueType === "bool" ? "nullableBoolean" : "nullableInteger",
  };
}

const TIME: TypeDefinition = { ...PLAIN_TYPES.int64, kind: "time", encoding: "time" };

const SCALARS: Readonly<Record<ScalarType, TypeDefinition>> = {
  ...PLAIN_TYPES,
  category: { ...PLAIN_TYPES.text, encoding: "categorical" },
  date: TIME,
  timestamp: TIME,
  "nullable-bool": nullable("bool"),
  "nullable-int8": nullable("int8"),
  "nullable-int16": nullable("int16"),
  "nullable-int32": nullable("int32"),
  "nullable-int64": nullable("int64"),
  "nullable-uint8": nullable("uint8"),
  "nullable-uint16": nullable("uint16"),
  "nullable-uint32": nullable("uint32"),
  "nullable-uint64": nullable("uint64"),
};

const definitions = new Map<string, TypeDefinition>(Object.entries(SCALARS));

function listDefinition(name: string): TypeDefinition | undefined {
  const [, inList, inVector, digits] = /^(?:list<(\w+)>|(\w+)\[([1-9]\d*)\])$/.exec(name) ?? [];
  const element = inList === "text" ? inList : NUMBER_TYPES.find((type) => type === (inList ?? inVector));
  if (element === undefined || Number(digits) > MAX_ELEMENTS) return undefined;
  const shape = digits ? ({ encoding: "vector", length: Number(digits) } as const) : ({ encoding: "list" } as const);
  const definition: TypeDefinition = { ...SCALARS[element], kind: "list", element, ...shape };
  definitions.set(name, definition);
  return definition;
}

export const isColumnType = (name: unknown): name is ColumnType =>
  typeof name === "string" && (definitions.has(name) || listDefinition(name) !== undefined);

export const definitionOf = (type: ColumnType): TypeDefinition =>
  definitions.get(type) ?? listDefinition(type) ?? missing("a type's definition");

export const isList = (type: ColumnType): boolean => definitionOf(type).kind === "list";

/** Whether a column of this type can have a gap that is no empty text. A vector of floats has NaNs there. */
export function holdsGaps(type: ColumnType): boolean {
  const { kind, valueType, element, length } = definitionOf(type);
  if (element) return length === undefined || holdsGaps(element);
  return kind === "float" || kind === "time" || valueType !== undefined;
}

/** The nullable type whose values are of this type, if there is one. */
export const nullableOf = (type: ColumnType): ColumnType | undefined =>
  SCALAR_TYPES.find((each) => definitionOf(each).valueType === type);

export const isText = (type: ColumnType): boolean => definitionOf(type).kind === "text";

export const isFloat = (type: ColumnType): boolean => definitionOf(type).kind === "float";

/** Whether float64 would round some of the type's values. */
export const isWideInteger = (type: ColumnType): boolean =>
  definitionOf(type).kind === "integer" && definitionOf(type).bytes === 8;

const CODE_TYPES: readonly ColumnType[] = ["int8", "int16"];

/** The narrowest type for the codes of this many categories. It is signed, as pandas has it. */
export const codeTypeFor = (count: number): ColumnType =>
  CODE_TYPES.find((type) => count - 1 <= definitionOf(type).range[1]) ?? "int32";
