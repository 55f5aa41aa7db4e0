"""The code and the packages that each rule declares are those that it uses."""

import ast
import re
import subprocess
import sys
import tomllib

import pytest
import yaml

from helpers import ROOT
from tumorboard.config.code import SCRIPTS, library_files
from tumorboard.config.validate import REGISTRY

RULES = dict(
    re.findall(
        r'^rule (\w+):.*?"\.\./envs/(\w+)\.yaml"',
        "".join(path.read_text() for path in (ROOT / "rules").glob("*.smk")),
        re.MULTILINE | re.DOTALL,
    )
)
READERS = [source["reader"] for source in REGISTRY["sources"].values()]
LOADED_BY_NAME = {
    "fit": [method["estimator"] for method in REGISTRY["methods"].values()],
    "combine": [REGISTRY["selector"], REGISTRY["tuner"]],
    "apply": ["tumorboard.data.tables:", "tumorboard.data.wdbc:"],
    "read_table": [*READERS, "tumorboard.data.tables:"],
    "read_images": [*READERS, "tumorboard.data.images:"],
}
# Import names and conda's names that differ from the distribution's.
DISTRIBUTIONS = {
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "cv2": "opencv-python-headless",
    "py-opencv": "opencv-python-headless",
    "pytorch-cpu": "torch",
    "matplotlib-base": "matplotlib",
    "urllib3": "requests",
}


def distribution(name):
    return DISTRIBUTIONS.get(name, name).replace("_", "-").lower()


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text()) if path.suffix == ".py" else ast.Pass()):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def files_of(rule):
    modules = [name.partition(":")[0] for name in LOADED_BY_NAME.get(rule, [])]
    return [SCRIPTS / f"{rule}.py", *library_files(SCRIPTS / f"{rule}.py", modules)]


def requirements(lines):
    parts = (re.match(r"([\w-]+) ?(\S*)", line) for line in lines)
    return {distribution(part[1]): part[2] for part in parts}


def environment(name):
    entries = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"]
    lines = [line for e in entries for line in (e["pip"] if isinstance(e, dict) else [e])]
    return requirements(lines)


def test_every_script_has_a_rule_with_an_environment():
    assert set(RULES) == {path.stem for path in SCRIPTS.glob("*.py")}


@pytest.mark.parametrize(("rule", "env"), [*RULES.items(), ("extract_features", "features-cuda")])
def test_a_rule_declares_all_that_it_imports(rule, env):
    files, packages = files_of(rule), environment(env)
    for name in {name for path in files for name in imports_of(path)}:
        parts = name.split(".")
        if parts[0] == "tumorboard":
            modules = (
                SCRIPTS.joinpath(*parts[:n]).with_suffix(".py") for n in range(1, len(parts) + 1)
            )
            assert set(filter(lambda module: module.exists(), modules)) <= set(files)
        elif parts[0] not in sys.stdlib_module_names:
            assert distribution(parts[0]) in packages


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("envs/*.yaml")))
def test_environments_have_the_bounds_of_the_project(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    bounds = requirements(project["dependencies"])
    for package, bound in environment(name).items():
        assert package in ("python", "pip") or bounds[package] == bound


def test_the_snakefile_needs_only_what_snakemake_brings():
    files = library_files(SCRIPTS / "tumorboard/config/wiring.py")
    packages = {name.partition(".")[0] for path in files for name in imports_of(path)}
    others = packages - sys.stdlib_module_names - {"tumorboard"}
    assert others <= {"yaml", "jsonschema", "charset_normalizer"}


# A package may import from those before it, and from the modules at the top.
LAYERS = [
    "data",
    "config",
    "stats",
    "features",
    "models",
    "evaluation",
    "findings",
    "report",
    "applying",
    "commands",
]


@pytest.mark.parametrize("package", LAYERS)
def test_imports_run_one_way(package):
    library = SCRIPTS / "tumorboard"
    assert {path.parent.name for path in library.glob("*/__init__.py")} == set(LAYERS)
    names = {name for path in (library / package).glob("*.py") for name in imports_of(path)}
    used = {name.split(".")[1] for name in names if name.startswith("tumorboard.")}
    assert not used & set(LAYERS[LAYERS.index(package) + 1 :])


def test_the_estimators_need_no_pytorch():
    blocked = "import sys; sys.modules.update(dict.fromkeys(['torchvision', 'timm', 'snakemake']))"
    use = "from tumorboard.models import *; EUSBoostClassifier(); assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", f"{blocked}; {use}"], cwd=SCRIPTS).returncode == 0


def test_a_saved_model_needs_no_pytorch(tmp_path):
    use = f"""
import sys
from pathlib import Path
from tumorboard.applying.saved import SavedModel
from tumorboard.models import ZeroRClassifier

SavedModel(ZeroRClassifier(), {{}}).save(Path({str(tmp_path)!r}))
assert isinstance(SavedModel.load(Path({str(tmp_path)!r})).estimator, ZeroRClassifier)
assert not [name for name in sys.modules if name.endswith("torch")]
"""
    assert subprocess.run([sys.executable, "-c", use], cwd=SCRIPTS).returncode == 0
