// Publishes an output and its rejects file in S3. Only an `s3://` output loads this, since it needs the SDK.
import { randomUUID } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { withGrace } from "../../core/job/abort.ts";
import { describeError } from "../../core/job/errors.ts";
import { MiB } from "../../core/job/limits.ts";
import { rejectsName, type S3Location, s3Url } from "../../core/job/names.ts";
import { isDenied, type Metadata, type ObjectHead, type PutOptions } from "../../core/store/index.ts";
import { isTurnedDown, isUnanswered } from "../../core/store/s3.ts";
import { REJECTS_FIELD } from "../convert/resume.ts";
import { storeOf } from "../inputs/locations.ts";
import type { Assembled } from "../threads/assemble.ts";
import { type Destination, existsError } from "./destination.ts";
import { hasChanged, PartlyPublished, type Steps } from "./partly-published.ts";

/** Metadata field for the job's id. After a failed request, it shows whether the object was written anyway. */
const JOB_FIELD = "tsv2h5-job";
/** Grace period after an abort, if publishing has already begun to change the destination. */
const FINISH_MS = 600;
/** Time allowed after an abort to discard uploaded parts, and to check whether a cancelled request took effect. */
const CLEAN_UP_MS = 1200;

/** One job's publishing. All the parts of both objects are sent before the first step, so that the steps are quick. */
class Publication {
  readonly #url: S3Location;
  readonly #force: boolean;
  readonly #id = randomUUID();
  readonly #steps: Steps = { earlierRejectsRemoved: "no", outputWritten: "no", rejectsWritten: "no" };
  #hasBegun = false;

  constructor(url: S3Location, force: boolean) {
    this.#url = url;
    this.#force = force;
  }

  async publish(assembled: Assembled, metadata: Metadata, signal: AbortSignal | undefined): Promise<void> {
    const [finishMs, cleanUpMs] = [() => (this.#hasBegun ? FINISH_MS : 0), () => CLEAN_UP_MS];
    try {
      await withGrace(signal, finishMs, (writing) =>
        withGrace(signal, cleanUpMs, (cleaningUp) =>
          this.#uploadBoth(assembled, metadata, { signal, writing, cleaningUp }),
        ),
      );
    } catch (error) {
      if (!hasChanged(this.#steps)) throw error;
      throw new PartlyPublished(s3Url(this.#url), this.#steps, signal?.aborted ? "interrupted" : describeError(error));
    }
  }

  async #uploadBoth({ path, rejectsPath }: Assembled, metadata: Metadata, signals: Signals): Promise<void> {
    const options: PutOptions = {
      metadata: { ...metadata, ...(rejectsPath && { [REJECTS_FIELD]: "written" }) },
      contentType: "application/x-hdf5",
      ...(!this.#force && { condition: "absent" }),
    };
    const uploadOutput = (): Promise<void> =>
      this.#upload("outputWritten", path, options, signals, async () => {
        signals.signal?.throwIfAborted();
        this.#hasBegun = true;
        if (this.#force) await this.#removeEarlierRejects(signals);
      });
    await (rejectsPath ? this.#upload("rejectsWritten", rejectsPath, {}, signals, uploadOutput) : uploadOutput());
  }

  /** @param earlierSteps runs when the object's parts have been sent, and before it appears */
  async #upload(
    step: "outputWritten" | "rejectsWritten",
    path: string,
    options: PutOptions,
    { writing, cleaningUp }: Signals,
    earlierSteps: () => Promise<void>,
  ): Promise<void> {
    const beforeCommit = async (): Promise<void> => {
      await earlierSteps();
      writing.throwIfAborted();
      this.#steps[step] = "maybe";
    };
    const [key, metadata] = [this.#keyOf(step), { ...options.metadata, [JOB_FIELD]: this.#id }];
    const store = await storeOf(this.#url.bucket, { signal: writing, cleanUpSignal: cleaningUp, beforeCommit });
    try {
      const body = createReadStream(path, { highWaterMark: MiB });
      const written = await store.upload(key, body, { ...options, metadata, size: statSync(path).size });
      if (written === undefined) throw existsError(s3Url(this.#url));
      this.#steps[step] = "yes";
    } catch (error) {
      await this.#recover(step, error, cleaningUp, (found) => found?.metadata[JOB_FIELD] === this.#id);
    }
  }

  async #removeEarlierRejects({ writing, cleaningUp }: Signals): Promise<void> {
    const step = "earlierRejectsRemoved";
    const [key, store] = [this.#keyOf(step), await storeOf(this.#url.bucket, { signal: writing })];
    // With write-only access the HEAD is denied, so delete without knowing whether the object exists.
    const found = await store.head(key).catch((error: unknown) => (isDenied(error) ? "unseen" : Promise.reject(error)));
    if (found === undefined) return;
    this.#steps[step] = "maybe";
    try {
      await store.remove([key]);
      if (found !== "unseen") this.#steps[step] = "yes";
    } catch (error) {
      await this.#recover(step, error, cleaningUp, (now) => now === undefined);
    }
  }

  /** Finds out whether a step that threw happened after all, and throws its error again unless it did. */
  async #recover(
    step: keyof Steps,
    error: unknown,
    signal: AbortSignal,
    hasHappened: (found: ObjectHead | undefined) => boolean,
  ): Promise<void> {
    if (this.#steps[step] === "no" || isTurnedDown(error)) {
      this.#steps[step] = "no";
      throw error;
    }
    const store = await storeOf(this.#url.bucket, { signal });
    this.#steps[step] = await store.head(this.#keyOf(step)).then(
      (found) => (hasHappened(found) ? "yes" : isUnanswered(error) ? "maybe" : "no"),
      () => "maybe",
    );
    if (this.#steps[step] !== "yes") throw error;
  }

  #keyOf(step: keyof Steps): string {
    return step === "outputWritten" ? this.#url.key : rejectsName(this.#url.key);
  }
}

interface Signals {
  /** The caller's. */
  readonly signal: AbortSignal | undefined;
  /** Cancels the uploads and the steps. */
  readonly writing: AbortSignal;
  /** Cancels the discarding of parts, and the check of whether a failed step took effect. */
  readonly cleaningUp: AbortSignal;
}

export async function objectDestination(
  url: S3Location,
  force: boolean,
  signal: AbortSignal | undefined,
): Promise<Destination> {
  const store = await storeOf(url.bucket, { signal });
  for (const key of force ? [] : [url.key, rejectsName(url.key)]) {
    if (await store.head(key)) throw existsError(s3Url({ ...url, key }));
  }
  return {
    folder: tmpdir(),
    publish: (assembled, metadata) => new Publication(url, force).publish(assembled, metadata, signal),
  };
}
