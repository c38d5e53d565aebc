// Dates and times as int64 counts of a unit since 1970, described by CF's attributes `units` and `calendar`.

import { DAY_SECONDS } from "../input/cells/time.ts";
import { KiB } from "../job/limits.ts";
import { required } from "../job/required.ts";
import { excerpt } from "../job/text.ts";
import { convertFloats, toTimeCounts } from "../kernel/elements.ts";
import type { TimeUnit } from "../schema/schema.ts";
import { TIME_UNITS } from "../schema/schema.ts";
import type { DatasetWriter, Encoding, NodeReader, StoredObject } from "./encoding.ts";
import { firstColumnOf } from "./encoding.ts";
import { startOf } from "./support/copying.ts";
import { isoCells } from "./support/iso-times.ts";
import { datasetAt } from "./support/nodes.ts";
import {
  datasetOf,
  isDatasetOf,
  STRING_BYTES,
  sizeAlong,
  storedSizeOf,
  textReader,
  valueTypeOf,
} from "./support/reading.ts";

const SECOND = 1_000_000_000;
const UNITS: Readonly<Record<TimeUnit, { readonly nanoseconds: number; readonly places: number }>> = {
  days: { nanoseconds: DAY_SECONDS * SECOND, places: 0 },
  seconds: { nanoseconds: SECOND, places: 0 },
  milliseconds: { nanoseconds: 1_000_000, places: 3 },
  microseconds: { nanoseconds: 1000, places: 6 },
  nanoseconds: { nanoseconds: 1, places: 9 },
};
const EPOCH = " since 1970-01-01";
/** The least int64, which NumPy reads as NaT. */
const GAP = -(2n ** 63n);

const counts: DatasetWriter = {
  chunkBytes: 64 * KiB,
  isQueried: true,
  needsOnlyRowNumber: false,
  copier(dataset, memory) {
    const column = firstColumnOf(dataset);
    const conversion = toTimeCounts(
      UNITS[required(dataset.feed.parameters?.unit, "a column's unit of time")].nanoseconds,
    );
    return (group, from, count, at) => {
      const start = startOf(group, column);
      const seconds = group.bytes.subarray(start + 8 * from, start + 8 * (from + count));
      convertFloats(conversion, seconds, memory.bytes, at, group.bytes.subarray(start + 8 * group.count + 4 * from));
    };
  },
};

function open(object: StoredObject): NodeReader {
  const { file, path, attribute } = object;
  const [{ elements }, units] = [datasetOf(object), String(attribute("units") ?? "")];
  const unit = TIME_UNITS.find((name) => name + EPOCH === units);
  if (valueTypeOf(object) !== "int64" || unit === undefined)
    throw file.damaged(`${path} does not hold int64 times in ${excerpt(units)}`);
  const isUtc = attribute("timezone")?.[0] === "UTC";
  const form = { countsDays: unit === "days", places: UNITS[unit].places, isUtc };
  const node = textReader(
    {
      path,
      encoding: "time",
      rows: sizeAlong(object, 0),
      cellBytes: 2 * STRING_BYTES,
      storedSize: () => storedSizeOf(elements),
    },
    (start, end) => {
      const cells = isoCells(elements.read(start, end).buffer, form);
      if (cells === undefined) throw file.damaged(`${path} has a time outside the years 1 to 9999`);
      return cells;
    },
  );
  return { ...node, type: attribute("time_type")?.[0] === "date" ? "date" : "timestamp" };
}

export const time: Encoding = {
  encodingType: "array",
  encodingVersion: "0.2.0",
  formatVersion: 2,
  skeletonBytes: 1000,
  nodes(placement) {
    const [{ type, parameters }] = placement.columns;
    // A proposed schema has no unit yet.
    const { unit = "days", isUtc, hasGaps } = parameters ?? {};
    const attributes = {
      ...placement.attributes,
      time_type: type,
      units: unit + EPOCH,
      calendar: "proleptic_gregorian",
      ...(hasGaps && { _FillValue: Number(GAP) }),
      ...(isUtc && { timezone: "UTC" }),
    };
    return [datasetAt({ ...placement, attributes }, "int64", "time", "counts")];
  },
  writers: { counts },
  recognizes: (object) => isDatasetOf(object, "values", 1) && object.attributeNames.includes("time_type"),
  open,
};
