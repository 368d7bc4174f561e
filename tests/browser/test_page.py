"""What a reader can do with the report."""

import io
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import study
from playwright.sync_api import Locator, Page, expect
from study import COHORT, FORMULA_GENE, FORMULA_SAMPLE, MARKUP_GENE, MARKUP_PATHWAY, MARKUP_SAMPLE, oncograph

Visit = Callable[[str], Page]


def table(source: Path | io.StringIO) -> pd.DataFrame:
    """A result, with its ids as they were given."""
    return pd.read_csv(source, sep="\t", dtype={"sample": str}).replace("^'(?=[=@])", "", regex=True)


def downloaded(within: Locator) -> pd.DataFrame:
    with within.page.expect_download() as download:
        within.get_by_role("button", name="Download CSV").click()
    return pd.read_csv(download.value.path(), dtype={"sample": str})


def column(within: Locator, position: int) -> list[str]:
    return within.locator(f"td:nth-child({position})").all_text_contents()


def test_every_figure_and_table_shows(page: Page, folder: Path) -> None:
    assert page.locator("figure > svg").count() == len(list(folder.glob("whole/figures/*.svg"))) > 5
    assert page.evaluate("document.fonts.ready.then(all => [...all].map(font => font.status))") == ["loaded"]
    page.eval_on_selector_all("details", "all => all.forEach(details => details.open = true)")
    expect(page.locator("details[data-table] table")).to_have_count(
        page.locator("details[data-table]").count()
    )
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator("#summary")).to_contain_text(f"led by: {MARKUP_PATHWAY}")
    expect(page.locator("#kind")).to_contain_text("Holds data on single patients")
    expect(page.locator("#methods")).to_contain_text("restart probability 0.7")


def test_the_policy_forbids_requests_and_other_scripts(page: Page) -> None:
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content") or ""
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none'")
    assert {source for source in sources if not source.startswith("'sha256-")} == {"'none'", "data:"}


def test_tables_sort_search_and_download(page: Page, folder: Path) -> None:
    genes = page.locator("[data-table='differential/differential']")
    saved = table(folder / "whole/differential/differential.tsv").sort_values("effect")
    genes.get_by_role("button", name="effect").click()
    assert column(genes, 2) == list(saved.feature[:10])
    genes.get_by_role("button", name="Next").click()
    assert column(genes, 2) == list(saved.feature[10:20])
    assert np.allclose(downloaded(genes).effect, saved.effect, rtol=1e-6)
    genes.get_by_role("button", name="effect").click()
    assert column(genes, 2) == list(saved.feature[::-1][:10])
    genes.get_by_label("Search").fill("</SCRIPT>")
    assert column(genes, 2) == [MARKUP_GENE]
    genes.get_by_label("Search").fill("sum(")
    assert list(downloaded(genes).feature) == [f"'{FORMULA_GENE}"]

    samples = page.locator("[data-table='check/samples']")
    samples.locator("summary").click()
    assert {MARKUP_SAMPLE, f"'{FORMULA_SAMPLE}", "007"} <= set(downloaded(samples)["sample"])


def test_the_network_filters_and_searches(page: Page, folder: Path) -> None:
    group = table(folder / "whole/networks/group_edges.tsv").query("dominant != 'invariant'")
    edges, status = page.locator("#network-view .edge"), page.locator("#network-status")
    expect(edges).to_have_count(len(group))
    page.get_by_label("gained").uncheck()
    expect(edges).to_have_count(len(group.query("dominant != 'gained'")))
    page.get_by_label("gained").check()
    page.fill("#network-strength", "50")
    expect(edges).to_have_count(int((group.mean_delta.abs() >= group.mean_delta.abs().max() / 2).sum()))
    page.fill("#network-strength", "0")

    page.fill("#network-gene", MARKUP_GENE)
    touching = ((group.gene_a == MARKUP_GENE) | (group.gene_b == MARKUP_GENE)).sum()
    expect(page.locator("#network-view .edge:not(.faded)")).to_have_count(int(touching))
    chosen = page.locator(".node.chosen")
    expect(chosen).to_have_text(MARKUP_GENE)
    home = chosen.get_attribute("cx")
    page.click("#network-in")
    expect(chosen).to_have_attribute("cx", "360")
    chosen.drag_to(page.locator("#network-view"), target_position={"x": 100, "y": 300})
    expect(chosen).not_to_have_attribute("cx", "360")
    page.click("#network-fit")
    assert chosen.get_attribute("cx") == home
    chosen.click()
    expect(page.locator("#network-gene")).to_have_value("")
    page.fill("#network-gene", "<i>absent")
    expect(status).to_contain_text("“<i>absent” is not among")


def test_an_edge_shows_the_patient_on_the_reference(page: Page, folder: Path) -> None:
    page.fill("#network-patient", MARKUP_SAMPLE)
    expect(page.locator("#network-status")).to_contain_text(f"Patient {MARKUP_SAMPLE}")
    page.locator("#network-view .edge:not(.chosen) .reach").last.click(force=True)
    genes = (page.text_content(".edge.chosen") or "").rsplit(": ", 1)[0]
    expect(page.locator("#network-edge h3")).to_have_text(genes)

    expression = table(folder / "expression.tsv").set_index("gene")[[*study.NORMALS, MARKUP_SAMPLE]]
    for gene, axis, sign in zip(genes.split(" – "), ["cx", "cy"], [1, -1], strict=True):
        places = page.eval_on_selector_all(
            "#network-edge circle", f"all => all.map(dot => dot.{axis}.baseVal.value)"
        )
        drawn, values = sign * standard(np.array(places)), standard(expression.loc[gene].to_numpy())
        # The patient comes last, and the store has its own order of the normals.
        assert np.allclose(np.sort(drawn), np.sort(values), atol=1e-4)
        assert np.isclose(drawn[-1], values[-1], atol=1e-4)
    page.click("#network-group")
    expect(page.locator("#network-edge .chosen")).to_have_count(0)


def standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


@pytest.mark.parametrize("method", ["delta", "ssn", "lioness", "sweet", "bonobo"])
def test_a_patients_edges_are_those_of_the_program(visit: Visit, folder: Path, method: str) -> None:
    oncograph(folder, "networks", *COHORT, "--background", "graph.tsv", "--method", method, "--out", method)
    oncograph(folder, "report", method)
    page = visit(method)
    page.get_by_text("The edges in view").click()
    for sample in [FORMULA_SAMPLE, study.MISSING[1]]:
        page.fill("#network-patient", sample)
        shown = downloaded(page.locator("#network-edges")).replace(f"'{FORMULA_GENE}", FORMULA_GENE)
        printed = table(io.StringIO(oncograph(folder, "edges", method, "--sample", sample)))
        both = shown.merge(printed, on=["gene_a", "gene_b"], suffixes=("", "_printed"))
        assert len(both) == len(shown) > 5 and list(both["class"]) == list(both.class_printed)
        for name in ["r_reference", "r_perturbed", "weight", "z"]:
            assert np.allclose(both[name], both[f"{name}_printed"], rtol=2e-5, atol=2e-6), name


def test_the_patient_view(page: Page, folder: Path) -> None:
    view = page.locator("#patient-view")
    page.fill("#patient-id", MARKUP_SAMPLE)
    expect(view).to_contain_text(f"Risk of {MARKUP_SAMPLE}")
    row = table(folder / "whole/evaluate/predictions.tsv").query(
        "model == 'default' and sample == @MARKUP_SAMPLE"
    )
    expect(view).to_contain_text(f"Risk group: {row.risk_group.item()}. The risk is {row.risk.item():#.3g},")
    drivers = table(folder / "whole/evaluate/pathway_contributions.tsv").query("sample == @MARKUP_SAMPLE")
    assert view.locator(".contribution strong").all_text_contents() == list(drivers.name)
    expect(view.locator(".contribution", has_text=MARKUP_PATHWAY).locator(".note")).to_contain_text(
        MARKUP_GENE
    )

    genes = [column(view, position)[1] for position in (1, 2)]
    view.locator("tbody tr").nth(1).click()
    expect(page.locator("#network-patient")).to_have_value(MARKUP_SAMPLE)
    expect(page.locator("#network-edge h3")).to_have_text(" – ".join(genes))
    page.click("#patient-next")
    expect(view).not_to_contain_text(MARKUP_SAMPLE)
    page.click("#patient-previous")
    expect(view).to_contain_text(MARKUP_SAMPLE)


def test_a_p_beyond_the_permutations_is_a_bound(page: Page, folder: Path) -> None:
    saved = table(folder / "whole/pathways/pathways.tsv").p
    is_bound = [
        cell == "<\u00a02.0e-4" for cell in column(page.locator("[data-table='pathways/pathways']"), 3)
    ]
    assert is_bound == list(saved < 1 / 5001) and any(is_bound) and not all(is_bound)


def test_a_layer_that_was_not_measured_has_no_part(visit: Visit, folder: Path) -> None:
    expression = pd.read_csv(folder / "expression.tsv", sep="\t", index_col=0)
    expression.drop(columns=MARKUP_SAMPLE).iloc[:20].to_csv(folder / "mirna.tsv", sep="\t")
    flags = ["--mirna", "mirna.tsv", "--models", "default", "--repeats", "1", "--out", "partial"]
    oncograph(folder, "evaluate", *COHORT, "--time", "days", "--event", "dead", *flags)
    oncograph(folder, "report", "partial")
    page = visit("partial")
    page.fill("#patient-id", MARKUP_SAMPLE)
    expect(page.locator("#patient-view")).to_contain_text("Not measured: mirna.")
    parts = page.get_by_label("lowers ← the risk → raises").locator("text").all_text_contents()
    assert {"clinical", "expression", "mirna"} & set(parts) == {"expression"}


def test_without_patients(visit: Visit, folder: Path) -> None:
    shutil.copytree(folder / "whole", folder / "groups")
    assert "stray01" in (folder / "groups/report.html").read_text()
    oncograph(folder, "report", "groups", "--no-patients")
    for file in [folder / "groups/report.html", *folder.glob("groups/figures/*.[st][vs][gv]")]:
        text = file.read_text()
        assert not [
            name
            for name in ["onerror", FORMULA_SAMPLE, *study.TUMOURS[3:], *study.NORMALS, "stray01"]
            if name in text
        ], file
    page = visit("groups")
    assert page.evaluate("[data.patients, data.network.factors]") == [None, None]
    expect(page.locator("#kind")).to_contain_text("Groups only")
    expect(page.locator("#patient")).to_contain_text("--no-patients")
    expect(page.locator("#network-edge")).to_contain_text("Patients: gained")
    expect(page.locator("#network-edge circle")).to_have_count(0)


def test_print_has_the_content_and_no_controls(page: Page) -> None:
    page.emulate_media(media="print")
    expect(page.locator("nav, input[type=search], .controls > button").locator("visible=true")).to_have_count(
        0
    )
    expect(page.locator("#network-view")).to_be_visible()
