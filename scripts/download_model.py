from tumorboard.job import Output, Settings, run
from tumorboard.data.hub import fetch_model


def main(folder: Output, settings: Settings) -> None:
    """Fetch a model's weights and description."""
    fetch_model(settings["repository"], settings["name"], folder, settings["mirror"])


if __name__ == "__main__":
    run(main)
