"""The code in the manual runs as it says."""

import pathlib
import re
import shlex

ROOT = pathlib.Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_tutorial(python, tmp_path):
    page = "docs/python-tutorial.md"
    for name, text in zip(
        ["hares.py", "ask.py", "uphill.toml"], blocks(page, "python") + blocks(page, "toml"), strict=True
    ):
        (tmp_path / name).write_text(text)
    python("ask.py")
    said = []
    for line in "".join(blocks(page, "sh")).splitlines():
        variables, _, command = line.partition("python ")
        if "watch" not in command:
            said.append(python(*shlex.split(command), **dict(it.split("=") for it in variables.split())).stdout)
    compiled, tested, interpreted = said
    assert re.search(r"digest \w+", compiled)[0] in interpreted and "1 passed" in tested


def test_the_readme(python, tmp_path):
    (tmp_path / "coins.py").write_text(blocks("README.md", "python")[0])
    assert re.search(r"inequality +0\.6", python("coins.py", "run", "--seed", "1").stdout)
