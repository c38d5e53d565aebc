// An HDF5 file open for reading. Its structures are parsed here, and not by h5wasm, which takes a millisecond for each
// dataset that it opens, and never returns from some damaged files.
import { posix, resolve } from "node:path";
import { MESSAGE_TYPE } from "../object-header.ts";
import { type AttributeValue, attributeName, attributeValue } from "./attribute.ts";
import { FileBytes } from "./bytes.ts";
import { type Datatype, datatypeIn, shapeIn } from "./datatype.ts";
import { allBodies } from "./dense.ts";
import type { Elements } from "./elements.ts";
import { linksOf, type Target } from "./group.ts";
import { bodyOf, type Header, headerAt } from "./header.ts";
import { Heaps } from "./heaps.ts";
import { LibraryFile } from "./library.ts";
import { storedElements } from "./storage.ts";
import { rootAddress } from "./superblock.ts";

/** The longest chain of soft links that is followed. HDF5 has the same limit. */
const MAX_SOFT_LINKS = 16;

export interface StoredDataset {
  readonly datatype: Datatype;
  readonly shape: readonly number[];
  readonly elements: Elements;
}

/** A dataset or a group. */
export interface StoredObject {
  readonly file: Hdf5File;
  readonly path: string;
  readonly attributeNames: readonly string[];
  attribute(name: string): AttributeValue;
  /** Undefined for a group. */
  readonly dataset: StoredDataset | undefined;
}

/** Thrown inside `opening` when a dataset can be read only by h5wasm, which has not been loaded yet. */
class LibraryNeeded extends Error {}

export class Hdf5File extends FileBytes {
  readonly heaps: Heaps = new Heaps(this);
  private readonly path: string;
  private readonly groups = new Map<number, ReadonlyMap<string, Target>>();
  private root: number | undefined;
  private library: LibraryFile | undefined;

  /** @param name what messages call the file */
  constructor(path: string, name: string) {
    super(path, name);
    this.path = resolve(path);
  }

  /** Runs `open`, which opens every object that will be read. If one needs h5wasm, loads that and runs it again. */
  async opening<Result>(open: () => Result): Promise<Result> {
    try {
      return open();
    } catch (error) {
      if (!(error instanceof LibraryNeeded)) throw error;
      this.library = await LibraryFile.open(this, this.path);
      return open();
    } finally {
      this.groups.clear();
    }
  }

  /** Whether h5wasm reads some of its datasets. */
  get needsLibrary(): boolean {
    return this.library !== undefined;
  }

  /** Call this within `opening`. */
  objectAt(path: string): StoredObject {
    return this.parsing(`the header of ${path}`, () => {
      const header = headerAt(this, this.addressOf(path));
      const attributes = new Map(
        allBodies(this, header.messages, "attribute").map((body) => [attributeName(body), body]),
      );
      const attribute = (name: string): AttributeValue => {
        const [body, what] = [attributes.get(name), `the attribute ${name} of ${path}`];
        return body && this.parsing(what, () => attributeValue(body, this.heaps, what));
      };
      const dataset = this.datasetIn(path, header);
      return { file: this, path, attributeNames: [...attributes.keys()], attribute, dataset };
    });
  }

  /** The names in a group. Call this within `opening`. */
  membersOf(path: string): string[] {
    return this.parsing(`the header of ${path}`, () => [...this.linksAt(this.addressOf(path)).keys()]);
  }

  override close(): void {
    super.close();
    this.library?.close();
    this.library = undefined;
  }

  private linksAt(address: number): ReadonlyMap<string, Target> {
    const links = this.groups.get(address) ?? linksOf(this, headerAt(this, address).messages);
    this.groups.set(address, links);
    return links;
  }

  private addressOf(path: string, softLinks = 0): number {
    this.root ??= rootAddress(this);
    const names = path.split("/").filter((name) => name !== "" && name !== ".");
    let address = this.root;
    for (const [depth, name] of names.entries()) {
      const links = this.linksAt(address);
      const target = links.get(name);
      if (typeof target === "string" && softLinks < MAX_SOFT_LINKS) {
        const linked = posix.resolve("/", ...names.slice(0, depth), target, ...names.slice(depth + 1));
        return this.addressOf(linked, softLinks + 1);
      }
      if (typeof target !== "number")
        throw links.has(name) ? this.rewritten(`a link in place of ${path}`) : this.damaged(`${path} is missing`);
      address = target;
    }
    return address;
  }

  private datasetIn(path: string, header: Header): StoredDataset | undefined {
    const { messages } = header;
    const [type, space] = [bodyOf(messages, MESSAGE_TYPE.datatype), bodyOf(messages, MESSAGE_TYPE.dataspace)];
    if (type === undefined || space === undefined) return undefined;
    const [datatype, shape] = [datatypeIn(type), shapeIn(space)];
    const elements =
      storedElements(this, path, header, shape, datatype.size) ?? this.library?.elements(path, shape, datatype);
    if (elements === undefined) throw new LibraryNeeded();
    return { datatype, shape, elements };
  }
}
