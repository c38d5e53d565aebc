"""The xarray engine has every column."""

import pickle
from importlib.metadata import distributions

import numpy as np
import pytest
import xarray as xr
from support import convert

from tsv2h5.xarray_engine import Engine

TEXT = (
    "kind\triders\tday\tfare\tv\tids\ta\tb\n"
    "bus\t1\t2024-01-30\t$2.5\t[1,2]\t[7]\t1\t2\n"
    "\t\t\t$3\t[3,4]\t\t3\t4\n"
    "bus\t3\t2024-02-01\t$4\t[5,6]\t[8,9]\t5\t6\n"
)
FLAGS = "--compact --type kind=category --type fare=float64 --type v=float32[2] --type ids=list<int8> --matrix x=7-"
# The name is known only once the package is installed.
ENGINE = "tsv2h5" if any(distributions(name="tsv2h5")) else Engine


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return convert(tmp_path_factory.mktemp("xarray") / "a.h5", TEXT, FLAGS)


def test_every_column_is_a_variable(output):
    with xr.open_dataset(output, engine=ENGINE) as opened:
        data = pickle.loads(pickle.dumps(opened)).load()
    assert list(data) == ["kind", "riders", "day", "fare", "v", "ids", "x"]
    assert data["kind"].values.tolist() == ["bus", "", "bus"]
    np.testing.assert_equal(data["riders"].values, [1, np.nan, 3])
    np.testing.assert_equal(data["day"].values, np.array(["2024-01-30", "NaT", "2024-02-01"], "datetime64[s]"))
    assert (data["fare"].sum(), data["fare"].attrs) == (9.5, {"units": "$"})
    assert data["v"].values.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert [None if cell is None else cell.tolist() for cell in data["ids"].values] == [[7], None, [8, 9]]
    assert data["x"].sel(x_columns="b").values.tolist() == [2, 4, 6]


@pytest.mark.parametrize("rows", [2, -1, slice(1, None), slice(None, None, -2), slice(0, 0), [2, 0, 2]])
def test_rows_that_are_read_on_demand_equal_those_of_the_loaded_table(output, rows):
    lazy, loaded = (xr.open_dataset(output, engine=ENGINE, drop_variables="ids") for _ in range(2))
    chosen = {"row": rows, "x_columns": [1], "v_columns": 0}
    xr.testing.assert_identical(lazy.isel(chosen).load(), loaded.load().isel(chosen))


def test_integers_with_gaps_are_never_rounded(tmp_path):
    output = convert(tmp_path / "a.h5", f"n\tid\n1\t{2**53 + 1}\n2\t\n", "--compact")
    with pytest.raises(OverflowError, match="floats would round"):
        xr.open_dataset(output, engine=ENGINE, columns=["id"]).load()
