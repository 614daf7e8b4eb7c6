import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import ROOT


def test_a_wheel_runs_outside_the_checkout():
    ignore = shutil.ignore_patterns(".*", "build", "runs", "*.egg-info")
    shutil.copytree(ROOT, "source", ignore=ignore)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "./source"], check=True)
    shutil.rmtree("source")
    wheel = next(Path().glob("*.whl"))
    install = ["install", "--no-deps", "--ignore-installed", "--prefix", "prefix", wheel]
    subprocess.run([*pip, *install], check=True)
    site = next(Path("prefix").resolve().glob("lib/*/site-packages"))
    script = (
        "import neuromotor as n; from neuromotor.core.files import share_folder; "
        "print(share_folder(), n.run(n.load('hector_walk', duration=1)).report.name)"
    )
    environment = {**os.environ, "PYTHONPATH": str(site)}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.split() == [str(Path("prefix/share/neuromotor").resolve()), "report.html"]
    assert Path("prefix/share/neuromotor/launch/hector.launch.py").exists()


def test_launch_files_import_only_what_the_systems_python_has():
    imported = set()
    for path in ROOT.glob("launch/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    assert imported - sys.stdlib_module_names == {"launch"}


def test_the_reference_is_up_to_date():
    written = subprocess.check_output([sys.executable, ROOT / "docs/reference.py", "-"], text=True)
    assert written == (ROOT / "docs/reference.md").read_text(), "Run `make docs`."
