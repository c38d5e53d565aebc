import { MiB } from "../../../job/limits.ts";
import { CR, LF, type Syntax } from "../../rows/syntax.ts";

const QUOTED_CELL = /(?<=^|[\t,;|\r\n])"[^"]*(?:""[^"]*)*(?:"|$)/g;

/** CR, where it ends lines and LF does not. Old spreadsheets put LFs in the quoted cells of such files. */
export function sniffNewline(bytes: Buffer): Syntax["newline"] {
  if (!bytes.includes(CR)) return "\n";
  if (!bytes.includes(LF)) return "\r";
  const text = bytes.toString("latin1", 0, MiB).replace(QUOTED_CELL, "x");
  // With LFs as well, the CRs must still cut out more rows than the LFs do; the first LF then stops the job.
  const [firstLine = "", ...others] = text.split("\n");
  const pieces = firstLine.split("\r").filter((piece) => piece !== "");
  return pieces.length > Math.max(1, others.length) ? "\r" : "\n";
}
