"""The code and the packages that each rule declares are those that it uses."""

import ast
import re
import subprocess
import sys
import tomllib

import pytest
import yaml

from helpers import ROOT
from tumorboard.config.validate import REGISTRY
from tumorboard.planning.code import SCRIPTS, library_files

RULES = dict(
    re.findall(
        r'^(?:rule|checkpoint) (\w+):(?:(?!^rule ).)*?script\(.*?"\.\./envs/(\w+)\.yaml"',
        "".join(path.read_text() for path in (ROOT / "rules").glob("*.smk")),
        re.MULTILINE | re.DOTALL,
    )
)
READERS = [source["reader"] for source in REGISTRY["sources"].values()]
STEPS = [
    f"tumorboard.models.{name}:" for name in ("selection", "tuning", "calibration", "pipeline")
]
METHODS = REGISTRY["methods"].values()
LOADED_BY_NAME = {
    "fit": [*(method["estimator"] for method in METHODS if "tiles" not in method), *STEPS],
    "combine": STEPS,
    "read_table": [*READERS, "tumorboard.data.tables:"],
    "read_images": [*READERS, "tumorboard.data.images:"],
}
COMPUTED_IN = {
    "preprocess": ["tumorboard.features.preprocess", "tumorboard.features.model_input"],
    "export_backbone": ["tumorboard.features.exporting"],
    "extract_features": ["tumorboard.features.extract"],
    "embed_slides": ["tumorboard.features.tile_extraction", "tumorboard.features.pooling"],
    "measure_images": ["tumorboard.features.measuring"],
}
# Import names and conda's names that differ from the distribution's.
DISTRIBUTIONS = {
    "PIL": "pillow",
    "docx": "python-docx",
    "openslide": "openslide-python",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "cv2": "opencv-python-headless",
    "py-opencv": "opencv-python-headless",
    "py-xgboost": "xgboost",
    "pytorch-cpu": "torch",
    "matplotlib-base": "matplotlib",
    "urllib3": "requests",
    "yaml": "pyyaml",
}


def distribution(name):
    return DISTRIBUTIONS.get(name, name).replace("_", "-").lower()


def imports_of(path, on_import_only=False):
    body = ast.parse(path.read_text()).body if path.suffix == ".py" else []
    for node in body if on_import_only else (node for each in body for node in ast.walk(each)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def modules_of(name):
    parts = name.rstrip(":").partition(":")[0].split(".")
    places = [SCRIPTS.joinpath(*parts[:n]) for n in range(1, len(parts) + 1)]
    files = [file for place in places for file in (place / "__init__.py", place.with_suffix(".py"))]
    return [file for file in files if file.exists()]


def packages_behind(files):
    """What these files can import. A representation computes only in the jobs that it plans."""
    pending, seen, packages = list(files), set(), set()
    while pending:
        if (path := pending.pop()) not in seen:
            seen.add(path)
            for name in imports_of(path, on_import_only=path.parent.name == "representations"):
                packages.add(name.partition(".")[0])
                pending += modules_of(name)
    return packages - sys.stdlib_module_names - {"tumorboard"}


def named_by(rule):
    return LOADED_BY_NAME.get(rule, []) + COMPUTED_IN.get(rule, [])


def requirements(lines):
    parts = (re.match(r"([\w-]+) ?(\S*)", line) for line in lines)
    return {distribution(part[1]): part[2] for part in parts}


def environment(name):
    entries = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"]
    lines = [line for e in entries for line in (e["pip"] if isinstance(e, dict) else [e])]
    return requirements(lines)


def test_every_script_has_a_rule_with_an_environment():
    assert set(RULES) == {path.stem for path in SCRIPTS.glob("*.py")} - {"launch"}


@pytest.mark.parametrize(
    ("rule", "env"),
    [*RULES.items(), ("extract_features", "features-cuda"), ("embed_slides", "features-cuda")],
)
def test_a_rules_environment_has_all_that_it_imports(rule, env):
    files = [
        SCRIPTS / f"{rule}.py",
        *(file for name in named_by(rule) for file in modules_of(name)),
    ]
    assert set(map(distribution, packages_behind(files))) <= environment(env).keys()


def test_attentions_environment_also_serves_every_other_model():
    files = [file for method in METHODS for file in modules_of(method["estimator"])]
    needed = {*map(distribution, packages_behind(files)), *environment("models")}
    assert needed <= environment("attention").keys()


def test_a_jobs_name_follows_every_import():
    for path in SCRIPTS.rglob("*.py"):
        imported = {file for name in imports_of(path) for file in modules_of(name)}
        assert imported <= {path, *library_files(path)}, path


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("envs/*.yaml")))
def test_environments_have_the_bounds_of_the_project(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    bounds = requirements(project["dependencies"])
    for package, bound in environment(name).items():
        assert package in ("python", "pip") or bounds[package] == bound


def test_the_snakefile_needs_only_what_snakemake_brings():
    kinds = list((SCRIPTS / "tumorboard/representations").glob("*.py"))
    others = packages_behind([SCRIPTS / "tumorboard/planning/wiring.py", *kinds])
    assert others <= {"yaml", "jsonschema", "charset_normalizer"}


# A package may import from those before it, and from the modules at the top.
LAYERS = re.findall(r"^\| `([a-z]+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
# Types alone, which the planner and the jobs share.
SHARED_TYPES = ("config.settings", "features.settings", "instructions.")


@pytest.mark.parametrize("package", LAYERS)
def test_imports_run_in_the_order_of_the_architecture_page(package):
    library = SCRIPTS / "tumorboard"
    assert {path.parent.name for path in library.glob("*/__init__.py")} == set(LAYERS)
    names = {name for path in (library / package).rglob("*.py") for name in imports_of(path)}
    own = {name.removeprefix("tumorboard.") for name in names if name.startswith("tumorboard.")}
    used = {name.partition(".")[0] for name in own if not name.startswith(SHARED_TYPES)}
    assert not used & set(LAYERS[LAYERS.index(package) + 1 :])
    assert "report" not in used or package == "report"
    assert "PIL" not in packages_behind((library / "findings").glob("*.py"))


def test_only_what_reads_or_writes_json_or_yaml_passes_untyped_dictionaries():
    untyped = {path.name for path in SCRIPTS.rglob("*.py") if "dict[str, Any]" in path.read_text()}
    assert untyped <= {"validate.py", "format_1.py", "model_input.py"}


def test_the_estimators_need_no_pytorch():
    blocked = "import sys; sys.modules.update(dict.fromkeys(['torchvision', 'timm', 'snakemake']))"
    use = "from tumorboard.models import *; EUSBoostClassifier(); assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", f"{blocked}; {use}"], cwd=SCRIPTS).returncode == 0
