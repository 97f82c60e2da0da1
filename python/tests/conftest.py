import os
import pathlib
import subprocess
import sys

import pytest

EXAMPLES = pathlib.Path(__file__).parents[1] / "examples"


@pytest.fixture(params=[True, False], ids=["compiled", "interpreted"])
def compile(request):
    return request.param


@pytest.fixture
def python(tmp_path):
    """Runs Python in an empty folder. The name of an example stands for its path."""

    def run(script, *arguments, status=0, **variables):
        script = EXAMPLES / script if (EXAMPLES / script).is_file() else script
        done = subprocess.run(
            [sys.executable, script, *arguments],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done

    return run
