#!/usr/bin/env bats
# The exported image, as a CI job's container: no binfmt, no capabilities, no namespaces of its own.
load ../common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	crossbox export --format=oci image.tar
	mkdir layout && tar -xf image.tar -C layout && rm image.tar
	umoci unpack --rootless --image "layout:$(umoci ls --layout layout | head -n 1)" bundle
	rm -r layout
	cp -R "$PROJECT/examples" bundle/rootfs/work
}

# in_container ENTRYPOINT COMMAND: with the image's entry point, or without, as GitHub Actions does.
in_container() {
	cd "$BATS_FILE_TMPDIR" || return
	[ -e config.json ] || cp bundle/config.json .
	jq --argjson keep "$1" --arg command "$2" '
		.process.args = (if $keep then .process.args[:-1] else [] end) + ["/bin/sh", "-c", $command]
		| .process.cwd = "/work" | .process.terminal = false | .process.capabilities = {}
		| .linux.uidMappings[0].hostID = 0 | .linux.gidMappings[0].hostID = 0
		| .mounts |= map(select(.destination | test("^/sys") | not))
		| .linux.seccomp = {defaultAction: "SCMP_ACT_ALLOW", syscalls: [
			{names: ["unshare", "mount", "pivot_root", "setns"], action: "SCMP_ACT_ERRNO"},
			{names: ["clone"], action: "SCMP_ACT_ERRNO",
				args: [{index: 0, value: 268435456, valueTwo: 268435456, op: "SCMP_CMP_MASKED_EQ"}]}]}' \
		config.json >bundle/config.json
	# crun refuses hosts with both versions of cgroups. It is to use none, so it is shown none.
	unshare -Urm sh -c 'mount -t tmpfs none /sys/fs/cgroup && exec "$@"' - \
		crun --root "$PWD/state" --cgroup-manager=disabled run --no-new-keyring --bundle bundle "job$RANDOM"
}

@test "crun runs the image, which compiles the example and runs what it builds" {
	run -0 in_container true 'grep CapEff /proc/self/status; uname -m; make -C generator'
	contains "$output" $'CapEff:\t0000000000000000\naarch64'
	contains "$output" 'generator: correct'
	lacks "$output" warning
}

@test "without its entry point the image still compiles, with twins" {
	run -0 in_container false 'nvcc -arch=sm_90 saxpy/saxpy.cu -o program && crossbox run ./program && crossbox which ptxas'
	contains "$output" 'CPU: correct'
	contains "$output" 'runs as: twin'
}
