#!/bin/bash
# Runs `helixfit compare` as a Slurm array, then merges the parts.
#
#     bash compare.sbatch SHARDS FOLDER [ARGUMENTS OF COMPARE…]
#
# FOLDER gets the parts, the logs, result.json and report.html. Every node must see it, the events
# and helixfit. sbatch takes the partition and the like from SBATCH_PARTITION and its kin.
#SBATCH --job-name=helixfit
#SBATCH --ntasks=1
#SBATCH --time=1:00:00
set -euo pipefail
helixfit=${HELIXFIT:-helixfit}

case ${1:-} in
shard)
    shards=$2 folder=$3
    exec "$helixfit" compare "${@:4}" --threads "$SLURM_CPUS_PER_TASK" \
        --shard "$SLURM_ARRAY_TASK_ID/$shards" --json "$folder/part-$SLURM_ARRAY_TASK_ID.json"
    ;;
merge)
    folder=$2
    exec "$helixfit" merge "$folder"/part-*.json --check \
        --json "$folder/result.json" --html "$folder/report.html"
    ;;
[1-9]*)
    shards=$1 folder=${2:?name a new folder for the results}
    # A part of an earlier run could stand in for a shard that fails.
    mkdir "$folder"
    array=$(sbatch --parsable --array="0-$((shards - 1))" --cpus-per-task="${CPUS:-8}" \
        --output="$folder/shard-%a.log" "$0" shard "$shards" "$folder" "${@:3}")
    # After any ending, so that merge can name the shards that are missing.
    sbatch --dependency="afterany:${array%%;*}" --output="$folder/merge.log" "$0" merge "$folder"
    ;;
*)
    echo "usage: bash $0 SHARDS FOLDER [ARGUMENTS OF COMPARE…]" >&2
    exit 2
    ;;
esac
