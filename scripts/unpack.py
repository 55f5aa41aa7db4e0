from pathlib import Path

from tumorboard.job import Output, run
from tumorboard.data.unpack import unpack


def main(archive: Path, folder: Output) -> None:
    """Unpack a verified archive."""
    unpack(archive, folder)


if __name__ == "__main__":
    run(main)
