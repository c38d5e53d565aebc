import { availableParallelism, cpus, totalmem } from "node:os";
import { GiB } from "../core/job/limits.ts";
import { python } from "../test/support/python.ts";
import type { Results } from "./results.ts";

export async function describeMachine(): Promise<Results> {
  const versions = await python(`
    import platform, duckdb, h5py, pandas, polars, pyarrow
    libraries = [f"{library.__name__} {library.__version__}" for library in (duckdb, pyarrow, polars, pandas, h5py)]
    print(f"Python {platform.python_version()}", *libraries, f"HDF5 {h5py.version.hdf5_version}", sep=", ")
  `);
  return {
    machine: {
      hardware: `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}, ${Math.round(totalmem() / GiB)} GiB of memory`,
      software: `Node ${process.versions.node}, ${versions.trim()}`,
    },
  };
}
