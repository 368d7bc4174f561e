"""Every kind of input gives the result of its file."""

import copy
import warnings

import anndata
import networkx as nx
import numpy as np
import oncograph
import pandas as pd
import polars as pl
import pytest
from made_up import COHORT, EDGES, GENES, NORMALS, OUTCOME, SETS, TUMOURS, assert_same, read, save
from oncograph import DataWarning, Labelled
from scipy import sparse

ENTREZ = pd.Index(range(1001, 1049), name="Entrez_Gene_Id")


def annotated(frame, store=np.asarray, obs=None):
    obs = pd.DataFrame(index=frame.columns) if obs is None else obs
    return anndata.AnnData(store(frame.to_numpy().T), obs, pd.DataFrame(index=frame.index))


def polars(frame):
    return pl.DataFrame({name: list(cells) for name, cells in frame.items()})


def after_a_filter(frame):
    return frame.set_axis(range(5, 5 + 2 * len(frame), 2))


MATRICES = {
    "indexed": lambda x: x,
    "unnamed index": lambda x: x.rename_axis(None),
    "column of ids": lambda x: x.reset_index(),
    "unnamed column of ids": lambda x: x.rename_axis("Unnamed: 0").reset_index(),
    "saved row numbers": lambda x: x.reset_index().rename_axis("Unnamed: 0").reset_index(),
    "filtered rows": lambda x: after_a_filter(x.reset_index()),
    "shuffled": lambda x: x.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2),
    "samples in rows": lambda x: x.T,
    "samples in rows, with a column of ids": lambda x: x.T.rename_axis("sample").reset_index(),
    "annotated": lambda x: x.assign(Cytoband="1p36", Length=1000),
    "column of totals": lambda x: x.assign(Total=x.sum(axis=1)),
    "row of totals": lambda x: pd.concat([x, x.sum().to_frame("Total").T]),
    "float32": lambda x: x.astype(np.float32),
    "mixed floats": lambda x: x.astype({TUMOURS[3]: np.float32}),
    "nullable": lambda x: x.reset_index().convert_dtypes(),
    "objects": lambda x: x.astype(object),
    "text": lambda x: after_a_filter(x.reset_index().astype(str)),
    "sparse frame": lambda x: x.astype(pd.SparseDtype(float, 0.0)),
    "categorical ids": lambda x: x.reset_index().astype({"gene": "category"}),
    "long": lambda x: x.reset_index().melt("gene", var_name="sample"),
    "polars": lambda x: polars(x.reset_index()),
    "polars, samples in rows": lambda x: polars(x.T.rename_axis("sample").reset_index()),
    "C order": lambda x: Labelled(np.ascontiguousarray(x), GENES, TUMOURS),
    "F order": lambda x: Labelled(np.asfortranarray(x), x.index, x.columns),
    "reversed view": lambda x: Labelled(x.to_numpy()[::-1, ::-1], GENES[::-1], TUMOURS[::-1]),
    "big-endian": lambda x: Labelled(x.to_numpy().astype(">f8"), np.array(GENES, "S"), TUMOURS),
    "lists": lambda x: Labelled(x.to_numpy().tolist(), GENES, TUMOURS),
    "SciPy": lambda x: Labelled(sparse.coo_array(x.to_numpy()), GENES, TUMOURS),
    "AnnData": annotated,
    "CSR AnnData": lambda x: annotated(x, sparse.csr_matrix),
    "CSC AnnData": lambda x: annotated(x.astype(np.float32), sparse.csc_matrix),
    "view of AnnData": lambda x: annotated(x.assign(other=1.0))[TUMOURS],
}
CLINICAL = {
    "indexed": lambda c: c,
    "unnamed index": lambda c: c.rename_axis(None),
    "column of ids": lambda c: c.reset_index(),
    "oddly named ids": lambda c: after_a_filter(c.rename_axis("tube").reset_index()),
    "ids last": lambda c: after_a_filter(c.assign(sample_id=c.index)),
    "nullable": lambda c: c.convert_dtypes(),
    "other dtypes": lambda c: c.astype({"dead": bool, "days": np.float32, "sex": "category"}),
    "polars": lambda c: polars(c.reset_index()),
    "two tables": lambda c: [c[["days", "dead"]], c.age, c[["sex"]].reset_index()],
}


def differential(expression, **options):
    return oncograph.differential(expression=expression, **OUTCOME | options)


def state(data):
    if isinstance(data, anndata.AnnData):
        return state(data.to_df()), state(data.obs)
    if isinstance(data, pd.DataFrame):
        return data.to_csv(), str(data.dtypes.tolist())
    return data.write_csv() if isinstance(data, pl.DataFrame) else repr(copy.deepcopy(data))


@pytest.mark.parametrize("kind", MATRICES)
def test_a_matrix_gives_its_files_numbers_and_is_left_alone(kind, expression, monkeypatch):
    # Several slabs, of which the last is short.
    monkeypatch.setattr("oncograph._matrices._SLAB", 1)
    data = MATRICES[kind](expression)
    before = state(data)
    with warnings.catch_warnings(action="error", category=DataWarning):
        assert_same(differential(data), differential("expression.tsv"))
    assert state(data) == before


@pytest.mark.parametrize("kind", CLINICAL)
def test_a_clinical_table_gives_its_files_numbers_and_is_left_alone(kind, clinical):
    data, options = CLINICAL[kind](clinical), {"covariates": ["age", "sex"]}
    before = state(data)
    assert_same(
        differential("expression.tsv", clinical=data, **options), differential("expression.tsv", **options)
    )
    assert state(data) == before


@pytest.mark.parametrize("dtype", ["int64", "int32", "uint16", "Int64", "float32"])
def test_counts(dtype):
    options = {"clinical": "clinical.tsv", "class_": "sex"}
    counts = read("counts.tsv", index_col=0).astype(dtype)
    assert_same(
        oncograph.differential(counts=counts, **options),
        oncograph.differential(counts="counts.tsv", **options),
    )


def test_every_kind_of_gap_is_missing(expression, tmp_path):
    missing = expression.copy()
    missing.iloc[2, 3] = np.nan
    expected = differential(save(missing, tmp_path / "missing.tsv"))
    masked = Labelled(np.ma.masked_array(expression.to_numpy(), missing.isna()), GENES, TUMOURS)
    nulls = polars(missing.reset_index()).fill_nan(None)
    for data in (missing, missing.convert_dtypes(), missing.fillna(-np.inf), masked, nulls):
        assert_same(differential(data), expected)


def test_entrez_ids(expression, tmp_path):
    frame = expression.set_axis(ENTREZ)
    expected = differential(save(frame, tmp_path / "entrez.tsv"))
    unnamed = frame.rename_axis("Unnamed: 0").reset_index()
    floats = frame.set_axis(ENTREZ.astype(float))
    for data in (frame, floats, floats.astype(object), after_a_filter(floats.reset_index()), unnamed):
        assert_same(differential(data), expected)
    assert_same(differential(polars(frame.reset_index())), expected)
    with pytest.warns(DataWarning, match="taken as ids; name the index"):
        assert_same(differential(frame.rename_axis(None)), expected)
    with pytest.warns(DataWarning, match="`locus` is taken as values"):
        differential(frame.rename_axis("locus").reset_index())


def test_cbioportals_two_ids(expression, tmp_path):
    ids = pd.DataFrame(
        {"Hugo_Symbol": ["?", None, *GENES[2:]], "Entrez_Gene_Id": pd.array([*ENTREZ[:-1], None])}
    )
    file = save(ids.join(expression.reset_index(drop=True)), tmp_path / "data_mrna.txt", index=False)
    for data in (
        read(file),
        read(file, index_col=0),
        read(file, dtype=object),
        pl.read_csv(file, separator="\t"),
    ):
        assert_same(differential(data), differential(file))


def test_a_repeated_feature_is_resolved_as_in_a_file(expression, tmp_path):
    frame = pd.concat([expression, expression.iloc[[7]].set_axis([GENES[0]]) + 5])
    result = differential(frame)
    assert_same(result, differential(save(frame, tmp_path / "twice.tsv")))
    assert result.differential.equals(differential(frame.iloc[1:]).differential)
    assert any("highest mean" in note for note in result.notes)


def test_numbers_as_sample_ids(expression, clinical, tmp_path):
    ids = pd.Index(range(101, 221))
    matrix, table = expression.set_axis(ids, axis=1), clinical.set_axis(ids)
    expected = differential(
        save(matrix, tmp_path / "x.tsv"), clinical=save(table.rename_axis("sample"), tmp_path / "c.tsv")
    )
    long = matrix.reset_index().melt("gene", var_name="sample").astype({"sample": int})
    for data in (matrix, long, matrix.T.rename_axis("patient_id").reset_index()):
        for frame in (table, table.rename_axis("patient_id").reset_index()):
            assert_same(differential(data, clinical=frame), expected)


def test_data_without_ids_are_joined_by_position(expression, clinical):
    expected, values = differential(expression).differential, expression.to_numpy()
    rows = {"layout": {"expression": "samples-in-rows"}}
    cases = [
        (values, {}),
        (pd.DataFrame(values), {}),
        (values.T, rows),
        (expression.T.reset_index(drop=True), rows),
    ]
    for data, options in cases:
        result = differential(data, clinical=clinical.reset_index(drop=True), **options)
        np.testing.assert_array_equal(result.differential["p"], expected["p"])


def test_results_of_arrays_keep_the_order_of_the_samples(expression):
    normals = read("normals.tsv", index_col=0)
    degree = oncograph.networks(expression=expression.to_numpy(), reference=normals.to_numpy()).degree
    np.testing.assert_array_equal(degree, oncograph.networks(expression=expression, reference=normals).degree)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_backed_anndata_with_its_obs_as_the_clinical_table(store, expression, clinical, tmp_path):
    obs = clinical.rename_axis(None).assign(sample=TUMOURS[::-1])
    annotated(expression, store, obs).write_h5ad(tmp_path / "cohort.h5ad")
    data = anndata.read_h5ad(tmp_path / "cohort.h5ad", backed="r")
    assert_same(oncograph.differential(expression=data, time="days", event="dead"), differential(expression))


def test_classes_that_a_gap_has_made_floats(clinical):
    clinical["grade"] = clinical["grade"].where(clinical["age"] > 42)
    result = oncograph.differential(
        expression="expression.tsv", clinical=clinical, class_="grade", positive=3
    )
    labels = clinical["grade"].map({1: "1", 2: "2", 3: "3"})
    assert_same(
        result,
        oncograph.differential(expression="expression.tsv", clinical=labels, class_="grade", positive="3"),
    )


def test_durations_are_days(expression):
    clinical, outcome = read("clinical.tsv"), {key: OUTCOME[key] for key in ("time", "event")}
    durations = clinical.assign(**{OUTCOME["time"]: pd.to_timedelta(clinical[OUTCOME["time"]], unit="D")})
    assert_same(
        *(
            oncograph.differential(expression=expression, clinical=frame, **outcome)
            for frame in (durations, clinical)
        )
    )


def test_a_series_is_one_sample(expression):
    model = oncograph.train(
        expression=expression,
        graph=EDGES,
        pathways=SETS,
        clinical="clinical.tsv",
        time=OUTCOME["time"],
        event=OUTCOME["event"],
    )
    assert_same(*(oncograph.predict(model, expression=expression.iloc[:, at]) for at in (0, [0])))


def test_normals_by_a_clinical_column(expression):
    normals = read("normals.tsv", index_col=0)
    tissue = pd.Series(
        ["tumour"] * len(TUMOURS) + ["normal"] * len(NORMALS), TUMOURS + NORMALS, name="tissue"
    )
    joined = oncograph.networks(
        expression=expression.join(normals), clinical=tissue, reference_where={"tissue": "normal"}
    )
    assert joined.group_edges.equals(oncograph.networks(expression=expression, reference=normals).group_edges)


def test_segments_and_other_layers(expression, tmp_path):
    means = np.random.default_rng(1).normal(size=len(TUMOURS)).round(3)
    columns = {
        "Sample": TUMOURS,
        "Chromosome": 17,
        "Start": 7_000_000,
        "End": 8_000_000,
        "Segment_Mean": means,
    }
    segments = pd.DataFrame(columns)
    file = save(segments, tmp_path / "cohort.seg", index=False)
    expected = oncograph.differential(cnv=file, layer={"protein": "expression.tsv"}, genome="hg38", **OUTCOME)
    assert "TP53" in set(expected.differential["feature"])
    for data in (segments, after_a_filter(segments), segments.set_index("Sample"), polars(segments)):
        assert_same(
            oncograph.differential(cnv=data, layer={"protein": expression}, genome="hg38", **OUTCOME),
            expected,
        )


def test_graphs_and_pathways():
    table, expected = pd.DataFrame(EDGES, columns=["source", "target"]), oncograph.pathways(**COHORT)
    sets = {name: set(genes) for name, genes in SETS.items()}
    frames = (table, after_a_filter(table), table[["target", "source"]], pd.DataFrame(EDGES), polars(table))
    for graph in (EDGES, iter(EDGES), np.array(EDGES), nx.DiGraph(EDGES), *frames):
        assert_same(oncograph.pathways(**COHORT | {"graph": graph, "pathways": sets}), expected)
    both_ways = oncograph.pathways(**COHORT | {"graph": EDGES + [edge[::-1] for edge in EDGES]})
    assert_same(oncograph.pathways(**COHORT | {"graph": nx.Graph(EDGES)}), both_ways)


def test_the_weights_of_a_graph_are_its_scores():
    graph = nx.Graph([(*edge, {"weight": 0.9 if k < 30 else 0.1}) for k, edge in enumerate(EDGES)])
    result = oncograph.networks(**COHORT | {"ppi": graph}, background="string", min_score=0.5)
    assert len(result.group_edges) == 30


def test_lists_of_genes():
    options, seeds = COHORT | {"random_sets": 100}, GENES[:4]
    expected = oncograph.propagate(**options, seeds="seeds.txt")
    for data in (
        seeds,
        set(seeds),
        pd.Index(seeds),
        pd.Series(seeds),
        pd.DataFrame({"gene": seeds}),
        pl.Series(seeds),
    ):
        assert_same(oncograph.propagate(**options, seeds=data), expected)


def test_names_come_in_any_collection():
    expected = differential("expression.tsv", covariates="age,sex")
    for names in (("age", "sex"), {"age", "sex"}, pd.Index(["age", "sex"]), iter(["age", "sex"])):
        assert_same(differential("expression.tsv", covariates=names), expected)


def test_counts_come_from_their_layer_and_p_values_are_no_samples():
    values = np.random.default_rng(1).poisson(200, (8, 12))
    counts = pd.DataFrame(values, GENES[:8], [f"S{number}" for number in range(12)])
    logs = annotated(np.log1p(counts))
    logs.layers["counts"] = values.T
    pd.testing.assert_frame_equal(
        oncograph.correlate(counts=logs, top=0.5).edges, oncograph.correlate(counts=counts, top=0.5).edges
    )
    betas = counts / 512
    export = pd.concat([betas.add_suffix(".AVG_Beta"), (betas * 0).add_suffix(".Detection Pval")], axis=1)
    pd.testing.assert_frame_equal(
        oncograph.correlate(methylation=export, top=0.5).edges,
        oncograph.correlate(methylation=betas, top=0.5).edges,
    )


def test_a_categorical_covariate_is_categories_whatever_its_labels(tmp_path):
    rng, samples = np.random.default_rng(1), pd.Index([f"S{number}" for number in range(30)], name="sample")
    values = pd.DataFrame(rng.normal(8, 1, (5, 30)), GENES[:5], samples)
    numbers = pd.DataFrame({"group": ["a", "b"] * 15, "grade": [1, 2, 3] * 10}, samples)
    factors = numbers.astype({"grade": "category"})
    pl.DataFrame({"sample": list(samples)} | {name: list(map(str, numbers[name])) for name in numbers}).cast(
        {"grade": pl.Categorical}
    ).write_parquet(tmp_path / "factors.parquet")

    def p(clinical, **options):
        design = {"class_": "group", "covariates": ["grade"]} | options
        return list(oncograph.differential(expression=values, clinical=clinical, **design).differential["p"])

    assert p(factors) == p(tmp_path / "factors.parquet") == p(numbers, categorical="grade") != p(numbers)
    assert p(factors, numeric="grade") == p(numbers)


def test_a_polars_frame_without_names_has_no_header():
    graphs = (EDGES, pl.DataFrame(EDGES, orient="row"))
    first, second = (oncograph.pathways(**COHORT | {"graph": graph}, permutations=0) for graph in graphs)
    assert first.gene_weights.equals(second.gene_weights)
