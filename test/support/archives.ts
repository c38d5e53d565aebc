// Writes small archives, with any names. test/interop/archives.test.ts has those that the standard tools make.
import { crc32, deflateRawSync } from "node:zlib";
import { Header } from "tar/header";

export type Files = Readonly<Record<string, string | Buffer | { readonly linkTo: string }>>;

const entriesOf = (files: Files) =>
  Object.entries(files).map(([name, contents]) =>
    typeof contents === "object" && "linkTo" in contents
      ? { name, data: Buffer.from(contents.linkTo), isLink: true }
      : { name, data: Buffer.from(contents), isLink: false },
  );

export function tarHeader(path: string, size: number, linkpath?: string): Buffer {
  const block = Buffer.alloc(512);
  new Header({ path, size, mode: 0o644, type: linkpath ? "SymbolicLink" : "File", linkpath }).encode(block);
  return block;
}

export function tarOf(files: Files): Buffer {
  const blocks = entriesOf(files).flatMap(({ name, data, isLink }) =>
    isLink
      ? [tarHeader(name, 0, data.toString())]
      : [tarHeader(name, data.length), data, Buffer.alloc(-data.length & 511)],
  );
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

/** Little-endian fields, each given as its width and its value. */
export function fields(...pairs: [bytes: number, value: number][]): Buffer {
  return Buffer.concat(
    pairs.map(([bytes, value]) => Buffer.from(new BigUint64Array([BigInt(value)]).buffer, 0, bytes)),
  );
}

export function zipOf(files: Files, { method = 8, flags = 0, host = 3 } = {}): Buffer {
  const [members, directory]: Buffer[][] = [[], []];
  let at = 0;
  for (const { name, data, isLink } of entriesOf(files)) {
    const [path, stored] = [Buffer.from(name), method === 8 ? deflateRawSync(data) : data];
    const shared = fields([2, 20], [2, flags], [2, method], [4, 0], [4, crc32(data)], [4, stored.length]);
    const sizes = fields([4, data.length], [2, path.length], [2, 0]);
    const mode = (isLink ? 0o120777 : 0o100644) * 65536;
    const member = Buffer.concat([fields([4, 0x04034b50]), shared, sizes, path, stored]);
    directory.push(
      fields([4, 0x02014b50], [1, 0x14], [1, host]),
      shared,
      sizes,
      fields([6, 0], [4, mode], [4, at]),
      path,
    );
    members.push(member);
    at += member.length;
  }
  const listing = Buffer.concat(directory);
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, members.length],
    [2, members.length],
    [4, listing.length],
    [4, at],
    [2, 0],
  );
  return Buffer.concat([...members, listing, end]);
}
