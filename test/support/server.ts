import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createServer, type Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../../core/job/errors.ts";

/** Makes a server listen on a free loopback port, and gives the port. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  if (address === null || typeof address === "string") throw new Error("the server has no port");
  return address.port;
}

export async function freePort(): Promise<number> {
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), "close");
  return port;
}

/** Waits until a server that was just spawned answers at `url`. If it is not installed, says how to install it. */
export async function untilServing(server: ChildProcess, url: string, condaPackage: string): Promise<void> {
  let log = "";
  let failure: Error | undefined;
  server.stderr?.on("data", (text) => {
    log = `${log}${text}`.slice(-2000);
  });
  server.once("error", (error) => {
    const advice = `install it with \`micromamba install -c conda-forge ${condaPackage}\``;
    failure = codeOf(error) === "ENOENT" ? new Error(`${server.spawnfile} is not on PATH: ${advice}`) : error;
  });
  server.once("exit", (code) => {
    failure = new Error(`${server.spawnfile} ended with code ${code}:\n${log}`);
  });
  for (;;) {
    await sleep(50);
    if (failure) throw failure;
    const answer = await fetch(url).catch(() => undefined);
    await answer?.body?.cancel();
    if (answer?.ok) return;
  }
}
