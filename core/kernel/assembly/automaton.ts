// Runs the dialect's automaton (kernel/states.ts) from every start state at once: a vector holds one state a lane,
// and one shuffle by the byte's row of the table moves them all.

/** For each byte, 32 next states and then 32 anomaly flags, indexed by the current state. Filled by the driver. */
export const transitions: usize = memory.data(256 * 64, 16);
/** 32 current states and then 32 counts of anomalies, indexed by the start state. */
export const lanes: usize = memory.data(64, 16);

function rowFor(at: usize): usize {
  return transitions + ((<usize>load<u8>(at)) << 6);
}

/** For an automaton of up to 16 states. */
export function advance(start: usize, end: usize): void {
  let states = v128.load(lanes);
  let anomalies = v128.load(lanes, 32);
  for (let at = start; at < end; at++) {
    const row = inline.always(rowFor(at));
    anomalies = i8x16.add_sat_u(anomalies, i8x16.swizzle(v128.load(row, 32), states));
    states = i8x16.swizzle(v128.load(row), states);
  }
  v128.store(lanes, states);
  v128.store(lanes, anomalies, 32);
}

/** Looks each lane up among 32 bytes. A shuffle gives 0 for a lane that is out of its range. */
function lookUp(table: usize, states: v128): v128 {
  const upper = i8x16.sub(states, i8x16.splat(16));
  return v128.or(i8x16.swizzle(v128.load(table), states), i8x16.swizzle(v128.load(table, 16), upper));
}

/** For the automaton of a long delimiter, which has a state for each byte of it. */
export function advanceWide(start: usize, end: usize): void {
  for (let half = lanes; half < lanes + 32; half += 16) {
    let states = v128.load(half);
    let anomalies = v128.load(half, 32);
    for (let at = start; at < end; at++) {
      const row = inline.always(rowFor(at));
      anomalies = i8x16.add_sat_u(anomalies, inline.always(lookUp(row + 32, states)));
      states = inline.always(lookUp(row, states));
    }
    v128.store(half, states);
    v128.store(half, anomalies, 32);
  }
}

/** Runs lane 0 until it is in state 0, where a row starts, and returns that address, or `end`. */
export function seekRow(start: usize, end: usize): usize {
  let state = <usize>load<u8>(lanes);
  let at = start;
  for (; state && at < end; at++) state = load<u8>(inline.always(rowFor(at)) + state);
  store<u8>(lanes, <u8>state);
  return at;
}
