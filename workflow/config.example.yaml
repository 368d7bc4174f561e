# Paths are relative to the folder that Snakemake works in.
cohorts:
  luad: oncograph-tcga-luad/study.toml
  brca: oncograph-tcga-brca/study.toml

analyses:
  evaluate:
    flags: { models: [default, idrw], repeats: 10, permutations: 100 }
    shards: 10
    threads: 4
    mem_mb: 4000
    runtime: 60
  pathways:
    flags: { permutations: 50000 }
    shards: 4
  reactome:
    command: pathways
    flags: { pathways: reactome }
  classify:
    flags: { repeats: 10 }
    shards: 5
