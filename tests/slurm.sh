#!/usr/bin/env bash
# slurm.sh LIST TICKS: starts a one-node Slurm on loopback, and runs an off-line pass there in four shards,
# which need two arrays. One shard is killed once. The proofs and the store must equal those of one process, and so
# must those of shards under GNU parallel. A pass under `--budget` must retry a problem until it is proved.
# It works in the current directory, needs root, and runs the `prentice` on PATH.
set -euo pipefail
tools=$(realpath "$(dirname "$0")/../tools")
pass=(learn "$1" --offline --time 60 --ticks "$2" --jobs 1)
cluster=$(mktemp -d)
chmod 755 "$cluster"
export SLURM_CONF=$cluster/slurm.conf
daemons=()
trap 'kill "${daemons[@]}" || true; wait; rm -rf "$cluster"' EXIT

cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MaxArraySize=3
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 State=UNKNOWN
PartitionName=all Nodes=node Default=YES State=UP
CONF

wait_until() {
  for _ in $(seq 3000); do
    "$@" && return
    sleep 0.02
  done
  echo "timeout while waiting for: $*" >&2
  tail "$cluster"/*.log >&2
  exit 1
}
is_idle() { [[ $(sinfo --noheader --format %t 2>&1) == idle ]]; }
kill_shard() { pkill -KILL -f -- "--store $PWD/on slurm.* --shard 2/4"; }
has_shard_started() { compgen -G "on slurm*/shards-*/2-of-4/store.sqlite" >/dev/null; }

mungekey --create --keyfile "$cluster/munge.key"
munged --foreground --force --key-file "$cluster/munge.key" --socket "$cluster/munge.socket" \
  --pid-file "$cluster/munged.pid" --seed-file "$cluster/munge.seed" &>"$cluster/munged.log" &
daemons+=($!)
wait_until test -S "$cluster/munge.socket"
slurmctld -D &>"$cluster/slurmctld.log" &
daemons+=($!)
slurmd -D -N node &>"$cluster/slurmd.log" &
daemons+=($!)
wait_until is_idle

# shellcheck disable=SC2016 # The name must not be evaluated by a shell.
store='on slurm; $(touch injected)'
"$tools/slurm/prentice-slurm" 4 --output /dev/null -- "${pass[@]}" --store "$PWD/$store" --results slurm.tsv >driver.log &
driver=$!
wait_until has_shard_started
kill_shard
wait "$driver"
cat driver.log
[[ $(grep -c 'round 0' driver.log) == 2 && ! -e injected ]]

mkdir hard
cat >hard/inverse.p <<'PROBLEM'
fof(associativity, axiom, ![X, Y, Z]: m(m(X, Y), Z) = m(X, m(Y, Z))).
fof(identity, axiom, ![X]: m(e, X) = X).
fof(inverse, axiom, ![X]: m(i(X), X) = e).
fof(goal, conjecture, ![X, Y]: i(m(X, Y)) = m(i(Y), i(X))).
PROBLEM
"$tools/slurm/prentice-slurm" 2 --output /dev/null -- learn hard --offline --budget 1h --engine saturation \
  --time 60 --ticks 4000 --store budget --results budget.tsv
IFS=$'\t' read -r _ status _ round_index _ < <(tail -n 1 budget.tsv)
[[ $status == Theorem && $round_index -gt 0 ]]

while prentice "${pass[@]}" --store parallel --results parallel.tsv --merge; [[ $? == 3 ]]; do
  parallel --will-cite --quote prentice "${pass[@]}" --store parallel --shard "{}/4" ::: 1 2 3 4
done
prentice "${pass[@]}" --store single --results single.tsv

for other in "slurm:$store" parallel:parallel; do
  cmp <(cut -f 1,2,4-7 single.tsv) <(cut -f 1,2,4-7 "${other%%:*}.tsv")
  cmp <(prentice store export --store single) <(prentice store export --store "${other#*:}")
  cmp single/model.bin "${other#*:}/model.bin"
done
echo "The proofs, the examples and the model are the same."
