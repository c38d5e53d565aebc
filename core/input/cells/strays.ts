// What a cell of text among numbers is likely to be.

/** A cell such as `.`, `?`, `missing` or `#DIV/0!`, which stands where a number is lacking. */
export const PLACEHOLDER = /^[ (]*([^\p{L}\p{N}]{1,3}|n\.?[ad]\.?|nil|null|none|missing|unknown|#[\w/]+[!?])[ )]*$/iu;

/** Chromosomes run 1, 2, X in a clean file. */
export function isChromosome(columnName: string, cell: string): boolean {
  if (/^chr|chrom|^seq(id|name)|^contig/i.test(columnName)) return /^[a-z]/i.test(cell) && !PLACEHOLDER.test(cell);
  return /^column_\d+$/.test(columnName) && /^(X|Y|XY|MT)$/.test(cell);
}
