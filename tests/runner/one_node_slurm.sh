#!/usr/bin/env bash
# Runs its arguments beside a Slurm of one node, kept in the current folder. Needs root. The cluster has
# network and process namespaces of its own: nothing else can reach it, and it ends with the command.
set -euo pipefail

if [[ $1 != --inside ]]; then
    exec unshare --net --uts --pid --mount-proc --fork --kill-child "$0" --inside "$@"
fi
shift
hostname localhost
ip link set lo up
# Without an address of another kind, glibc takes IPv4 to be unconfigured and resolves nothing.
ip address add 127.0.0.2/8 dev lo

mkdir -p slurm/state slurm/spool
export SLURM_CONF=$PWD/slurm/slurm.conf
# Slurm's settings cannot hold a blank, and the folder's name may.
home=/proc/1/cwd/slurm
cat >"$SLURM_CONF" <<END
ClusterName=wavecheck
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES State=UP
END
slurmctld -D >slurm/slurmctld.log 2>&1 &
slurmd -D >slurm/slurmd.log 2>&1 &

for _ in {1..30}; do
    if [[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]]; then
        "$@"
        exit
    fi
    sleep 1
done
cat slurm/*.log >&2
exit 99
