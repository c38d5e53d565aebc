// Joins what the threads found in a table's pieces. They must be added in the order of the rows.

import { describeLoss, lossWarnings } from "../../core/engine/index.ts";
import { isText } from "../../core/job/column-types.ts";
import type { Finding } from "../../core/job/diagnostics.ts";
import { ConversionError, type Failure } from "../../core/job/errors.ts";
import type { Settings } from "../../core/job/settings.ts";
import { excerpt } from "../../core/job/text.ts";
import type { ColumnFacts, JudgedColumn } from "../../core/parsing.ts";
import {
  areMeasurements,
  GROUPED,
  hasClashingMarks,
  isOneStyle,
  joinTraits,
  lossAsNumbers,
  lossesIn,
  MEASURED,
} from "../../core/parsing.ts";
import type { Comparison } from "./checker.ts";
import type { Way } from "./compare.ts";

function joinFacts(earlier: ColumnFacts, later: ColumnFacts): ColumnFacts {
  return {
    traits: joinTraits(earlier.traits, later.traits),
    details: earlier.details | later.details,
    spellings: earlier.spellings | later.spellings,
    hasMixedStyles: earlier.hasMixedStyles || !isOneStyle(earlier.spellings | later.spellings),
    examples: [...earlier.examples, ...later.examples.filter(({ detail }) => detail & ~earlier.details)],
  };
}

/** A merge's inputs share one, since a column is judged on all its rows. Columns count as the output lists them. */
export class Findings {
  private readonly facts = new Map<number, ColumnFacts>();
  /** The ways of reading that have suited every cell so far, where one has been ruled out. */
  private readonly ways = new Map<number, readonly Way[]>();

  /** Returns the first cell that differs, if one does. */
  add({ differences, facts }: Comparison): Failure | undefined {
    for (const [column, later] of facts) {
      const earlier = this.facts.get(column);
      this.facts.set(column, earlier ? joinFacts(earlier, later) : later);
    }
    for (const { column, ways, failure } of differences) {
      const left = this.ways.get(column)?.filter((way) => ways.includes(way)) ?? ways;
      if (left.length === 0) return failure;
      this.ways.set(column, left);
    }
    return undefined;
  }

  /** Call it after each input, since the style of each is judged by itself. */
  endInput(): void {
    for (const [column, facts] of this.facts)
      this.facts.set(column, { ...facts, spellings: facts.spellings & MEASURED });
  }

  /** Returns what the types that were asked for have lost. Throws if a type that was inferred has lost anything. */
  losses(columns: readonly Pick<JudgedColumn, "column" | "type">[], settings: Settings): Finding[] {
    const takesStyles = settings.anndata && !settings.matrix?.length && areMeasurements([...this.facts.values()]);
    const judged = columns.flatMap(({ column, type }, index) => {
      const facts = this.facts.get(index);
      if (facts === undefined || isText(type)) return [];
      if (column.requestedType === undefined && facts.traits & GROUPED && hasClashingMarks(facts.traits))
        throw new ConversionError(
          "input",
          `column ${excerpt(column.name)} is stored as ${type}, but nothing shows that its commas group thousands; convert the source again`,
        );
      const loss = column.requestedType === undefined ? lossAsNumbers(facts) : undefined;
      if (loss === undefined || (loss === "codes" && takesStyles))
        return [{ column, type, facts, losses: lossesIn(column, type, facts) }];
      const { cell, words } = describeLoss(loss, facts);
      const message = `column ${excerpt(column.name)} is stored as ${type}, but ${words}; convert the source again`;
      throw new ConversionError("input", message, cell?.line);
    });
    return lossWarnings(judged, settings);
  }
}
