import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { listen } from "../../support/server.ts";

/** An error to answer with. The server gets the request only if `takesEffect`. */
interface Refusal {
  readonly status: number;
  readonly code: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** More XML for the error's body. */
  readonly details?: string;
  readonly takesEffect?: boolean;
}

/** What to do to one request. */
export type Mischief =
  | { readonly cutAfter: number }
  | { readonly stallAfter: number }
  | Refusal
  | "corrupt the body"
  | "lose the answer"
  | "lose the request"
  | "withhold the answer"
  | "withhold the request"
  | undefined;

export interface Proxy {
  readonly endpoint: string;
  readonly requests: IncomingMessage[];
  mischief: (request: IncomingMessage) => Mischief | Promise<Mischief>;
  stop(): void;
}

/** A loopback HTTP proxy in front of a loopback server, which breaks the requests that it is told to. */
export async function startProxy(target: string): Promise<Proxy> {
  const server = createServer(async (incoming, outgoing) => {
    proxy.requests.push(incoming);
    relay(target, incoming, outgoing, await proxy.mischief(incoming));
  });
  const proxy: Proxy = {
    endpoint: `http://127.0.0.1:${await listen(server)}`,
    requests: [],
    mischief: () => undefined,
    stop: () => server.close().closeAllConnections(),
  };
  return proxy;
}

/** The bytes that each GET so far asked for, of an object of this size. */
export function downloadLengths({ requests }: Proxy, size: number): number[] {
  return requests
    .filter(({ method }) => method === "GET")
    .map(({ headers }) => {
      const [, first = 0, last = size - 1] = /^bytes=(\d+)-(\d+)$/.exec(headers.range ?? "") ?? [];
      return Number(last) - Number(first) + 1;
    });
}

function relay(target: string, incoming: IncomingMessage, outgoing: ServerResponse, mischief: Mischief): void {
  const refuseAfter = (message: IncomingMessage, { status, code, headers, details = "" }: Refusal) => {
    const body = `<Error><Code>${code}</Code><Message>${code}</Message>${details}</Error>`;
    message.resume().on("end", () => outgoing.writeHead(status, headers).end(body));
  };
  if (mischief === "lose the request") return void outgoing.destroy();
  if (mischief === "withhold the request") return void incoming.resume();
  if (typeof mischief === "object" && "status" in mischief && !mischief.takesEffect)
    return void refuseAfter(incoming, mischief);
  const upstream = request(target + incoming.url, { method: incoming.method, headers: incoming.headers }, (answer) => {
    if (mischief === "lose the answer") return void answer.resume().on("end", () => outgoing.destroy());
    if (mischief === "withhold the answer") return void answer.resume();
    if (typeof mischief === "object" && "status" in mischief) return refuseAfter(answer, mischief);
    outgoing.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    if (typeof mischief !== "object") return void answer.pipe(outgoing);
    let left = "cutAfter" in mischief ? mischief.cutAfter : mischief.stallAfter;
    answer.on("data", (piece: Buffer) => {
      const isLast = piece.length >= left;
      outgoing.write(piece.subarray(0, left), () => isLast && "cutAfter" in mischief && outgoing.destroy());
      left -= piece.length;
      if (isLast) answer.destroy();
    });
  });
  upstream.on("error", () => outgoing.destroy());
  outgoing.on("close", () => outgoing.writableFinished || upstream.destroy());
  if (mischief === "corrupt the body")
    incoming.once("data", (piece: Buffer) => piece.writeUInt8(piece.readUInt8(0) ^ 1));
  incoming.pipe(upstream);
}
