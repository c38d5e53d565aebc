// A program's saved bytecode, after a line that names the Node which made it. V8's own check is not enough: it accepts
// the bytecode of a neighbouring release of Node, and then crashes.
import { statSync } from "node:fs";

/** The executable's size tells two builds of one release apart. */
function stamp(): Buffer {
  return Buffer.from(`${process.version} ${process.platform} ${process.arch} ${statSync(process.execPath).size}\n`);
}

export const stamped = (bytecode: Buffer): Buffer => Buffer.concat([stamp(), bytecode]);

/** Returns the bytecode only if this very Node made it. */
export function ownBytecode(saved: Buffer): Buffer | undefined {
  const own = stamp();
  return own.equals(saved.subarray(0, own.length)) ? saved.subarray(own.length) : undefined;
}
