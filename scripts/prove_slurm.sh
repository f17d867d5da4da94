#!/usr/bin/env bash
# Run the demo through a real one-node Slurm. Needs root, and Debian's slurm-wlm, munge and iproute2.
# Private namespaces keep it off the network and away from any Slurm that the machine has, and end
# every daemon when this script ends.
if [ "${1:-}" != --inside ]; then
    exec unshare --net --mount --pid --fork --kill-child --mount-proc bash "$0" --inside
fi
source "$(dirname "$0")/proof_common.sh"

ip link set lo up
ip address add 127.0.0.2/8 dev lo
mkdir -p "$scratch"/{etc,state,spool}
chmod 755 "$scratch"
cat >"$scratch/etc/slurm.conf" <<CONF
ClusterName=proof
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
MpiDefault=none
MinJobAge=7200
GresTypes=gpu
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000 Gres=gpu:1
PartitionName=cpu Nodes=ALL Default=YES State=UP
PartitionName=gpu Nodes=ALL State=UP
CONF
echo "Name=gpu File=/dev/null" >"$scratch/etc/gres.conf"
mount --bind "$scratch/etc" /etc/slurm
printf '127.0.0.1 localhost %s\n' "$(hostname -s)" >"$scratch/hosts"
mount --bind "$scratch/hosts" /etc/hosts

mungekey --create --keyfile "$scratch/munge.key"
munged --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
    --pid-file "$scratch/munge.pid" --log-file "$scratch/munge.log" --seed-file "$scratch/munge.seed"
slurmctld -L "$scratch/slurmctld.log"
slurmd -L "$scratch/slurmd.log"
for _ in $(seq 30); do
    [ "$(sinfo --noheader --partition cpu --format %t)" = idle ] && break
    sleep 1
done
sinfo

# This node keeps no accounts, so job states come from squeue.
treelens run --profile slurm --configfile "$repository/profiles/demo/overlay.yaml" --quiet rules \
    --slurm-status-command squeue --slurm-init-seconds-before-status-checks 3 \
    --seconds-between-status-checks 2 --retries 0

echo "Submissions, by partition and state:"
squeue --noheader --states all --format "%P %T" | sort | uniq -c | tee "$scratch/jobs"
grep -q "gpu COMPLETED" "$scratch/jobs"
same_tables_as_the_local_demo Slurm
