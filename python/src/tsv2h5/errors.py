"""The errors and the warnings that are this package's own."""


class FormatError(ValueError):
    """A file is not tsv2h5's, needs a newer tsv2h5, or has other columns than the files beside it."""


class DamagedFileError(OSError):
    """A file is cut short, is broken inside, or has changed since it was opened."""


class MissingColumnsWarning(UserWarning):
    """Some files of a table lack columns that others have, so those columns have gaps."""


class SlowReadWarning(UserWarning):
    """Single rows are being read from all over a compressed table, which `batches` does far faster."""


def mismatch(first: str, second: str, difference: str) -> FormatError:
    return FormatError(f"{first!r} and {second!r} have different columns: {difference}.")


def damaged(location: str, problem: str) -> DamagedFileError:
    return DamagedFileError(f"{location!r} is damaged: {problem}. Copy or convert it again.")


def too_new(location: str, feature: str) -> FormatError:
    return FormatError(f"{location!r} needs a newer tsv2h5: it has {feature}. Update this Python package.")
