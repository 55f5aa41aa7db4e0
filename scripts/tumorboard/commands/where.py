"""`tumorboard where`: the folder with the Snakefile, the profiles and the papers' studies."""

from tumorboard.commands.run import workflow_folder


def where() -> None:
    """Print it."""
    print(workflow_folder())
