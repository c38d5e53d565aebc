// Fails if an import points up or across the layers, enters a room other than by a door, or is part of a cycle.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { pathToFileURL } from "node:url";

/** Source text by its path from the project's root. */
export type Sources = ReadonlyMap<string, string>;

/** Folders from the top layer down. A folder may import those in later layers, but not those beside it. */
type Layers = readonly (readonly string[])[];

/** The top-level folders. */
const ROOMS: Layers = [["cli", "infra"], ["lambda", "library"], ["core"]];

/** The folders within a room, where they have an order. `.` stands for the files directly in the room. */
const FOLDERS: Readonly<Record<string, Layers>> = {
  lambda: [["."], ["handlers"], ["steps"], ["deployment"]],
  core: [["."], ["engine"], ["encodings"], ["kernel"], ["schema"], ["input", "hdf5", "store"], ["job"]],
};

/**
 * The only files that another room may import. A name that ends in a slash stands for every file in that folder.
 * Importing a door loads all that it exports, so what only some commands need has a door of its own.
 */
const DOORS = [
  "core/job/",
  "core/engine/index.ts",
  "core/unpacking.ts",
  "core/parsing.ts",
  "core/reading.ts",
  "core/store/index.ts",
  "core/store/s3.ts",
  "core/store/folder.ts",
  "core/input/archives/tables.ts",
  "core/input/bytes/block-index.ts",

  "library/index.ts",
  "library/convert/index.ts",
  "library/reader/index.ts",
  "library/export/index.ts",
  "library/verify/index.ts",
  "library/threads/worker-thread.ts",

  "lambda/deployment/",
  "lambda/steps/index.ts",
  "lambda/steps/runs.ts",
  "lambda/handlers/executions.ts",
];

/** Packages that only some folders may import. */
const CONFINED: readonly (readonly [packages: RegExp, folders: readonly string[]])[] = [
  [/^(@aws-sdk|@smithy)\//, ["cli/bucket/", "lambda/handlers/", "core/store/"]],
  [/^(aws-cdk-lib|constructs|cdk-nag)(\/|$)/, ["infra/"]],
  [/^(commander|cli-progress|string-width)$/, ["cli/"]],
];

/** Types count too, which is why this reads the source and not a bundler's graph. */
const SPECIFIER = /(?:^(?:import|export)\s[^;"]*?\bfrom\s+|^import\s+|\bimport\(\s*)"([^"]+)"/gm;

const specifiersIn = (source: string): string[] =>
  Array.from(source.matchAll(SPECIFIER), ([, specifier = ""]) => specifier);

/** The path that a relative import names, or undefined for a package. AssemblyScript leaves out the extension. */
function targetOf(path: string, specifier: string): string | undefined {
  if (!specifier.startsWith(".")) return undefined;
  const target = posix.join(posix.dirname(path), specifier);
  return posix.extname(target) === "" ? `${target}.ts` : target;
}

function placeOf(path: string): { readonly room: string; readonly folder: string } {
  const [room = "", folder = "."] = posix.dirname(path).split("/");
  return { room, folder };
}

const layerOf = (layers: Layers, name: string): number => layers.findIndex((names) => names.includes(name));
const isBelow = (layers: Layers, name: string, other: string): boolean =>
  layerOf(layers, name) > layerOf(layers, other);
const isDoor = (path: string): boolean => DOORS.includes(path) || DOORS.includes(`${posix.dirname(path)}/`);

/** Why `path` may not import `specifier`, or undefined if it may. */
function objectionTo(path: string, specifier: string): string | undefined {
  const target = targetOf(path, specifier);
  if (target === undefined) {
    const [, folders] = CONFINED.find(([packages]) => packages.test(specifier)) ?? [];
    if (folders === undefined || folders.some((folder) => path.startsWith(folder))) return undefined;
    return `only ${folders.join(", ")} may`;
  }
  if (target === "package.json") return undefined;
  const [from, to] = [placeOf(path), placeOf(target)];
  if (from.room !== to.room) {
    if (!isBelow(ROOMS, to.room, from.room)) return "it is not in a lower layer";
    return isDoor(target) ? undefined : `it is not a door of ${to.room}/`;
  }
  const layers = FOLDERS[from.room];
  if (layers === undefined || from.folder === to.folder || isBelow(layers, to.folder, from.folder)) return undefined;
  return "it is not in a lower layer";
}

function violationsIn(path: string, source: string): string[] {
  const { room, folder } = placeOf(path);
  const layers = FOLDERS[room];
  if (layers && layerOf(layers, folder) < 0) return [`${path} is in no layer`];
  return specifiersIn(source).flatMap((specifier) => {
    const objection = objectionTo(path, specifier);
    return objection === undefined ? [] : [`${path} must not import ${specifier}: ${objection}`];
  });
}

/** One cycle for each import that leads back to a file whose imports are still being followed. */
function cyclesIn(sources: Sources): string[] {
  const cycles: string[] = [];
  const finished = new Set<string>();
  function follow(path: string, trail: readonly string[]): void {
    if (finished.has(path)) return;
    if (trail.includes(path)) {
      cycles.push(`import cycle: ${[...trail.slice(trail.indexOf(path)), path].join(" > ")}`);
      return;
    }
    const targets = specifiersIn(sources.get(path) ?? "").flatMap((specifier) => targetOf(path, specifier) ?? []);
    for (const target of new Set(targets)) follow(target, [...trail, path]);
    finished.add(path);
  }
  for (const path of sources.keys()) follow(path, []);
  return cycles;
}

/** Everything that is wrong with the imports of these files, a line for each. */
export function importViolations(sources: Sources): string[] {
  return [...[...sources].flatMap(([path, source]) => violationsIn(path, source)), ...cyclesIn(sources)];
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? "").href) {
  const paths = ROOMS.flat()
    .flatMap((room) => readdirSync(room, { recursive: true, encoding: "utf8" }).map((name) => `${room}/${name}`))
    .filter((path) => path.endsWith(".ts"));
  const violations = importViolations(new Map(paths.map((path) => [path, readFileSync(path, "utf8")])));
  console.log(violations.join("\n") || `The imports of ${paths.length} files point down, use doors and form no cycle.`);
  if (violations.length > 0) process.exitCode = 1;
}
