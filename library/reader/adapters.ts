// Nodes that give a file's rows in the table's type: a stored column in a wider one, and one cell for every row.
import { type ColumnType, definitionOf, isFloat, isText, type NumberArray } from "../../core/job/column-types.ts";
import { missing } from "../../core/job/required.ts";
import { BOOLEAN, GAP, readCell, readCellAs, type ValueRules, valueRules } from "../../core/parsing.ts";
import type { Cells, ColumnValues, ListValue, NodeReader, NumberCells, TextCells } from "../../core/reading.ts";
import { numbersOf, stringsOf, valuesOf } from "../../core/reading.ts";

/** Makes the error for a cell that the table's type cannot hold. */
export type Refuse = (cell: string) => Error;

const isWrittenAsText = (type: ColumnType): boolean => ["text", "time", "list"].includes(definitionOf(type).kind);
const isBig = (values: NumberArray): values is BigInt64Array | BigUint64Array =>
  values instanceof BigInt64Array || values instanceof BigUint64Array;

function repeatedText(cell: string, rows: number): TextCells {
  const bytes = Buffer.from(cell);
  return { bytes, starts: new Uint32Array(rows), ends: new Uint32Array(rows).fill(bytes.length) };
}

/** @param cellAt gives undefined for a gap */
function numberCells(
  type: ColumnType,
  rows: number,
  cellAt: (row: number) => number | bigint | undefined,
): NumberCells {
  const values = numbersOf(type, new ArrayBuffer(rows * definitionOf(type).bytes));
  const gaps = definitionOf(type).valueType && new Uint8Array(rows);
  for (let row = 0; row < rows; row++) {
    const cell = cellAt(row);
    if (cell === undefined && gaps) gaps[row] = 1;
    else if (isBig(values)) values[row] = BigInt(cell ?? missing("an integer"));
    else values[row] = Number(cell);
  }
  return { values, ...(gaps && { gaps }) };
}

const valuesIn = (type: ColumnType, cells: Cells): ColumnValues =>
  "bytes" in cells ? stringsOf(cells) : valuesOf(type, cells);

/** The cell of a file that has no lists in a column of them. */
export function listGap(type: ColumnType): ListValue {
  const { element, length } = definitionOf(type);
  return element && length ? numberCells(element, length, () => undefined).values : null;
}

/** The value that a cell has in this type, which for a gap is undefined. */
function constantOf(text: string, type: ColumnType, refuse: Refuse): string | number | bigint | undefined {
  if (isText(type)) return text;
  const cell = readCellAs(text, type, valueRules({}));
  if (cell === undefined) throw refuse(text);
  if (cell.traits === GAP) return undefined;
  return isWrittenAsText(type) ? text : isFloat(type) ? cell.float : cell.integer;
}

export function constantNode(type: ColumnType, text: string, rows: number, refuse: Refuse): NodeReader {
  const cell = constantOf(text, type, refuse);
  const cells = (count: number): Cells =>
    isWrittenAsText(type) || typeof cell === "string"
      ? repeatedText(String(cell ?? ""), count)
      : numberCells(type, count, () => cell);
  return {
    path: "",
    type,
    encoding: "array",
    rows,
    columns: 1,
    cellBytes: typeof cell === "string" ? definitionOf("text").bytes + cell.length : definitionOf(type).bytes,
    cells: (start, end, columns) => columns.map(() => cells(end - start)),
    read: (start, end, columns) => columns.map(() => valuesIn(type, cells(end - start))),
    storedSize: () => ({ bytes: 0, estimated: false }),
  };
}

function fromText(cells: TextCells, type: ColumnType, rules: ValueRules, refuse: Refuse): Cells {
  const values = stringsOf(cells).map((cell) => {
    const { traits, integer } = readCell(cell, rules);
    if (traits === GAP) return undefined;
    if (traits === BOOLEAN && definitionOf(type).kind === "boolean") return integer;
    throw refuse(cell);
  });
  return isWrittenAsText(type)
    ? repeatedText("", values.length)
    : numberCells(type, values.length, (row) => values[row]);
}

function fromNumbers({ values, gaps }: NumberCells, type: ColumnType, refuse: Refuse): NumberCells {
  const mayRound = isFloat(type) && isBig(values);
  return numberCells(type, values.length, (row) => {
    const cell = gaps?.[row] ? undefined : values[row];
    if (mayRound && cell !== undefined && BigInt(Number(cell)) !== cell) throw refuse(String(cell));
    return cell;
  });
}

/** @param rules what the file's conversion took for gaps */
export function nodeAs(
  type: ColumnType,
  node: NodeReader,
  rules: ValueRules,
  refuseIn: (column: number) => Refuse,
): NodeReader {
  if (node.type === type) return node;
  if (definitionOf(node.type).kind === definitionOf(type).kind && isWrittenAsText(type)) return { ...node, type };
  const { wholeRows: _, ...facts } = node;
  const cells: NodeReader["cells"] = (start, end, columns) =>
    node.cells(start, end, columns).map((own, at) => {
      const refuse = refuseIn(columns[at] ?? missing("a column"));
      return "bytes" in own ? fromText(own, type, rules, refuse) : fromNumbers(own, type, refuse);
    });
  return { ...facts, type, cells, read: (...range) => cells(...range).map((own) => valuesIn(type, own)) };
}

function firstFilled(cells: Cells): string | undefined {
  if ("bytes" in cells) return stringsOf(cells).find((cell) => cell !== "");
  const { values, gaps } = cells;
  const row = values.findIndex((value, at) => !gaps?.[at] && !Number.isNaN(value));
  return row < 0 ? undefined : String(values[row]);
}

/** For a column whose values would mean something else in the table. Reading any but a gap throws. */
export function onlyGaps(node: NodeReader, refuse: Refuse): NodeReader {
  const { wholeRows: _, lists, ...facts } = node;
  const cells: NodeReader["cells"] = (...range) =>
    node.cells(...range).map((own) => {
      const cell = firstFilled(own);
      if (cell !== undefined) throw refuse(cell);
      return own;
    });
  return {
    ...facts,
    cells,
    read(...range) {
      cells(...range);
      return node.read(...range);
    },
    ...(lists && {
      lists(start, end) {
        cells(start, end, [0]);
        return lists(start, end);
      },
    }),
  };
}
