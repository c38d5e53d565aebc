// Signs that a CSV's misplaced quotes are well placed in another dialect. They are looked for only where the delimiter
// is one character. kernel/assembly/quote-signs.ts has the same rules.
import { quoteOf, type Syntax } from "./syntax.ts";

/** Whether the cell at `start` is a quoted one after its opening spaces, and closes on the same line. */
export function isSpacedQuote(row: string, start: number, syntax: Syntax): boolean {
  const { delimiter, newline } = syntax;
  const quote = quoteOf(syntax);
  const cellEnds = newline === "\n" ? [delimiter, "\n", "\r\n", "\r\r\n"] : [delimiter, "\r"];
  let at = start;
  while (row[at] === " ") at++;
  if (at === start || row[at] !== quote) return false;
  for (at++; at < row.length && row[at] !== newline; at++) {
    if (row[at] !== quote) continue;
    if (cellEnds.some((end) => row.startsWith(end, at + 1))) return true;
    if (row[at - 1] !== "\\" && row[++at] !== quote) return false;
  }
  return false;
}

/** Whether some quote in a row follows a backslash, and every other stands at the edge of a cell. */
export function hasEscapedQuotes(row: string, syntax: Syntax): boolean {
  const quote = quoteOf(syntax);
  const edges = [undefined, syntax.delimiter, syntax.newline];
  let isEscaped = false;
  for (let at = row.indexOf(quote); at >= 0; at = row.indexOf(quote, at + 1)) {
    let before = at - 1;
    while (row[before] === " ") before--;
    if (row[at - 1] === "\\") isEscaped = true;
    else if (!edges.includes(row[before]) && !edges.includes(row[at + 1]) && row[at + 1] !== "\r") return false;
  }
  return isEscaped;
}
