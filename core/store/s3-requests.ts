import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  PutObjectCommand,
  type S3Client,
} from "@aws-sdk/client-s3";
import { untilAborted } from "../job/abort.ts";
import type { BucketAccess } from "../job/bucket-access.ts";

/** What applies to every request of one store. */
export interface RequestOptions extends BucketAccess {
  /** Cancels requests, their retries and their bodies. */
  readonly signal?: AbortSignal | undefined;
  /** Cancels the clean-up of a multipart upload: its abort, and the request for its id. Defaults to `signal`. */
  readonly cleanUpSignal?: AbortSignal;
  /** Called before each request that makes an object appear, once any parts are sent. If it throws, none appears. */
  readonly beforeCommit?: () => Promise<void>;
}

type Command = Parameters<S3Client["send"]>[0];

/**
 * A view of the client that applies the options to each request, and shares the client's connections. It replaces
 * `send` because lib-storage, which makes its own requests, can be given neither a signal for them nor a callback.
 */
export function withOptions(client: S3Client, options: RequestOptions): S3Client {
  const { owner, encryptionHeader, kmsKey, signal, cleanUpSignal = signal, beforeCommit } = options;

  async function send(command: Command): Promise<unknown> {
    const [isPut, isCreation] = [command instanceof PutObjectCommand, command instanceof CreateMultipartUploadCommand];
    Object.assign(
      command.input,
      { ExpectedBucketOwner: owner },
      (isPut || isCreation) && { ServerSideEncryption: encryptionHeader, SSEKMSKeyId: kmsKey },
    );
    if (isPut || command instanceof CompleteMultipartUploadCommand) await beforeCommit?.();
    const cancelling = isCreation || command instanceof AbortMultipartUploadCommand ? cleanUpSignal : signal;
    if (cancelling === undefined) return client.send(command);
    // The SDK adds a listener for each request, and does not heed the signal while it waits for credentials.
    const abortSignal = AbortSignal.any([cancelling]);
    return untilAborted(abortSignal, () => client.send(command, { abortSignal }));
  }
  return Object.assign(Object.create(client), { send });
}
