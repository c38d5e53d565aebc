// Uploads bytes that can be read from anywhere, such as a file's, through a few buffers. lib-storage makes a new buffer
// for each part, and the garbage collections that those set off cost more than converting the shard did.
// A part needs no checksum of its own, since the request's signature has its SHA-256, which S3 checks.
import {
  type CompletedPart,
  CompleteMultipartUploadCommand,
  type CompleteMultipartUploadOutput,
  CreateMultipartUploadCommand,
  type PutObjectCommandInput,
  type S3Client,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import type { Source } from "../job/source.ts";

/** As lib-storage takes them. */
export interface UploadSettings {
  readonly client: S3Client;
  readonly params: Omit<PutObjectCommandInput, "Body">;
  readonly partSize: number;
  readonly queueSize: number;
}

/** Like lib-storage's `Upload`, with `leavePartsOnError`. */
export class SourceUpload {
  uploadId: string | undefined;
  readonly #source: Source;
  readonly #settings: UploadSettings;

  constructor(source: Source, settings: UploadSettings) {
    this.#source = source;
    this.#settings = settings;
  }

  async done(): Promise<CompleteMultipartUploadOutput> {
    const [source, { client, params, partSize, queueSize }] = [this.#source, this.#settings];
    this.uploadId = (await client.send(new CreateMultipartUploadCommand({ ...params }))).UploadId;
    const upload = { ...params, UploadId: this.uploadId };
    const Parts: CompletedPart[] = [];
    let [taken, hasFailed] = [0, false];

    async function sendParts(): Promise<void> {
      const buffer = Buffer.allocUnsafeSlow(partSize);
      while (taken * partSize < source.size && !hasFailed) {
        const [start, PartNumber] = [taken * partSize, ++taken];
        const Body = buffer.subarray(0, source.size - start);
        await source.read(Body, start);
        const { ETag } = await client.send(new UploadPartCommand({ ...upload, PartNumber, Body }));
        Parts[PartNumber - 1] = { PartNumber, ETag };
      }
    }
    const senders = Array.from({ length: queueSize }, sendParts);
    await Promise.all(senders).catch(async (error: unknown) => {
      // A part that arrived after the upload's abort would be stored, and billed, unseen.
      hasFailed = true;
      await Promise.allSettled(senders);
      throw error;
    });
    return client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }));
  }
}
