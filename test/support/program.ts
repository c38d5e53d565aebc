import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { codeOf } from "../../core/job/errors.ts";

export interface ProgramOptions {
  /** How to install the program, for when it is missing. */
  readonly hint?: string;
  readonly cwd?: string;
  /** Added to this process's environment. */
  readonly env?: Readonly<Record<string, string>>;
}

export interface Outcome {
  /** Null when a signal ended the program. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program to its end, whatever its exit status. A missing program is an error. */
export async function runProgram(
  name: string,
  args: readonly string[],
  options: ProgramOptions = {},
): Promise<Outcome> {
  const child = spawn(name, args, {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  try {
    const [, stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    return { status: child.exitCode, stdout, stderr };
  } catch (error) {
    throw codeOf(error) === "ENOENT" ? new Error(`${name} is not on PATH. ${options.hint ?? ""}`) : error;
  }
}

/** What a program printed. Any exit status but 0 is an error that shows its messages. */
export async function outputOf(name: string, args: readonly string[], options: ProgramOptions = {}): Promise<string> {
  const { status, stdout, stderr } = await runProgram(name, args, options);
  if (status !== 0)
    throw new Error(`${name} ${args.join(" ")} ended with ${status}:\n${(stdout + stderr).slice(-4000)}`);
  return stdout;
}
