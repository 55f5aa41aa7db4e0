"""Unpacks archives, none of whose members may leave the folder."""

import shutil
import tarfile
import zlib
from pathlib import Path, PureWindowsPath

from tumorboard.errors import InputError

MOST_BYTES = 50 * 2**30


def unpack(archive: Path, folder: Path) -> None:
    """Unpack the plain files of a tar archive. Links and devices are refused."""
    folder.mkdir(parents=True)
    written = 0
    try:
        with tarfile.open(archive, "r|*", bufsize=2**20) as members:
            for member in members:
                # Windows's rules are the stricter: they know both separators, and drives.
                name = PureWindowsPath(member.name)
                if name.anchor or ".." in name.parts or not (member.isfile() or member.isdir()):
                    raise InputError(
                        f"{archive} is refused: '{member.name}' is a link or leaves the folder."
                    )
                written += member.size
                if written > MOST_BYTES:
                    raise InputError(f"{archive} unpacks to more than {MOST_BYTES >> 30} GiB.")
                if content := members.extractfile(member):
                    target = folder.joinpath(*name.parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(content, file)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"{archive} is damaged ({error}). Delete it and run again.") from error
