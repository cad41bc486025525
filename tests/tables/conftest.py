import pytest

import routing


@pytest.fixture(scope="session")
def router():
    return routing.Router.sample()


@pytest.fixture
def batch(run, tmp_path):
    """Run `routing batch` on a file, in.csv, with this content."""

    def batch(content, *words):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "in.csv").write_bytes(data)
        return run("batch", "in.csv", *words)

    return batch
