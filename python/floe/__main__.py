"""The `floe` command."""

import sys
from typing import NoReturn

from floe.running import command_line


def main() -> NoReturn:
    command_line(None, ["floe", *sys.argv[1:]])


if __name__ == "__main__":
    main()
