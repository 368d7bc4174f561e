"""What `everything.py` times: each command, with its inputs and the name of its peer."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

LAYERS = ("counts", "expression", "methylation", "cnv", "mirna")
Options = dict[str, str]


@dataclass(frozen=True)
class Case:
    """A command, whose `options` are both flags and keyword arguments. Its results go to a folder of its name."""

    name: str
    peer: str
    options: Options = field(default_factory=dict)
    paths: tuple[Path, ...] = ()
    needs: tuple[str, ...] = ()
    timed: bool = True

    @property
    def command(self) -> str:
        return self.name.partition(",")[0]

    def arguments(self, results: Path) -> list[str | Path]:
        flags = [f"--{name}={value}" for name, value in self.options.items()]
        if self.command == "convert":
            flags += ["--force", f"--out={results / 'converted.parquet'}"]
        elif self.command not in {"inspect", "edges", "report"}:
            flags.append(f"--out={results / self.name}")
        return [self.command, *self.paths, *flags, "--quiet"]


def cases(data: Path, results: Path) -> list[Case]:
    """The cases of the cohort in `data`, each after those that it needs."""
    study = tomllib.loads((data / "study.toml").read_text(encoding="utf-8"))
    layers = {layer: str(data / study[layer]) for layer in LAYERS if layer in study}
    kind, matrix = next(iter(layers.items()))
    expression, clinical = {kind: matrix}, {"clinical": str(data / study["clinical"])}
    groups = clinical | {"class": "group"}
    survival = clinical | {"time": study["time"], "event": study["event"]}
    survival["covariates"] = ",".join(study["covariates"])
    cohort = layers | survival
    classified = {kind: str(data / "classified.tsv")} if (data / "classified.tsv").exists() else expression
    patient = Path(clinical["clinical"]).read_text(encoding="utf-8").splitlines()[1].split("\t")[0]
    shards = {f"pathways, shard {k}": f"{k}/2" for k in (1, 2)}

    def after(earlier: tuple[str, ...], name: str, peer: str, options: Options) -> Case:
        return Case(name, peer, options, tuple(results / step for step in earlier), earlier)

    # Some peers take the background that `networks` found, and time its search on a part.
    networks = ("networks",)
    return [
        Case("inspect", "inspect", paths=(Path(matrix),)),
        Case("convert", "convert", paths=(Path(matrix),)),
        Case("check", "read_inputs", cohort),
        Case("differential, two groups", "limma" if kind == "counts" else "t_test", expression | groups),
        Case("differential, Cox", "cox", expression | survival),
        Case("pathways", "pathways", cohort),
        Case("evaluate", "evaluate", cohort | {"repeats": "1"}),
        Case("train", "train", cohort),
        after(("train",), "predict", "read_inputs", layers | clinical),
        Case("correlate", "correlate", expression),
        Case("networks", "networks", expression),
        after(networks, "edges", "read_edges", {"sample": patient}),
        after(networks, "compare, two groups", "compare_groups", groups),
        after(networks, "compare, survival", "compare_survival", survival),
        after(networks, "subtypes", "subtypes", {}),
        Case("propagate", "propagate", layers),
        Case("classify", "classify", classified | {"models": "delta-cancer"}, needs=networks),
        *(Case(name, "", cohort | {"shard": shard}, timed=False) for name, shard in shards.items()),
        after(tuple(shards), "merge", "read_inputs", {}),
        Case("run", "read_inputs", cohort | {"repeats": "1"}),
        after(("run",), "report", "read_results", {}),
        Case("demo", "read_results"),
    ]
