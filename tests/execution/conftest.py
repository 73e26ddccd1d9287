import pytest


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/secret.txt").write_text("solution")
    return tmp_path / "course/secret.txt"
