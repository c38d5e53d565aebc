"""Shortcuts for s3fs, whose general methods are too slow for thousands of files."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .source import Version

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem
    from fsspec.spec import AbstractBufferedFile


def is_s3(filesystem: "AbstractFileSystem") -> bool:
    return hasattr(filesystem, "call_s3")


def list_below(filesystem: "AbstractFileSystem", folder: str) -> Iterator[dict[str, Any]]:
    """Every object at any depth. s3fs's `find` gives the same, in a time that is quadratic in the subfolders."""
    bucket, _, key = folder.partition("/")
    request = {"Bucket": bucket, "Prefix": f"{key}/" if key else "", **filesystem.req_kw}
    while True:
        page = filesystem.call_s3("list_objects_v2", **request)
        for entry in page.get("Contents", []):
            yield {"name": f"{bucket}/{entry['Key']}", "size": entry["Size"], "ETag": entry.get("ETag")}
        if not page.get("IsTruncated"):
            return
        request["ContinuationToken"] = page["NextContinuationToken"]


def open_version(filesystem: "AbstractFileSystem", path: str, version: Version) -> "AbstractBufferedFile":
    """Opens an object with no request. s3fs makes each read conditional on the ETag, so versions are never mixed.

    s3fs takes the ETag from its cache of listings, and sends a HEAD only if that lacks the object. Another thread may
    clear the cache first, so the caller must check the version in the file's `details`.
    """
    size, etag = version
    filesystem.dircache[path] = [{"name": path, "type": "file", "size": size, "ETag": etag}]
    try:
        return filesystem.open(path, "rb", cache_type="none")
    finally:
        filesystem.invalidate_cache(path)
