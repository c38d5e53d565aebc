"""The tests convert with this checkout's command line, so `npm run build` comes first."""

import os

import pytest
from hypothesis import HealthCheck, settings
from support import LAYOUTS, SAMPLE, convert, tsv_of

# No test, nor any process that one starts, can reach a real AWS account, or Hugging Face.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testingsecret",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_EC2_METADATA_DISABLED="true",
    HF_HUB_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
)

# PROPERTY_EXAMPLES=200 pytest tests/test_property.py runs the property test for longer.
settings.register_profile(
    "tsv2h5",
    max_examples=int(os.environ.get("PROPERTY_EXAMPLES", "3")),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("tsv2h5")


@pytest.fixture(scope="session")
def sample_in(tmp_path_factory):
    """Gives the path of the sample in a layout. Tests share these files, so they change only copies."""
    paths = {}

    def sample(layout=""):
        if layout not in paths:
            paths[layout] = convert(tmp_path_factory.mktemp("sample") / "sample.h5", tsv_of(SAMPLE), layout)
        return paths[layout]

    return sample


@pytest.fixture(params=LAYOUTS, ids=lambda layout: layout or "default")
def layout(request):
    return request.param


@pytest.fixture(scope="session")
def numbered_parts(tmp_path_factory):
    """A pattern for three files of 70,001 rows in all, where row `n` is {"id": n, "text": f"row {n}"}."""
    folder = tmp_path_factory.mktemp("parts")
    shares = [(range(40_000), ""), (range(40_000, 40_001), ""), (range(40_001, 70_001), LAYOUTS[5])]
    for number, (rows, flags) in zip((1, 2, 10), shares, strict=True):
        convert(folder / f"part-{number}.h5", tsv_of({"id": rows, "text": [f"row {n}" for n in rows]}), flags)
    return str(folder / "part-*")
