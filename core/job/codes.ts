// The code of every warning and note. Programs and `--allow` rely on these, so a released code keeps its name and its
// meaning. docs/diagnostics.md describes each.

/** Where the output may not be what was meant. */
const WARNING_CODES = [
  // The dialect.
  ...["json-input", "no-delimiter", "doubtful-delimiter", "single-quotes", "quotes-kept", "quote-joins-lines"],
  ...["possible-escapes", "lone-byte-order-mark", "mark-beside-delimiter"],
  // Where the table starts and ends.
  ...["skipped-possible-rows", "doubtful-header", "short-header", "labels-first", "possible-header-lines"],
  ...["repeated-header-kept", "possible-footer", "second-table", "row-count-differs", "lines-not-kept"],
  // Rows.
  ...["blank-rows", "rows-in-blocks", "bad-rows-skipped", "bad-rows-span-lines", "rows-padded", "nul-replaced"],
  // Columns.
  ...["possible-lists", "doubtful-grouping", "possible-grouping", "possible-codes", "too-many-digits", "digits-lost"],
  ...["became-zero", "integer-rounded", "stray-cells", "doubtful-separator", "century-assumed", "nan-as-text"],
  ...["too-small-for-float64", "text-not-compressed"],
  ...["anndata-extra-column", "anndata-missing-column"],
  // Several inputs.
  ...["member-ignored", "duplicate-parts", "missing-columns", "extra-columns", "header-lines-differ", "columns-differ"],
] as const;

/** What was decided with certainty, and is worth knowing. */
const NOTE_CODES = [
  ...["initial-spaces", "escaped-quotes", "trailing-delimiter", "byte-order-marks"],
  ...["skipped-lines", "leading-empty-lines", "row-names", "header-rule", "repeated-header", "footer", "closing-mark"],
  "closing-empty-rows",
  ...[
    "decimal-commas",
    "codes-among-numbers",
    "type-available",
    "integers-too-wide",
    "times-in-conflict",
    "two-digit-years",
    "times-shifted",
  ],
  ...["wide-table", "mostly-zeros"],
  ...["skipped-files", "unused-glob", "replaced-members", "shared-header", "replaced-output"],
] as const;

export const CODES = [...WARNING_CODES, ...NOTE_CODES] as const;
export type DiagnosticCode = (typeof CODES)[number];

export const levelOf = (code: DiagnosticCode): "warning" | "note" =>
  WARNING_CODES.some((each) => each === code) ? "warning" : "note";
