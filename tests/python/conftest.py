import pytest

pytest.register_assert_rewrite("made_up")
import made_up


def pytest_collection_modifyitems(items):
    """Made-up cohorts are small enough for many warnings. Tests of a warning ask for it."""
    for item in items:
        item.add_marker(pytest.mark.filterwarnings("ignore::oncograph.DataWarning"))


@pytest.fixture(scope="session")
def cohort_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    made_up.write(folder)
    return folder


@pytest.fixture(autouse=True)
def beside_the_cohort(cohort_folder, monkeypatch):
    monkeypatch.chdir(cohort_folder)


@pytest.fixture
def expression():
    return made_up.read("expression.tsv", index_col=0)


@pytest.fixture
def clinical():
    return made_up.read("clinical.tsv", index_col=0)
