import pytest

from nacre_import.command import main


@pytest.fixture
def convert(nacre, capsys):
    """Imports into the scratch folder's case.yaml, and returns the notes or the error."""
    def run(*inputs, output="case.yaml", status=0):
        paths = [str(nacre.folder / path) for path in [*inputs, output]]
        done = main([*paths[:-1], "-o", paths[-1]])
        message = capsys.readouterr().err
        assert done == status, message
        return message

    return run
