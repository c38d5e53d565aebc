import { createHash } from "node:crypto";
import type { Store } from "../../../core/store/index.ts";
import type { Deployment } from "../../deployment/deployment.ts";
import type { Run } from "../../deployment/payload.ts";
import { isInput } from "./inputs.ts";
import type { Creation } from "./s3-event.ts";

/** One upload of an input, with the id that its run will have. It becomes a `Run` when it gets a slot. */
export type Upload = Omit<Run, "startedAt">;

/**
 * Works out which upload an event means. Every delivery of one event gives the same id, and so one execution. Returns
 * no upload for an object that is not to be converted, and two if both the encoded and the decoded key match the event.
 */
export async function trigger(deployment: Deployment, input: Store, creation: Creation): Promise<Upload[]> {
  if (creation.bucket !== deployment.inputBucket) return [];
  const keys = (await keysMeant(deployment, input, creation)).filter((key) => isInput(deployment, key));
  return Promise.all(keys.map((key) => uploadAt(input, key, creation)));
}

/** The ETag for an event whose object does not exist. It matches no object, so plan ends the run as superseded. */
const NO_OBJECT_ETAG = "";

async function uploadAt(input: Store, key: string, creation: Creation): Promise<Upload> {
  // An event written by hand may have no ETag, and then means the key's current object.
  const { etag = NO_OBJECT_ETAG, versionId } =
    creation.etag === undefined ? ((await input.head(key)) ?? creation) : creation;
  return uploadOf(input.bucket, { key, etag, ...(versionId && { versionId }) }, creation.sequencer);
}

/** @param sequencer tells uploads of the same bytes apart, so that uploading A, B and A again converts A again. */
export function uploadOf(bucket: string, object: Omit<Upload, "id">, sequencer: string | undefined): Upload {
  const { key, etag, versionId } = object;
  const hash = createHash("sha256")
    .update(JSON.stringify([bucket, key, versionId, etag, sequencer]))
    .digest("hex");
  // The file's name is only there for people who look through a list of executions.
  const name = key.slice(key.lastIndexOf("/") + 1).replace(/[^\w-]+/g, "_");
  return { id: `${name.slice(0, 47)}-${hash.slice(0, 32)}`, ...object };
}

const MAX_KEY_BYTES = 1024;

async function keysMeant({ inputPrefix }: Deployment, input: Store, { keys: candidates, etag }: Creation) {
  // Check only keys that could be inputs. For any other, S3 would refuse the request rather than answer 404.
  const keys = candidates.filter((key) => key.startsWith(inputPrefix) && Buffer.byteLength(key) <= MAX_KEY_BYTES);
  if (keys.length <= 1) return keys;
  const heads = await Promise.all(keys.map((key) => input.head(key)));
  const matching = keys.filter((_, index) => heads[index] !== undefined && heads[index].etag === etag);
  if (matching.length > 0) return matching;
  const present = keys.filter((_, index) => heads[index] !== undefined);
  return (present.length > 0 ? present : keys).slice(0, 1);
}
