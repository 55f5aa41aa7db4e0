import gc
import re
import sys
import threading
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent
sys.path.insert(0, str(ROOT / "scripts"))

from tumorboard.launching.offering import offer_servers
from tumorboard.planning.wiring import Wiring, script_of, use_this_python

# A configuration file with studies of its own replaces the default. Anything else adjusts it.
if not (workflow.config_settings.configfiles and "studies" in config):
    DEFAULT = Path("config/config.yaml")

    configfile: DEFAULT if DEFAULT.exists() else ROOT / DEFAULT


if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
    use_this_python()


def local_cores():
    """The cores that all jobs share, or None where a cluster gives each job its own."""
    return workflow.cores if workflow.local_exec and not workflow.remote_exec else None


def script(rule):
    """A job's name stands for its code, so the script's age is no reason to run it again."""
    return [ancient(script_of(name)) for name in ("launch", rule)]


def published(study, whole=True):
    """An input function for a study in its place."""
    return lambda wildcards: wiring.published(
        study or wildcards.study, lambda job: checkpoints.list_images.get(job=job), whole
    )


wiring = Wiring(config, workflow.config_settings.configfiles)
RESULTS = wiring.plan.config.results
RESOURCES = wiring.plan.config.resources
WORK = wiring.plan.jobs.work
LOGS = wiring.logs


wildcard_constraints:
    job=r"[\w.-]+",
    study="|".join(map(re.escape, wiring.studies)),


onstart:
    # What Snakemake has built by now stays to the end, and collecting it then only delays the exit.
    gc.freeze()
    offer_servers(is_local=bool(local_cores()))


onsuccess:
    logger.info(wiring.headlines(), extra={"is_ending": True})
    # No job is left to schedule, and a pending timer would hold up the exit for a second.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


onerror:
    # Snakemake's own account of a failure is long, so the cause comes last.
    ending = f"{wiring.headlines()}{wiring.failures()}\nSnakemake's own account is in {' '.join(log)}."
    logger.error(ending, extra={"is_ending": True})
