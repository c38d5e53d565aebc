// The files of one table, of which only a few are open at a time.
import { ConversionError } from "../../core/job/errors.ts";
import { printable } from "../../core/job/text.ts";
import { Hdf5File } from "../../core/reading.ts";
import { type Catalog, readCatalog } from "./catalog.ts";
import { type OutputFile, openOutputFile } from "./file.ts";
import type { FoundOutput } from "./find.ts";

export const MAX_OPEN_FILES = 16;

export class OpenFiles {
  /** The one that was used longest ago comes first. */
  private readonly recent = new Map<FoundOutput, OutputFile>();
  /** Those that h5wasm reads, which cannot be opened again without waiting for it. */
  private readonly kept = new Map<FoundOutput, OutputFile>();
  private readonly versions = new Map<FoundOutput, string>();
  private isClosed = false;

  async add(found: FoundOutput): Promise<OutputFile> {
    const opened = await openOutputFile(found.path, found.location);
    this.versions.set(found, opened.file.version);
    if (opened.file.needsLibrary) this.kept.set(found, opened);
    else this.remember(found, opened);
    return opened;
  }

  /** Its nodes can be read until a few other files have been asked for. */
  catalogOf(found: FoundOutput): Catalog {
    if (this.isClosed) throw new Error(`${printable(found.location)} is closed`);
    return (this.kept.get(found) ?? this.remember(found, this.recent.get(found) ?? this.reopen(found))).catalog;
  }

  close(): void {
    this.isClosed = true;
    for (const { file } of [...this.recent.values(), ...this.kept.values()]) file.close();
  }

  private remember(found: FoundOutput, opened: OutputFile): OutputFile {
    this.recent.delete(found);
    this.recent.set(found, opened);
    for (const [oldest, { file }] of this.recent) {
      if (this.recent.size <= MAX_OPEN_FILES) break;
      file.close();
      this.recent.delete(oldest);
    }
    return opened;
  }

  private reopen(found: FoundOutput): OutputFile {
    const file = new Hdf5File(found.path, found.location);
    try {
      if (file.version === this.versions.get(found)) return { file, catalog: readCatalog(file) };
      throw new ConversionError("superseded", `${file.label} changed after the table was opened; open it again`);
    } catch (error) {
      file.close();
      throw error;
    }
  }
}
