"""What a new user meets: the wheel, and the examples in the docs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser import ROOT, Visitor, chromium, needs_chromium, serve


@pytest.mark.parametrize("page", ["README.md", "docs/library.md", "docs/files.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)), names)
    assert names["run"].finished and not names["run"].diverged


def test_importing_loads_neither_tensorflow_nor_streamlit():
    script = "import sys; from nnviz import *; print({'tensorflow', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "set()"


@needs_chromium
def test_the_wheels_command_opens_the_same_page_from_any_folder(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    site, (wheel,) = tmp_path / "site", tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "-t", site, wheel], check=True)
    command, environment = [next(Path(site, "bin").glob("nnviz*"))], os.environ | {"PYTHONPATH": str(site)}
    with serve(command, tmp_path, env=environment) as server, chromium() as browser:
        v = Visitor(browser).open(server.url)
        colour = v.button("Train").evaluate("button => getComputedStyle(button).backgroundColor")
        v.press("Train")
        v.finish()
        assert colour == "rgb(98, 70, 216)" and v.player("p.wholeStep()") == 5000 and not v.errors
