from pathlib import Path

from tumorboard.data.download import Remote, fetch
from tumorboard.job import Settings, run


def main(file: Path, settings: Settings) -> None:
    """Fetch one file from the mirror or its host, and verify it."""

    def locate() -> Remote:
        if "url" in settings:
            return Remote(settings["url"])
        from tumorboard.data import hub

        return hub.locate(settings["repository"], "model.safetensors", settings["revision"])

    fetch(settings["name"], file, settings["sha256"], settings["mirror"], locate)


if __name__ == "__main__":
    run(main)
