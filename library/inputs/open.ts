// Opens a job's inputs.
import { about, type Input, Spool } from "../../core/engine/index.ts";
import { KiB, MiB } from "../../core/job/limits.ts";
import { parseS3Url } from "../../core/job/names.ts";
import { required } from "../../core/job/required.ts";
import type { Settings } from "../../core/job/settings.ts";
import { pieces, type Source } from "../../core/job/source.ts";
import type { ObjectSource } from "../../core/store/index.ts";
import { detectByteFormat, isPlainUtf8, refuseNested, severalTables, unpack } from "../../core/unpacking.ts";
import type { Scratch } from "../scratch.ts";
import { closeArchives, describeSource, type FoundInput, membersOf } from "./find.ts";
import { pipeLimit, withinLimit } from "./limit.ts";
import {
  type Address,
  fingerprintOf,
  type Located,
  locateFile,
  locateObject,
  locatePipe,
  type OpenInput,
  openAddress,
} from "./locations.ts";
import { tablesIn } from "./members.ts";

/** Above this count, files are reopened for each read, so that a merge cannot run out of descriptors. */
const MAX_HELD_FILES = 16;

type FoundMember = NonNullable<FoundInput["member"]>;

function locateMember({ archive, name, size, position, checksum }: FoundMember): Located {
  const { report, fingerprint, address, checkUnchanged } = archive.file;
  return {
    report: { ...report, member: name, bytes: size },
    // A checksum keeps the fingerprint stable when the archive is rebuilt with the same file.
    ...(fingerprint && {
      fingerprint: checksum === undefined ? fingerprintOf(fingerprint, position) : fingerprintOf(size, checksum),
    }),
    ...(archive.access === "direct" && { address: { within: address, start: position, size } }),
    checkUnchanged,
  };
}

/** Finds an input's current size and version. The input must not be a pipe. */
export async function locate(
  { file, pin, member, failure }: FoundInput,
  signal: AbortSignal | undefined,
  holder?: Scratch,
): Promise<Located> {
  if (failure !== undefined) throw failure;
  if (member) return locateMember(member);
  const url = parseS3Url(file);
  return url ? locateObject(url, signal, pin) : locateFile(file, holder);
}

/** Lets only the source that was read last keep a connection or a decoder, however many inputs a merge has. */
class OneAtATime {
  #current: ObjectSource | undefined;

  wrap(source: ObjectSource): Source {
    return {
      size: source.size,
      read: async (into, position) => {
        if (this.#current !== source) await this.close(source);
        await source.read(into, position);
      },
    };
  }

  async close(next?: ObjectSource): Promise<void> {
    const previous = this.#current;
    this.#current = next;
    await previous?.close();
  }
}

/**
 * A merge goes through its parts several times, and in an order of its own. A compressed tar would be unpacked from its
 * start for each, so its parts are copied to a scratch file.
 */
async function spoolMembers(inputs: readonly FoundInput[], scratch: Scratch): Promise<Map<FoundMember, Address>> {
  const byArchive = new Map<FoundMember["archive"], FoundMember[]>();
  for (const { member } of inputs) {
    if (member?.archive.access !== "in order") continue;
    if (byArchive.get(member.archive)?.push(member) === undefined) byArchive.set(member.archive, [member]);
  }
  const addresses = new Map<FoundMember, Address>();
  let spool: Spool | undefined;
  for (const [archive, members] of byArchive) {
    if (members.length === 1) continue;
    spool ??= new Spool(scratch.openUnnamed());
    for (const member of members.sort((a, b) => a.position - b.position)) {
      const start = spool.size;
      for await (const piece of pieces(member.open(), MiB)) spool.append(piece);
      addresses.set(member, { within: { descriptor: spool.descriptor, size: spool.size }, start, size: member.size });
    }
    await archive.close();
  }
  return addresses;
}

/** Opens inputs for as long as `use` takes. Where there are several, an error says which it is about. */
export async function withInputs<T>(
  found: readonly FoundInput[],
  settings: Settings,
  scratch: Scratch,
  signal: AbortSignal | undefined,
  use: (inputs: readonly OpenInput[]) => Promise<T>,
): Promise<T> {
  const pipes = new Map<FoundInput, Located>();
  const piped: FoundInput[][] = [];
  const reading = new OneAtATime();

  async function readPipe(input: FoundInput): Promise<FoundInput[]> {
    if (input.failure !== undefined) throw input.failure;
    if (input.pipe === undefined) return [input];
    const located = await locatePipe(input.file, scratch, signal, pipeLimit(input.name, settings));
    pipes.set(input, located);
    const tables = await tablesIn(located, settings, input.pipe);
    if (tables === undefined) return [input];
    const remedy = "give --member to choose one, or --merge, or save it to a file to convert each";
    if (tables.members.length > 1 && !input.pipe.isMerge) throw severalTables(tables.members, remedy);
    piped.push(membersOf(input, tables, true));
    return required(piped.at(-1), "a pipe's tables");
  }

  async function open(input: FoundInput, count: number, spooled: Address | undefined): Promise<OpenInput> {
    const { name, notes, member, isMerged } = input;
    const located = pipes.get(input) ?? (await locate(input, signal, count <= MAX_HELD_FILES ? scratch : undefined));
    const address = spooled ?? located.address;
    const source = reading.wrap(
      address ? await openAddress(address, signal) : streamOf(required(member, "a member"), count),
    );
    if (member) await refuseNested(source, member.name);
    return {
      ...located,
      ...(address && { address }),
      name,
      isMerged,
      notes,
      source,
      byteFormat: await detectByteFormat(source, settings),
    };
  }

  const naming = (input: FoundInput, count: number) => (error: unknown) => {
    throw about(input.location, error, count > 1);
  };
  try {
    const groups: FoundInput[][] = [];
    for (const input of found) groups.push(await readPipe(input).catch(naming(input, found.length)));
    const tables = groups.flat();
    const spooled = await spoolMembers(tables, scratch);
    const inputs: OpenInput[] = [];
    for (const input of tables) {
      signal?.throwIfAborted();
      const address = input.member && spooled.get(input.member);
      inputs.push(await open(input, tables.length, address).catch(naming(input, tables.length)));
    }
    return await use(await withinLimit(inputs, settings, scratch, signal));
  } finally {
    await reading.close();
    await closeArchives(piped.flat());
  }
}

/** @param count how many inputs the job has. In a merge, no archive stays open while another input is read. */
function streamOf(member: FoundMember, count: number): ObjectSource {
  const source = member.open();
  return count === 1 ? source : { ...source, close: () => source.close().then(member.archive.close) };
}

export function engineInput(input: OpenInput): Input {
  const { name, report, isMerged, source, address, byteFormat, fingerprint, original } = input;
  return {
    name,
    path: describeSource(report),
    isMerged,
    bytes: source.size,
    ...(fingerprint !== undefined && { fingerprint }),
    byteFormat,
    ...original,
    text: address && isPlainUtf8(byteFormat) ? source : () => unpack(source, byteFormat, 128 * KiB),
  };
}
