"""A made-up cohort, and the program to compare with."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

MODULE = 6
GENES = [f"node{k:02}" for k in range(48)]
TUMOURS = [f"case{k:03}" for k in range(120)]
NORMALS = [f"control{k:02}" for k in range(24)]
EDGES = [(gene, GENES[(k + step) % len(GENES)]) for k, gene in enumerate(GENES) for step in (1, 2)]
SETS = {f"P{k}": GENES[MODULE * k :][:MODULE] for k in range(len(GENES) // MODULE)}

# Keyword arguments, whose files `write` makes.
LAYERS = {"expression": "expression.tsv", "methylation": "methylation.tsv"}
NORMAL = {"reference": "normals.tsv"}
OUTCOME = {"clinical": "clinical.tsv", "time": "days", "event": "dead"}
KNOWLEDGE = {"graph": "graph.tsv", "pathways": "sets.gmt", "ppi": "graph.tsv"}
COHORT = LAYERS | NORMAL | OUTCOME | KNOWLEDGE | {"covariates": ["age", "sex"]}


def write(folder):
    """Genes move in modules in the tumours only, and the first module is associated with survival and grade."""
    random, genes, count = np.random.default_rng(1), pd.Index(GENES, name="gene"), len(TUMOURS)
    modules = random.normal(size=(len(SETS), count))
    matrices = {
        "expression": (10 + 1.5 * modules.repeat(MODULE, 0) + random.normal(0, 0.5, (48, count)), TUMOURS),
        "normals": (random.normal(10, 0.5, (48, len(NORMALS))), NORMALS),
        "methylation": (random.uniform(size=(48, count)), TUMOURS),
        "counts": (random.poisson(200 * np.exp(0.5 * modules.repeat(MODULE, 0))), TUMOURS),
    }
    for name, (values, samples) in matrices.items():
        # Single precision holds multiples of 1/256 exactly.
        exact = values if name == "counts" else np.round(values * 256) / 256
        save(pd.DataFrame(exact, genes, samples), folder / f"{name}.tsv")
    clinical = {
        "days": np.ceil(900 * np.exp(-modules[0] + random.normal(0, 0.3, count))).astype(int),
        "dead": (np.arange(count) % 4 > 0).astype(int),
        "age": random.integers(40, 80, count),
        "sex": random.choice(["female", "male"], count),
        "grade": np.digitize(modules[0], [-0.4, 0.4]) + 1,
    }
    save(pd.DataFrame(clinical, pd.Index(TUMOURS, name="sample")), folder / "clinical.tsv")
    save(pd.DataFrame(EDGES, columns=["source", "target"]), folder / "graph.tsv", index=False)
    (folder / "sets.gmt").write_text("".join("\t".join([key, key, *SETS[key]]) + "\n" for key in SETS))
    (folder / "seeds.txt").write_text("\n".join(["gene", *GENES[:4]]) + "\n")


def save(frame, path, **options):
    frame.to_csv(path, sep="\t", **options)
    return path


def read(path, **options):
    return pd.read_csv(path, sep="\t", float_precision="round_trip", **options)


def program(*arguments, **options):
    """Runs the program with keyword arguments as its flags, and returns what it prints."""
    line = ["oncograph", *map(str, arguments)]
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        line += (
            [flag] if value is True else [flag, ",".join(value) if isinstance(value, list) else str(value)]
        )
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def python(code, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stderr
    return done


def assert_is_file(frame, file):
    """Every cell is that of the program's table, to the last bit."""
    flat = frame.reset_index() if any(frame.index.names) else frame
    text = pd.read_csv(file, sep="\t", dtype=str, keep_default_na=False)
    assert list(flat.columns) == list(text.columns)
    for name, cells in flat.items():
        if pd.api.types.is_bool_dtype(cells):
            assert [str(cell).lower() for cell in cells] == list(text[name]), name
        elif pd.api.types.is_numeric_dtype(cells):
            numbers = [np.nan if cell == "NA" else float(cell) for cell in text[name]]
            np.testing.assert_array_equal(cells.to_numpy(float), numbers, name)
        else:
            assert ["NA" if pd.isna(cell) else cell for cell in cells] == list(text[name]), name


def assert_is_folder(result, folder):
    assert result.table_names or result.parts
    assert sorted(result.table_names) == sorted(file.stem for file in Path(folder).glob("*.tsv"))
    for name in result.table_names:
        assert_is_file(result.table(name), Path(folder, f"{name}.tsv"))
    for name in result.file_names:
        assert result.file(name).read_bytes() == Path(folder, name).read_bytes(), name
    for name, part in result.parts.items():
        assert_is_folder(part, Path(folder, name))


def assert_same(result, expected):
    assert sorted(result.table_names) == sorted(expected.table_names)
    for name in expected.table_names:
        pd.testing.assert_frame_equal(result.table(name), expected.table(name), check_exact=True, obj=name)
