// What the paths of a merge's parts show to be wrong with merging them.

import { act, give } from "../../core/job/advice.ts";
import type { Finding } from "../../core/job/diagnostics.ts";
import { finding } from "../../core/job/diagnostics.ts";
import { counted, excerpt, listed } from "../../core/job/text.ts";
import { outputName, segmentsOf } from "../../core/unpacking.ts";
import type { FoundInput } from "./find.ts";
import { inside } from "./locations.ts";

/** A download often still lies beside what was unpacked from it. Unmerged, the two would have the same output. */
function copies(parts: readonly FoundInput[]): Finding[] {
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

/** Spark and Hive take a partition's column out of the parts, and keep it only in folders' names such as `day=1`. */
function lostPartitions(parts: readonly FoundInput[], columns: readonly string[]): Finding[] {
  const firstFolders = new Map<string, string>();
  const differing = new Set<string>();
  for (const folder of parts.flatMap(({ location }) => segmentsOf(location).slice(0, -1))) {
    const [, key] = /^([^=]+)=/.exec(folder) ?? [];
    if (key === undefined) continue;
    if (!firstFolders.has(key)) firstFolders.set(key, folder);
    if (firstFolders.get(key) !== folder) differing.add(key);
  }
  const lost = [...differing].filter((key) => !columns.includes(key));
  if (lost.length === 0) return [];
  const advice = act`leave out --merge, or merge each folder by itself, to keep them apart`;
  return [finding("lost-partitions", `the parts' folders differ in ${listed(lost)}, which no column holds`, [advice])];
}

/** @param columns the names of the output's columns */
export function mergeWarnings(parts: readonly FoundInput[], columns: readonly string[]): Finding[] {
  return [...copies(parts), ...lostPartitions(parts, columns)];
}
