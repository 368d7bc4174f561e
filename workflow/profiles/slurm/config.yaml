executor: slurm
jobs: 100
# Each retry doubles a job's memory and time.
retries: 2
# A shared file system may be slow to show another node's files.
latency-wait: 60
# Otherwise the command goes through `sbatch --wrap`, and one more round of quoting.
slurm-pass-command-as-script: true
# Where the cluster has no defaults:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
