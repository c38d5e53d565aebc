// The columns that no file of a table holds: those of folders such as `day=1`, and the one with each row's file.
import { resolve } from "node:path";
import type { ColumnType } from "../../core/job/column-types.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { partitionsIn, partitionType, valueRules } from "../../core/parsing.ts";
import type { FoundOutput } from "./find.ts";

export interface AddedColumn {
  readonly type: ColumnType;
  /** One for each file. It is undefined for a file that has no such folder. */
  readonly cells: readonly (string | undefined)[];
}

/** @param wanted whether all of a path's folders count, or none. By default those below the folder that was given do. */
export function partitionColumns(files: readonly FoundOutput[], wanted: boolean | undefined): Map<string, AddedColumn> {
  const all = files.map(
    ({ location, name }) => new Map(wanted === false ? [] : partitionsIn(wanted ? location : name)),
  );
  const names = new Set(all.flatMap((own) => [...own.keys()]));
  return new Map(
    Array.from(names, (name) => {
      const cells = all.map((own) => own.get(name));
      return [
        name,
        {
          type:
            partitionType(
              cells.map((cell) => cell ?? ""),
              valueRules({}),
            ) ?? "text",
          cells,
        },
      ];
    }),
  );
}

export function sourceColumn(files: readonly FoundOutput[]): AddedColumn {
  return { type: "text", cells: files.map(({ location }) => (parseS3Url(location) ? location : resolve(location))) };
}
