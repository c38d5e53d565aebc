import { S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";
import { afterUnansweredTry, explained, isUnanswered } from "./s3-errors.ts";

/** A client for the account, region and endpoint that the SDK's usual environment names. */
export function s3Client(config: S3ClientConfig = {}): S3Client {
  const endpoint = config.endpoint ?? (process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL);
  const client = new S3Client({
    // Servers other than AWS's seldom have a host name for each bucket.
    forcePathStyle: Boolean(endpoint),
    followRegionRedirects: true,
    // The SDK's retries back off with jitter, and for longer when throttled.
    maxAttempts: Number(process.env.AWS_MAX_ATTEMPTS) || 6,
    // Without a socket timeout, a request that gets no answer waits for ever.
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
    // The store chooses each write's checksum itself.
    requestChecksumCalculation: "WHEN_REQUIRED",
    ...config,
  });
  // This middleware wraps the SDK's retries. It is on the client so that it also covers lib-storage and the paginators.
  client.middlewareStack.add(
    (next, { commandName = "" }) =>
      (args) =>
        next(args).catch((error: unknown) => {
          throw explained(error, commandName.replace(/Command$/, ""), args.input);
        }),
    { step: "initialize", priority: "high" },
  );
  // This one is inside the retries, so it sees each try of one request.
  client.middlewareStack.add(
    (next) => {
      let wasUnanswered = false;
      return (args) =>
        next(args).catch((error: unknown) => {
          if (wasUnanswered && error instanceof Error) afterUnansweredTry.add(error);
          wasUnanswered ||= isUnanswered(error);
          throw error;
        });
    },
    { step: "finalizeRequest", priority: "low" },
  );
  return client;
}
