// The one type that holds a column's cells from files that store it in different types.
import {
  type ColumnType,
  definitionOf,
  holdsGaps,
  isText,
  nullableOf,
  SCALAR_TYPES,
} from "../../core/job/column-types.ts";

const plain = (type: ColumnType): ColumnType => definitionOf(type).valueType ?? type;

function holds(wider: ColumnType, type: ColumnType): boolean {
  const [to, from] = [definitionOf(wider), definitionOf(type)];
  if (to.kind === "integer")
    return from.kind === "integer" && to.range[0] <= from.range[0] && from.range[1] <= to.range[1];
  if (to.kind !== "float") return false;
  // Whether float64 holds a 64-bit integer is checked for each cell.
  if (from.kind === "integer") return to.narrow === undefined || 8 * from.bytes <= to.narrow.precision;
  return from.kind === "float" && from.bytes <= to.bytes;
}

export function withGaps(type: ColumnType): ColumnType {
  const { element, length } = definitionOf(type);
  return element && length && !holdsGaps(type) ? `list<${element}>` : (nullableOf(type) ?? type);
}

/**
 * Undefined if no type holds both. Text follows any other type, since a column of nothing but gaps is stored as text, and
 * so are booleans with gaps. Its cells are checked when they are read.
 */
export function joinedType(one: ColumnType, other: ColumnType): ColumnType | undefined {
  if (one === other) return one;
  if (isText(one)) return isText(other) ? "text" : withGaps(other);
  if (isText(other)) return withGaps(one);
  const kinds = [definitionOf(one).kind, definitionOf(other).kind];
  if (kinds.every((kind) => kind === "time")) return "timestamp";
  if (kinds.every((kind) => kind === "boolean")) return "nullable-bool";
  const kind = kinds.includes("float") ? "float" : "integer";
  const [joined] = SCALAR_TYPES.filter((each) => definitionOf(each).kind === kind && each === plain(each))
    .filter((each) => holds(each, one) && holds(each, other))
    .sort((a, b) => definitionOf(a).bytes - definitionOf(b).bytes);
  return joined && (one === plain(one) && other === plain(other) ? joined : withGaps(joined));
}
