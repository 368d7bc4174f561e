# Snakemake reads this profile by itself, also beside --profile.
rerun-incomplete: true
keep-going: true
show-failed-logs: true
