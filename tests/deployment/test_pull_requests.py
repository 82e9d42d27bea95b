"""The repository as a GitHub Action and as a pre-commit hook."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.deployment.places import UV, WITH_DOWNLOADS, bare_python, git
from tests.support import need, runs
from tests.support.site import links

ACTION = yaml.safe_load((runs.ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"] if "id" in step}
SAMPLES = list(map(yaml.safe_load, re.findall(r"(?s)```yaml\n(.*?)```", (runs.ROOT / "docs/ci.md").read_text())))
WORKFLOW = next(sample for sample in SAMPLES if "jobs" in sample)
USE = next(step for step in WORKFLOW["jobs"]["links"]["steps"] if step.get("id") == "crawlkit")


class Runner:
    """Runs the Action's `run` steps as GitHub's runner does."""

    def __init__(self, folder, action_path=runs.ROOT, env=None):
        self.workspace, self.temp = folder / "workspace", folder / "temp"
        self.workspace.mkdir()
        self.temp.mkdir()
        self.summary = self.temp / "summary.md"
        self.context = {"runner.temp": self.temp, "steps.install.outputs.python": sys.executable}
        files = {"GITHUB_STEP_SUMMARY": self.summary, "GITHUB_OUTPUT": self.temp / "output"}
        self.env = {"GITHUB_ACTION_PATH": action_path, "RUNNER_TEMP": self.temp} | files | (env or {})

    def write(self, files):
        for name, text in files.items():
            (self.workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (self.workspace / name).write_text(text)

    def run(self, step, inputs=None):
        defaults = {name: declared.get("default", "") for name, declared in ACTION["inputs"].items()}
        self.context |= {f"inputs.{name}": value for name, value in (defaults | (inputs or {})).items()}
        env = {name: self.evaluate(value) for name, value in STEPS[step]["env"].items()} | self.env
        env["GITHUB_OUTPUT"].write_text("")
        script = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[step]["run"]]
        run = runs.run(script, env={name: str(value) for name, value in env.items()}, cwd=self.workspace)
        outputs = (line.split("=", 1) for line in env["GITHUB_OUTPUT"].read_text().splitlines())
        self.context |= {f"steps.{step}.outputs.{name}": value for name, value in outputs}
        return run

    def evaluate(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: str(self.context.get(match[1], "")), text)

    def output(self, name):
        return self.evaluate(ACTION["outputs"][name]["value"])


def commands(log):
    """The workflow commands that the runner would obey."""
    obeyed = re.sub(r"(?ms)^::stop-commands::(\w+)$.*?^::\1::$", "", log)
    return [line for line in obeyed.splitlines() if line.lstrip().startswith("::") or "##[" in line]


@pytest.fixture
def dependencies(tmp_path):
    """Lets pip install crawlkit into a new environment with no download."""
    (packages,) = bare_python(tmp_path / "bare").parents[1].glob("lib/*/site-packages")
    return {"PYTHONPATH": str(packages), "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_COMPILE": "0"}


def test_the_workflow_in_the_docs_fails_on_a_dead_link_and_points_at_its_source(tmp_path):
    runner = Runner(tmp_path)
    home = '<h1>Home</h1><a href="/gone/">##[warning]text</a> <a href="/old/">y</a>'
    runner.write({"public/index.html": home, "docs/index.md": "# Home\n\n[##\\[warning\\]text](/gone/) [y](/old/)\n"})
    runner.write({"crawlkit.py": "raise SystemExit('not this one')", "my profile.toml": "ignore = ['/old/']"})
    run = runner.run("check", USE["with"] | {"args": "--profile 'my profile.toml'"})
    assert (run.code, runner.output("exit-code")) == (1, "1"), run.output
    [annotation] = commands(run.output)
    assert annotation.startswith("::error file=docs/index.md,line=3,")
    assert "docs/index.md:3" in runner.summary.read_text()
    [result] = json.loads((runner.workspace / runner.output("sarif")).read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "docs/index.md"
    assert "docs/index.md:3" in (runner.workspace / runner.output("junit")).read_text()

    runner.summary.unlink()
    run = runner.run("check", USE["with"] | {"args": "--exclude '$(touch ran)'"})
    assert (run.code, runner.output("exit-code"), runner.summary.exists()) == (2, "2", False)
    assert "--ignore" in run.output and not (runner.workspace / "ran").exists()


@pytest.mark.parametrize(
    "inputs", [{}, {"url": "a.test", "paths": "docs"}, {"url": "a.test", "check-external": "yes please"}, {"args": "'"}]
)
def test_bad_inputs_fail_with_an_annotation(inputs, tmp_path):
    run = Runner(tmp_path).run("check", inputs)
    assert (run.code, [command.split()[0] for command in commands(run.output)]) == (2, ["::error"])


@pytest.mark.slow
def test_the_action_installs_itself_and_checks_files_with_a_cache(clone, serve, tmp_path):
    other, runner = serve({"/": links()}), Runner(tmp_path, clone, WITH_DOWNLOADS)
    runner.context["steps.uv.outputs.uv-path"] = UV
    runner.write({"uv.toml": "not = valid = toml", ".python-version": "2.7"})
    assert (install := runner.run("install", {"python-version": sys.executable})).code == 0, install.output
    assert Path(runner.context["steps.install.outputs.python"]).with_name("crawlkit").is_relative_to(runner.temp)
    inputs = {"paths": "README.md NEWS.md\nmy docs", "check-external": "true", "args": "--private-hosts"}
    runner.write({"README.md": f"[a]({other.url}) [b](my%20docs/use.md)\n", "my docs/use.md": "\n[c](gone.md)\n"})
    runner.write({"NEWS.md": "None\n"})
    run = runner.run("check", inputs)
    assert run.code == 1, run.output
    assert re.match(r"::error file=my docs/use.md,line=2,.*::my docs/gone.md: ", commands(run.output)[0])
    runner.write({"my docs/gone.md": "Back\n"})
    run = runner.run("check", inputs)
    assert (run.code, commands(run.output), other.requested) == (0, [], ["/"])
    cached = {
        runner.evaluate(step["with"]["path"]) for step in ACTION["runs"]["steps"] if "cache/" in step.get("uses", "")
    }
    assert [Path(path).is_file() for path in cached] == [True]


@pytest.mark.slow
def test_actionlint_finds_no_fault(tmp_path):
    """actionlint reads an action's inputs and outputs but not its steps, so they are linted as a workflow too."""
    actionlint = need("actionlint", "micromamba create -n actionlint -c conda-forge actionlint")
    git("init", cwd=tmp_path)
    shutil.copy(runs.ROOT / "action.yml", tmp_path)
    (workflows := tmp_path / ".github" / "workflows").mkdir(parents=True)
    documented = re.search(r"(?s)```yaml\n(.*?)```", (runs.ROOT / "docs/ci.md").read_text())[1]
    (workflows / "docs.yml").write_text(documented.replace(USE["uses"], "./"))
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: declared["value"] for name, declared in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    (workflows / "steps.yml").write_text(
        yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}})
    )
    run = runs.run([actionlint], cwd=tmp_path)
    assert (run.code, run.output) == (0, "")

    (workflows / "docs.yml").write_text(documented.replace(USE["uses"], "./").replace("folder:", "fodler:"))
    assert 'input "fodler" is not defined' in runs.run([actionlint], cwd=tmp_path).output


@pytest.mark.slow
def test_the_hook_in_the_docs_stops_a_commit_with_a_dead_link(clone, dependencies, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "docs").mkdir()
    config = next(sample for sample in SAMPLES if "repos" in sample)
    config["repos"][0] |= {"repo": str(clone), "rev": git("rev-parse", "HEAD", cwd=clone).strip()}
    config["repos"][0]["hooks"][0]["args"] = ["--check-external"]
    (project / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    (project / "docs" / "use.md").write_text("# Use\n\n[Home](../index.md#tol)\n")
    (project / "index.md").write_text("# Tool\n\n[Use](docs/use.md)\n")
    git("init", cwd=project)

    def pre_commit():
        git("add", ".", cwd=project)
        env = dependencies | {"PRE_COMMIT_HOME": str(tmp_path / "home")}
        return runs.run([sys.executable, "-m", "pre_commit", "run"], env=env, cwd=project)

    run = pre_commit()
    assert run.code == 1 and "docs/use.md:3" in run.output, run.output
    (project / "docs" / "use.md").write_text("# Use\n\n[Home](../index.md#tool)\n")
    run = pre_commit()
    assert run.code == 0 and "Passed" in run.output, run.output
    assert git("ls-files", "--others", cwd=project) == ""

    git("commit", "-m", "Docs", cwd=project)
    git("mv", "index.md", "README.md", cwd=project)
    config["repos"][0]["hooks"][0]["id"] = "crawlkit-fix"
    (project / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    run = pre_commit()
    assert run.code == 1 and "Mended 1 link" in run.output, run.output
    assert (project / "docs" / "use.md").read_text() == "# Use\n\n[Home](../README.md#tool)\n"
