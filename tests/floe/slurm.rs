//! `scripts/slurm-sweep` against a stand-in for Slurm that keeps its limits. `.ci/slurm` tries a real one.
#![cfg(unix)]

use crate::support::Folder;

/// Runs each job at once, and refuses an array past a `MaxArraySize` of 3.
const SBATCH: &str = r#"#!/usr/bin/env bash
last=1 mode=truncate
while [ "$1" != /dev/stdin ]; do
    case $1 in --array=*) last=${1##*-} ;; --output=*) log=${1#*=} ;; --open-mode=*) mode=${1#*=} ;; esac
    shift
done
shift
[ "$last" -lt 3 ] || { echo 'Invalid job array specification' >&2; exit 1; }
job=$(cat)
for task in $(seq "$last"); do
    [ "$mode" = append ] || : >"${log//%a/$task}"
    SLURM_ARRAY_TASK_ID=$task sh -c "$job" job "$@" >>"${log//%a/$task}" 2>&1
done
echo 7
"#;

#[test]
fn shards_past_the_largest_array_are_run_and_keep_their_logs() {
    let folder = Folder::new();
    folder.write("sbatch", SBATCH);
    folder.write("scontrol", "#!/bin/sh\necho 'MaxArraySize            = 3'");
    let submit = format!("{}/scripts/slurm-sweep 5 a floe sea --ticks 3 --threads 1", env!("CARGO_MANIFEST_DIR"));
    let logs = folder
        .sh(&format!("chmod +x sbatch scontrol; PATH=$PWD:$PATH; {submit} && {submit} && cat a/logs/shard-*"))
        .ok();
    assert_eq!((logs.matches("/5 is done").count(), folder.read("a/runs.csv").lines().count()), (10, 11), "{logs}");
}
