// steps.mjs BUNDLE STATE: takes one run through a Lambda bundle's handlers, one task after another. Its last line of output
// has the processor seconds of each step, as JSON.
import { pathToFileURL } from "node:url";

const handlers = await import(pathToFileURL(process.argv[2]).href);
const AFTER_FAN_OUT = { shard: "settle", place: "finish" };
const seconds = {};

for (let state = JSON.parse(process.argv[3]); state.next !== "done"; ) {
  const { run, round, next, tasks } = state;
  if (next in seconds) throw new Error(`${next} ran a second time, which the model does not have`);
  const before = process.cpuUsage();
  for (const task of next in AFTER_FAN_OUT ? tasks : []) await handlers[next]({ run, round, task });
  const { user, system } = process.cpuUsage(before);
  seconds[next] = (user + system) / 1e6;
  state = await handlers[AFTER_FAN_OUT[next] ?? next](state);
}
console.log(JSON.stringify(seconds));
