import type { BucketAccess } from "../../core/job/bucket-access.ts";
import type { Report } from "../../core/job/report.ts";
import type { Store } from "../../core/store/index.ts";
import type { Deployment } from "../deployment/deployment.ts";

export interface LogEntry {
  readonly level: "info" | "error";
  readonly step: string;
  readonly runId: string;
  readonly key: string;
  readonly round?: number;
  readonly task?: number;
  readonly seconds: number;
  readonly message: string;
}

/** The configuration, buckets and callbacks through which a step reaches the outside world. */
export interface Context {
  readonly deployment: Deployment;
  /** The deployment's three buckets. They may be one and the same. */
  readonly input: Store;
  readonly output: Store;
  readonly work: Store;
  /** Tells this code from that of another deployment. It is left out where one process runs every step. */
  readonly build?: string;
  /** A folder for temporary files. Steps may share it, and each leaves it as it found it. */
  readonly scratch: string;
  /** Called once for each step that runs. */
  readonly log?: (entry: LogEntry) => void;
  /** Called at least once for each run that succeeds or fails, after its report is written. */
  readonly announce?: (report: Report) => Promise<void>;
}

/** Opens the deployment's three buckets with `storeOf`. */
export function storesOf(
  deployment: Deployment,
  storeOf: (bucket: string, access?: BucketAccess) => Store,
): Pick<Context, "input" | "output" | "work"> {
  return {
    input: storeOf(deployment.inputBucket, deployment.access?.input),
    output: storeOf(deployment.outputBucket, deployment.access?.output),
    work: storeOf(deployment.workBucket, deployment.access?.work),
  };
}
