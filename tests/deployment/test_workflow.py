from tests.support import need, runs


def test_actionlint_finds_no_fault_in_the_workflow():
    actionlint = need("actionlint", "micromamba create -n actionlint -c conda-forge actionlint")
    run = runs.run([actionlint, ".github/workflows/tests.yml"])
    assert (run.code, run.output) == (0, "")
