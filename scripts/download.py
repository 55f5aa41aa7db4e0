from pathlib import Path

from tumorboard.job import Settings, run
from tumorboard.data.download import Remote, fetch, fetch_from_zip


def main(file: Path, settings: Settings) -> None:
    """Fetch one file from the mirror or its host, and verify it."""

    def locate() -> Remote:
        if "url" in settings:
            return Remote(settings["url"])
        from tumorboard.data import hub

        return hub.locate(settings["repository"], "model.safetensors", settings["revision"])

    wanted = settings["name"], file, settings["sha256"], settings["mirror"]
    if "zip" in settings:
        fetch_from_zip(*wanted, settings["zip"], settings["url"])
    else:
        fetch(*wanted, locate)


if __name__ == "__main__":
    run(main)
