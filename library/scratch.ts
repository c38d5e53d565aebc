import { createHash, randomBytes } from "node:crypto";
import { closeSync, existsSync, lstatSync, openSync, readdirSync, readlinkSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { codeOf } from "../core/job/errors.ts";

/** `.tsv2h5-MACHINE-PID-JOB-N.partial`. */
const SCRATCH_NAME = /^\.tsv2h5-(?<machine>[\da-f]{8})-(?<pid>\d+)-[\da-f]{12}-\d+\.partial$/;
/** Whether a process elsewhere is alive cannot be asked, so its file must have lain untouched for this long. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;
const PID_NAMESPACE = "/proc/self/ns/pid";

/** Names the place where this process's id means this process: a machine, or a container on one. */
function thisMachine(): string {
  const namespace = existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : "";
  return createHash("sha256").update(`${hostname()} ${namespace}`).digest("hex").slice(0, 8);
}

function isAlive(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

/** Removes the temporary files that killed processes left in a folder. What cannot be removed is left. */
export function clearAbandoned(folder: string): void {
  const tolerating = (act: () => void): void => {
    try {
      act();
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
    }
  };
  const clear = (name: string): void => {
    const owner = SCRATCH_NAME.exec(name)?.groups;
    if (owner === undefined) return;
    const path = join(folder, name);
    const isAbandoned =
      owner.machine === thisMachine()
        ? !isAlive(Number(owner.pid))
        : Date.now() - lstatSync(path).mtimeMs > ABANDONED_MS;
    if (isAbandoned) rmSync(path);
  };
  tolerating(() => {
    for (const name of readdirSync(folder)) tolerating(() => clear(name));
  });
}

/** A job's temporary files, which lie beside its output so that the finished one can be renamed into place. */
export class Scratch {
  private readonly prefix: string;
  private readonly paths: string[] = [];
  private readonly descriptors: number[] = [];
  private count = 0;

  constructor(folder: string) {
    this.prefix = join(folder, `.tsv2h5-${thisMachine()}-${process.pid}-${randomBytes(6).toString("hex")}`);
  }

  path(): string {
    const path = `${this.prefix}-${this.count++}.partial`;
    this.paths.push(path);
    return path;
  }

  open(path: string): number {
    const descriptor = openSync(path, "wx+");
    this.descriptors.push(descriptor);
    return descriptor;
  }

  /** Opens a file of the user's for reading, for as long as the job lasts. */
  openInput(path: string): number {
    const descriptor = openSync(path, "r");
    this.descriptors.push(descriptor);
    return descriptor;
  }

  /** A file with no name, which not even a killed process can leave behind. */
  openUnnamed(): number {
    const path = this.path();
    const descriptor = this.open(path);
    rmSync(path);
    return descriptor;
  }

  clear(): void {
    for (const descriptor of this.descriptors.splice(0)) closeSync(descriptor);
    for (const path of this.paths.splice(0)) rmSync(path, { force: true });
  }
}
