# A real Slurm cluster on loopback, for the tests and for bench/farm.
# shellcheck shell=bash

# start_cluster FOLDER NODES: starts munge, slurmctld and a slurmd for each of n1, n2, ...
start_cluster() {
    CLUSTER=$1
    local port=$((20000 + RANDOM % 1000 * 10)) node
    export SLURM_CONF=$CLUSTER/slurm.conf PATH=$PATH:/usr/sbin
    mkdir -p "$CLUSTER/state"
    cat > "$SLURM_CONF" << EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$CLUSTER/munge.sock
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation=$CLUSTER/state
SlurmctldPidFile=$CLUSTER/slurmctld.pid
SlurmdSpoolDir=$CLUSTER/spool-%n
SlurmdPidFile=$CLUSTER/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_min_interval=0,sched_interval=1
ReturnToService=2
SlurmdTimeout=10
PartitionName=bench Nodes=ALL Default=YES State=UP
EOF
    for node in $(seq "$2"); do
        echo "NodeName=n$node NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + node)) CPUs=2"
    done >> "$SLURM_CONF"
    mungekey -c -k "$CLUSTER/key"
    start_part munged munged -F -f --key-file "$CLUSTER/key" --socket "$CLUSTER/munge.sock" \
        --pid-file "$CLUSTER/munge.pid" --seed-file "$CLUSTER/seed"
    cluster_waits_for test -S "$CLUSTER/munge.sock"
    start_part controller slurmctld -D
    for node in $(seq "$2"); do
        start_part "n$node" slurmd -D -N "n$node"
    done
    cluster_waits_for has_idle_nodes "$2"
}

# start_part NAME COMMAND...: keeps its process id in $CLUSTER/NAME.process.
start_part() {
    "${@:2}" > "$CLUSTER/$1.log" 2>&1 3>&- &
    echo $! > "$CLUSTER/$1.process"
}

cluster_waits_for() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || { tail "$CLUSTER"/*.log && return 1; }
        sleep 0.1
    done
}

has_idle_nodes() {
    [ "$(sinfo --noheader --Node --format=%T 2> /dev/null | grep -cx idle)" = "$1" ]
}

# stop_steps NODE: a step outlives its slurmd, but listens in the node's spool folder.
stop_steps() {
    ss -xlpH | grep -F "$CLUSTER/spool-$1" | grep -oP 'pid=\K\d+' | xargs -r kill -9 || true
}

stop_cluster() {
    cat "$CLUSTER"/*.process | xargs kill -9 2> /dev/null || true
    stop_steps n
}
