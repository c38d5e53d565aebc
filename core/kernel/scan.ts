// Finds where rows start, without parsing them.

import type { Syntax } from "../input/rows/syntax.ts";
import { MiB } from "../job/limits.ts";
import type { Source } from "../job/source.ts";
import { withKernel } from "./instance.ts";
import { Automaton } from "./states.ts";
import { Window } from "./window.ts";

export { AT_ROW } from "./states.ts";

function withAutomaton<T>(
  source: Source,
  syntax: Syntax,
  from: number,
  use: (automaton: Automaton) => Promise<T>,
): Promise<T> {
  return withKernel((kernel) => {
    const window = new Window(kernel, source, kernel.exports.freeMemory.value, from);
    return use(new Automaton(kernel, window, syntax, MiB));
  });
}

/** The state at `to`, for each state at `from`. Chained from a file's start, these give every range's true state. */
export function scanRange(source: Source, syntax: Syntax, from: number, to: number): Promise<number[]> {
  return withAutomaton(source, syntax, from, (automaton) => automaton.statesAt(to));
}

/** The first row start from `from` on and before the source's end, given the state at `from`. */
export function findRow(source: Source, syntax: Syntax, from: number, state: number): Promise<number | undefined> {
  return withAutomaton(source, syntax, from, (automaton) => automaton.seekRow(from, source.size, state));
}
