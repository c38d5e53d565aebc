import { give, worded } from "../../../job/advice.ts";
import { isDelimiter } from "../../../job/delimiters.ts";
import type { Finding } from "../../../job/diagnostics.ts";
import { finding, present } from "../../../job/diagnostics.ts";
import type { Settings } from "../../../job/settings.ts";
import { excerpt } from "../../../job/text.ts";
import { defaultNames } from "../../names.ts";
import { type CorrectionKind, type Corrections, placeOf } from "../../rows/corrections.ts";
import { delimiterSetting, quoteOf, type Syntax } from "../../rows/syntax.ts";
import { MAX_JUDGED } from "../header/header.ts";
import { columnOf } from "../sample.ts";
import type { Shape } from "../shape.ts";
import { quoteCorrectionsFor } from "./dialect.ts";
import { withMarksBeside } from "./marks-beside.ts";

const NEARLY_ALL = 0.9;

/** Returns a cell of a column whose cells nearly all stand in single quotes. A cell that a delimiter has cut counts. */
function singleQuotedCell({ rows, width }: Shape): string | undefined {
  for (let position = 0; position < Math.min(width, MAX_JUDGED); position++) {
    const cells = columnOf(rows, position).filter((cell) => cell !== "" && cell !== "NULL");
    const opened = cells.filter((cell) => cell.startsWith("'"));
    const isClosed = (cell: string): boolean => cell.length > 1 && cell.endsWith("'");
    const hasClosed = opened.some(isClosed) || columnOf(rows, position + 1).every(isClosed);
    if (hasClosed && opened.length > 0 && opened.length >= NEARLY_ALL * cells.length) return opened[0];
  }
  return undefined;
}

const KEEP_SPACES = give`${{ skipInitialSpace: false }} to keep them`;

export const SPACES_AFTER_EACH = finding(
  "initial-spaces",
  "spaces that open a cell were dropped, since one follows every delimiter",
  [KEEP_SPACES],
);

function markWarning(shape: Shape, { delimiter }: Syntax, settings: Settings): Finding | false {
  const longer = settings.delimiter === undefined ? withMarksBeside(shape, delimiter) : undefined;
  return (
    longer !== undefined &&
    isDelimiter(longer) &&
    finding(
      "mark-beside-delimiter",
      `every delimiter stands as ${excerpt(longer)}, and the cells keep the rest of that`,
      [give`${delimiterSetting(longer)} if all of it separates cells`, give`${delimiterSetting(delimiter)} to confirm`],
    )
  );
}

export function dialectFindings(
  shape: Shape,
  syntax: Syntax,
  name: string,
  settings: Settings,
  corrections: Corrections,
): Finding[] {
  const shownAt = (kind: CorrectionKind): string | undefined => {
    const found = corrections[kind];
    return found && quoteCorrectionsFor(syntax.delimiter, settings).includes(kind) ? placeOf(found, name) : undefined;
  };
  const [spaced, escaped] = [shownAt("initialSpace"), shownAt("escapedQuote")];
  const mayHaveOtherQuotes = settings.quoteChar === undefined && settings.quotes !== "none";
  const quoted = mayHaveOtherQuotes ? singleQuotedCell(shape) : undefined;
  return present([
    markWarning(shape, syntax, settings),
    quoted !== undefined &&
      finding(
        "single-quotes",
        `single quotes were kept as data, but they seem to wrap cells such as ${excerpt(quoted, 30)}`,
        [give`${{ quoteChar: "'" }} to remove them`, give`${{ quoteChar: '"' }} to confirm`],
      ),
    spaced !== undefined &&
      finding("initial-spaces", `spaces that open a cell were dropped, since ${spaced} has some before a quoted cell`, [
        KEEP_SPACES,
      ]),
    escaped !== undefined &&
      finding(
        "escaped-quotes",
        `\\${quoteOf(syntax)} was read as a quote, and \\\\ as one backslash where a cell has no other kind, since ${escaped} has quotes that make no sense otherwise`,
        [give`${{ escapes: "none" }} to keep backslashes`],
      ),
    syntax.hasTrailingDelimiter === true &&
      !shape.names &&
      finding("trailing-delimiter", "the delimiter that ends every line adds no column", [
        worded("--columns with one more name to keep an empty last column", { columns: defaultNames(shape.width + 1) }),
      ]),
  ]);
}
