// What the paths of a merge's parts show to be wrong with merging them.

import { give } from "../../core/job/advice.ts";
import type { Finding } from "../../core/job/diagnostics.ts";
import { finding } from "../../core/job/diagnostics.ts";
import { counted, excerpt } from "../../core/job/text.ts";
import { outputName } from "../../core/unpacking.ts";
import type { FoundInput } from "./find.ts";
import { inside } from "./locations.ts";

/** A download often still lies beside what was unpacked from it. Unmerged, the two would have the same output. */
export function mergeWarnings(parts: readonly FoundInput[]): Finding[] {
  const byOutput = new Map<string, FoundInput>();
  const pairs: string[] = [];
  for (const part of parts) {
    const output = inside(part.placement.beside, outputName(part.placement.fileName, {}));
    const earlier = byOutput.get(output) ?? part;
    byOutput.set(output, earlier);
    // A series of archives often gives each one's table the same name.
    const isSeries = earlier.member && part.member && earlier.file !== part.file;
    if (earlier.location !== part.location && !isSeries)
      pairs.push(`${excerpt(earlier.name)} and ${excerpt(part.name)}`);
  }
  if (pairs.length === 0) return [];
  const others = pairs.length > 1 ? ` (as may ${counted(pairs.length - 1, "other pair")})` : "";
  return [
    finding("duplicate-parts", `${pairs[0]} may be one table, whose rows are now there twice${others}`, [
      give`a glob that leaves one out`,
    ]),
  ];
}
