#!/usr/bin/env bats
# matrix through a real Slurm: munged, slurmctld and slurmd, run as the caller. srun listens on
# every address it finds, so all of them live in a network namespace that has only loopback.
# shellcheck disable=SC2016 # other shells expand these
load ../common

on_cluster() {
	"${ENTER[@]}" "$@"
}

find_cluster() {
	ENTER=(nsenter --target "$NETWORK" --net)
	((EUID == 0)) || ENTER+=(--user --preserve-credentials)
}

start_network() {
	local as_user=()
	((EUID == 0)) || as_user=(--map-current-user --keep-caps)
	# Slurm resolves no name, not even a number, while 127.0.0.1 is the only address.
	unshare --net "${as_user[@]}" sh -ec 'ip link set lo up; ip address add 127.0.0.2/8 dev lo
		touch "$0"; exec sleep infinity' "$CLUSTER/network" 3>&- &
	export NETWORK=$!
	echo $NETWORK >"$CLUSTER/pids"
	eventually test -e "$CLUSTER/network"
}

start_daemon() {
	"${ENTER[@]}" "$@" >"$CLUSTER/$1.log" 2>&1 3>&- &
	echo $! >>"$CLUSTER/pids"
}

write_configuration() {
	cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$CLUSTER/munge
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/spool
SlurmctldPidFile=$CLUSTER/slurmctld.pid
SlurmdPidFile=$CLUSTER/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=builder NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=build Nodes=builder Default=YES
CONF
}

node_is_idle() {
	[[ $(on_cluster sinfo --noheader --format=%t 2>/dev/null) == idle ]]
}

queue_is_empty() {
	local jobs
	jobs=$(on_cluster squeue --noheader) && [[ -z $jobs ]]
}

setup_file() {
	export CLUSTER=$BATS_FILE_TMPDIR SLURM_CONF=$BATS_FILE_TMPDIR/slurm.conf
	PATH=$PATH:/usr/sbin
	mkdir "$CLUSTER/state" "$CLUSTER/spool"
	write_configuration
	start_network
	find_cluster
	mungekey --create --keyfile "$CLUSTER/key"
	start_daemon munged --foreground --force --key-file "$CLUSTER/key" --socket "$CLUSTER/munge" \
		--pid-file "$CLUSTER/munged.pid" --seed-file "$CLUSTER/seed"
	eventually test -S "$CLUSTER/munge"
	start_daemon slurmctld -D
	start_daemon slurmd -D -N builder
	eventually node_is_idle || { tail "$CLUSTER"/*.log >&2 && false; }
}

teardown_file() {
	local pid
	for pid in $(tac "$CLUSTER/pids"); do
		kill "$pid" || continue
		wait "$pid" || true
	done
}

setup() {
	enter_work_folder
	find_cluster
	printf '[box]\nformat = 1\nfrom = default\n[env]\nNVCC_APPEND_FLAGS = -DBROKEN\n' >../broken.ini
	MATRIX=(crossbox matrix --box cuda13.0 --box ../broken.ini --logs ../logs)
}

@test "each box is a Slurm job, and both run at once" {
	printf '#ifdef BROKEN\n#error broken\n#endif\n__global__ void kernel() {}\n' >a.cu
	mkdir ../met
	run -1 on_cluster "${MATRIX[@]}" --launcher 'srun --ntasks=1' --json --env SLURM_JOB_ID \
		--bind ../met /met --timeout 140 -- sh -c 'touch "/met/$SLURM_JOB_ID"
			until [ "$(ls /met | wc -l)" = 2 ]; do sleep 0.1; done; nvcc -c a.cu'
	same "$(jq -c 'map(.result, .first_error)' <<<"$output")" \
		'["pass",null,"fail","a.cu:2:2: error: #error broken"]'
	same "$(on_cluster squeue --noheader --states=all --format=%T --jobs="$(cd ../met && echo * |
		tr ' ' ,)" | sort | xargs)" "COMPLETED FAILED"
	same "$(ls -A)" a.cu
}

@test "a job that Slurm refuses is an error, with Slurm's reason" {
	run -1 on_cluster "${MATRIX[@]}" --launcher 'srun --partition=none' -- true
	[[ ${lines[1]} =~ error.*invalid\ partition ]]
}

@test "an interrupt cancels the jobs and removes the copies" {
	local pid status=0
	env --default-signal=INT "${ENTER[@]}" "${MATRIX[@]}" --launcher srun -- \
		sh -c 'echo ready; sleep 120; echo survived' 3>&- &
	pid=$!
	eventually grep -qs ready ../logs/broken.log
	kill -INT $pid
	wait $pid || status=$?
	same $status 130
	eventually queue_is_empty
	lacks "$(<../logs/broken.log)" survived
	same "$(ls -A)" ""
}
