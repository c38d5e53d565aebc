"""How `tsv2h5 convert` reads a cell's text, for the few cells that this package must read itself."""

GAP_TOKENS = frozenset(
    ["", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "null", "NULL", "None", "\\N", "#N/A", "<NA>"]
)
# By their spelling in lower case.
BOOLEANS = {"true": True, "false": False}
