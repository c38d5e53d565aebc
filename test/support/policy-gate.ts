import { createServer, request as forward, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { listen } from "./server.ts";
import { ACCOUNT, allows, type Statement } from "./template.ts";

export interface Use {
  readonly action: string;
  readonly arn: string;
  readonly allowed: boolean;
}

export interface S3Request {
  readonly method: string;
  readonly action: string;
}

/**
 * Stands between one function and an S3 server, and refuses the requests that IAM would.
 * @param record is given each permission that a request needs.
 * @param count is given each request's method and action.
 */
export async function startPolicyGate(
  endpoint: string,
  policy: readonly Statement[],
  record: (use: Use) => void,
  count: (request: S3Request) => void,
) {
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const url = new URL(`${endpoint}${request.url}`);
    const deleted = url.searchParams.has("delete") ? await buffer(request) : undefined;
    const permitted = (action: string, arn: string) => {
      const allowed = allows(policy, action, arn);
      record({ action, arn, allowed });
      return allowed;
    };
    const deny = () =>
      response.writeHead(403).end("<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>");
    const [, bucket = "", ...path] = url.pathname.split("/");
    const key = decodeURIComponent(path.join("/"));
    const keys = deleted ? [...deleted.toString().matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key]) => key) : [key];
    const action = actionOf(request, url.searchParams, key);
    count({ method: String(request.method), action });
    // Stricter than S3, which checks the owner only if one is named: the stack makes its buckets, so it must name it.
    const namesOwner = request.headers["x-amz-expected-bucket-owner"] === ACCOUNT;
    if (!namesOwner || !keys.every((key) => permitted(action, `arn:aws:s3:::${bucket}${key && `/${key}`}`))) {
      request.resume();
      return deny();
    }

    const upstream = forward(
      `${endpoint}${request.url}`,
      { method: request.method, headers: request.headers, agent: false },
      (answer) => {
        // S3 tells of a missing key only those who may list the bucket.
        const isMissing = answer.statusCode === 404 && action === "s3:GetObject";
        if (isMissing && !permitted("s3:ListBucket", `arn:aws:s3:::${bucket}`)) return answer.resume() && deny();
        response.on("close", () => answer.destroy());
        return answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
      },
    );
    upstream.on("error", () => response.destroy());
    // A conditional write needs leave to read what it would replace.
    if (request.headers["if-match"] && request.method !== "GET")
      permitted("s3:GetObject", `arn:aws:s3:::${bucket}/${key}`);
    return deleted ? upstream.end(deleted) : request.pipe(upstream);
  });
  return { endpoint: `http://127.0.0.1:${await listen(server)}`, stop: () => server.close().closeAllConnections() };
}

/** The IAM action that a request needs. One that is not known here gets a name that no policy grants. */
function actionOf({ method, headers }: IncomingMessage, query: URLSearchParams, key: string): string {
  const known = ["x-id", "uploadId", "uploads", "partNumber", "versionId", "part-number-marker"];
  const isPlain = [...query.keys()].every((name) => known.includes(name)) && !headers["x-amz-copy-source"];
  if (key === "" && query.has("list-type")) return "s3:ListBucket";
  if (key === "" && query.has("delete")) return "s3:DeleteObject";
  if (key === "" || !isPlain) return `unknown:${method}?${query}`;
  if (method === "PUT" || method === "POST") return "s3:PutObject";
  if (query.has("uploadId")) return method === "GET" ? "s3:ListMultipartUploadParts" : "s3:AbortMultipartUpload";
  return `s3:${method === "DELETE" ? "Delete" : "Get"}Object${query.has("versionId") ? "Version" : ""}`;
}
