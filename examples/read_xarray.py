"""An output as an xarray Dataset, with each matrix's columns labelled: python read_xarray.py FILE.h5"""

import sys

import h5py
import xarray as xr


def read_dataset(path: str) -> xr.Dataset:
    variables, labels = {}, {}
    with h5py.File(path, "r") as file:
        for name in file.attrs["column-order"]:
            dataset = file[name]
            if isinstance(dataset, h5py.Group):
                raise ValueError(f'this recipe does not read {name}: use xarray.open_dataset(path, engine="tsv2h5")')
            if dataset.attrs["encoding-type"] == "vector":
                variables[name] = (("row", f"{name}_columns"), dataset[:])
            elif dataset.ndim == 2:
                dimension = dataset.attrs["column_names"]
                labels[dimension] = file[dimension].asstr()[:]
                variables[name] = (("row", dimension), dataset[:])
            elif "time_type" in dataset.attrs:
                variables[name] = ("row", dataset[:], {key: dataset.attrs[key] for key in ("units", "calendar")})
            else:
                is_text = h5py.check_string_dtype(dataset.dtype)
                variables[name] = ("row", dataset.asstr()[:] if is_text else dataset[:])
    return xr.decode_cf(xr.Dataset(variables, labels))


if __name__ == "__main__":
    print(read_dataset(sys.argv[1]))
