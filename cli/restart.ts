// V8 reserves gigabytes of addresses around each WebAssembly memory, unless Node is started with a flag. Where a scheduler
// limits a process's addresses, the command therefore starts itself again.
import { spawn } from "node:child_process";
import { limitOn } from "../core/job/process-limits.ts";

const FLAG = "--disable-wasm-trap-handler";

export const needsRestart = (): boolean => !process.execArgv.includes(FLAG) && limitOn("address space") < Infinity;

/** This process then only passes signals on, and ends as the new one does. */
export function restart(): void {
  // glibc reserves addresses for each thread's allocations too.
  const env = { MALLOC_ARENA_MAX: "2", ...process.env };
  const child = spawn(process.execPath, [FLAG, ...process.execArgv, ...process.argv.slice(1)], {
    stdio: "inherit",
    env,
  });
  // A terminal sends Ctrl-C to both processes, and a second one would end the new one before it has cleared up.
  const isAtTerminal = process.stdin.isTTY || process.stderr.isTTY;
  process.on("SIGINT", () => isAtTerminal || child.kill("SIGINT"));
  for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => {
    if (signal === null) process.exit(code);
    process.removeAllListeners(signal).kill(process.pid, signal);
  });
}
