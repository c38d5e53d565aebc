// The last step of `verify`: the checks of an output that do not concern its source.
import { LISTED_NAMES } from "../../core/job/limits.ts";
import { listed, printable } from "../../core/job/text.ts";
import { type Coverage, checkSeal, crossCheck, type Hdf5File, LibraryFile } from "../../core/reading.ts";

function describe({ isWhole, leftOut }: Coverage): string {
  const structure = isWhole ? "the structure" : "a sample of the structure";
  const omissions = [...leftOut].map(([reason, paths]) => `; left out ${reason}: ${listed([...paths], LISTED_NAMES)}`);
  return printable(`the HDF5 library agrees on ${structure} and on a sample of rows${omissions.join("")}`);
}

/** The HDF5 library, on the same file as our own reader. It loads while the cells are being compared. */
export class SecondReader {
  private readonly file: Hdf5File;
  private readonly opening: Promise<LibraryFile>;
  /** Undefined if it could not be opened. `check` reports that, so that a difference from the source comes first. */
  private readonly opened: Promise<LibraryFile | undefined>;

  constructor(file: Hdf5File, path: string) {
    this.file = file;
    this.opening = LibraryFile.open(file, path);
    this.opened = this.opening.catch(() => undefined);
  }

  /** Returns once the path is no longer needed. */
  async settled(): Promise<void> {
    await this.opened;
  }

  /** Call it once our own reader has read every cell. Returns a line that says what was checked, or throws. */
  async check(): Promise<string> {
    checkSeal(this.file);
    return describe(await crossCheck(this.file, await this.opening));
  }

  async close(): Promise<void> {
    (await this.opened)?.close();
  }
}
