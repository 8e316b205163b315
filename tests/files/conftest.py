import json

import pytest


@pytest.fixture
def save(tmp_path):
    """Write text as it is, or a list of rows as JSON Lines, and give the path."""

    def write(name, content, encoding="utf-8"):
        if not isinstance(content, str):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content.encode(encoding))
        return path

    return write
