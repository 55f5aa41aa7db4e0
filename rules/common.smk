import gc
import re
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent
sys.path.insert(0, str(ROOT / "scripts"))

from tumorboard.config.wiring import Wiring, code_inputs, script_of, use_this_python

# A configuration file with studies of its own replaces the default. Anything else adjusts it.
if not (workflow.config_settings.configfiles and "studies" in config):
    DEFAULT = Path("config/config.yaml")

    configfile: DEFAULT if DEFAULT.exists() else ROOT / DEFAULT


if DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method:
    use_this_python()


def local_cores():
    """The cores that all jobs share, or None where a cluster gives each job its own."""
    return workflow.cores if workflow.local_exec and not workflow.remote_exec else None


wiring = Wiring(config)
RESULTS = wiring.plan.results
RESOURCES = wiring.plan.jobs.resources
WORK = wiring.plan.jobs.work
LOGS = wiring.logs


wildcard_constraints:
    job=r"[\w.-]+",
    dataset=r"[^/]+",
    study="|".join(map(re.escape, wiring.studies)),


onstart:
    # What Snakemake has built by now stays to the end, and collecting it then only delays the exit.
    gc.freeze()
    # Snakemake's default limit on submissions holds back no local job. It only has the scheduler
    # look through all the waiting jobs again and again, and wait a second before it exits.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if local_cores() and limit and limit.max_jobs / limit.timespan >= 100:
        workflow.scheduler.job_rate_limiter = None


onerror:
    # Snakemake's own account of a failure is long, so the cause comes last.
    print(wiring.failures(), file=sys.stderr)
