# For the suites of the engine.
IMAGE=crossbox/cuda13.0

setup() {
	enter_work_folder
	export IMAGE TMPDIR=$BATS_TEST_TMPDIR/tmp
	mkdir "$TMPDIR"
}

teardown() {
	stop_server
	stop_listeners
}

# in_engine SCRIPT
in_engine() {
	timeout --foreground 300 crossbox engine -- bash -ec "$1"
}

# publish NAME:TAG LAYER,...: in a registry on loopback, for ARCH.
publish() {
	[[ ${SERVER-} ]] || start_server
	rm -rf layout
	fixture oci layout "${1#*:}" "${ARCH:-arm64}=$2"
	fixture registry "$WWW" "${1%:*}" layout
	mkdir -p .config/containers
	printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' "${URL#*//}" >.config/containers/registries.conf
	export HOME=$PWD REGISTRY=${URL#*//}
}
