#!/usr/bin/env bats
# Debian's Docker and containerd, as root, with crossbox-runtime. Each has its own folder and socket, and
# its own network, so that it changes nothing of this machine's.
load ../common
load ../support/images
load ../support/dockerfiles

setup_file() {
	[[ $EUID == 0 ]] || skip 'needs root'
	(($(</proc/sys/kernel/keys/root_maxkeys) >= 1000000)) || skip 'dockerd would raise kernel.keys.root_maxkeys'
	cd "$BATS_FILE_TMPDIR" || return
	printf '%s\n' '[box]' 'format = 1' 'arch = x86_64' '[layer docker]' 'source = apt' 'suite = trixie' 'depends = no' \
		'packages = docker.io docker-cli docker-buildx containerd busybox-static' >docker.ini
	crossbox run --box ./docker.ini -- busybox cp -R /usr .
	mkdir client
	ln -s ../usr/libexec/docker/cli-plugins client
	"$IMAGES_SUPPORT/make-image" trixie system.tar gcc libc6-dev make 3>&- 4>&-
	# The daemons' network leads nowhere, so the twins come first.
	mkdir root
	tar -xf system.tar -C root
	crossbox pull --root root
	make_contexts
	export PATH=$PWD/usr/bin:$PWD/usr/sbin:$PWD/stubs:$PATH DOCKER_CONFIG=$PWD/client DOCKER_HOST=unix://$PWD/docker.socket
	export CONTAINERD_ADDRESS=$PWD/run/containerd/containerd.sock
}

teardown_file() {
	[[ ! -e $BATS_FILE_TMPDIR/docker.pid ]] || { kill "$(<"$BATS_FILE_TMPDIR/docker.pid")" && eventually test ! -e "$BATS_FILE_TMPDIR/docker.pid"; }
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "the action's script sets Docker up, and keeps its other settings" {
	mkdir -p stubs etc/docker
	echo '{"bridge": "none", "iptables": false, "ip6tables": false, "ip-forward": false, "ip-masq": false}' >etc/docker/daemon.json
	printf '%s\n' '#!/bin/sh' "echo \"\$*\" >>'$PWD/asked'" >stubs/systemctl
	chmod +x stubs/systemctl
	ETC=$PWD/etc "$PROJECT/scripts/set-up-docker"
	same "$(xargs <asked)" 'daemon-reload restart docker'
	# shellcheck disable=SC2016 # for that shell
	env "$(sed -n 's/^Environment="\(.*\)"$/\1/p' etc/systemd/system/docker.service.d/crossbox.conf)" \
		unshare --net --mount sh -ec 'mount -t tmpfs none /run; mount -t tmpfs none /opt; exec "$@"' - dockerd --config-file etc/docker/daemon.json --host "$DOCKER_HOST" \
		--data-root "$PWD/data" --exec-root "$PWD/run" --pidfile "$PWD/docker.pid" --cgroup-parent "crossbox-test-$$" &>docker.log 3>&- &
	eventually docker version
	same "$(docker info --format '{{.DefaultRuntime}}')" crossbox
}

@test "BuildKit builds an arm64 Dockerfile, and leaves nothing of crossbox in it" {
	for name in gcc debian; do docker import --platform linux/arm64 --change 'ENV PATH=/usr/sbin:/usr/bin' system.tar local/$name; done
	docker buildx build --progress plain --network none --platform linux/arm64 --build-arg REGISTRY=local --target build -t built contexts/autotools
	docker buildx build --network none --platform linux/arm64 --build-arg REGISTRY=local -o type=tar,dest=files.tar contexts/autotools
	contains "$(tar -xOf files.tar usr/local/lib/libonig.a | file -b - && tar -tf files.tar)" libonig.so
	lacks "$(tar -tf files.tar)" .crossbox
}

@test "Docker runs it with twins, and exec works" {
	run -0 docker run --rm --network none --annotation dev.crossbox.stats=true built sh -ec 'uname -m; rm src/regparse.lo; make -C src regparse.lo'
	contains "$output" aarch64
	ran_as twin cc1 "$output"
	docker run -d --name idle --network none built sleep 600
	same "$(docker exec --user 7 idle sh -c 'uname -m; id -u' | xargs)" 'aarch64 7'
	same "$(docker exec -t idle tty | cut -c1-9)" /dev/pts/
	same "$(docker diff idle)" ''
	docker stop idle
	same "$(docker wait idle)" 143
}

@test "containerd runs it" {
	docker save built | ctr --namespace test images import --platform linux/arm64 -
	run -0 nsenter --mount --target "$(<docker.pid)" "$PWD/usr/bin/ctr" --namespace test run --rm --platform linux/arm64 --cgroup "crossbox-test-$$/ctr" \
		--runc-binary "$BUILD/crossbox-runtime" --annotation dev.crossbox.stats=true docker.io/library/built:latest one \
		sh -ec 'uname -m; rm src/regparse.lo; make -C src regparse.lo'
	contains "$output" aarch64
	ran_as twin cc1 "$output"
}
