#!/usr/bin/env bats
# The flags and the names that CI scripts give Docker, and the engine's own options.
# shellcheck disable=SC2016,SC2154 # other shells expand these; run sets stderr
load ../common
load ../support/store-helpers
load ../support/engine

# prints SCRIPT WORDS
prints() {
	run -0 --separate-stderr in_engine "$1"
	same "$(xargs -d '\n' <<<"$output")" "$2"
}

@test "a named volume lasts and begins as the image's folder; one without a name goes with its container" {
	export XDG_DATA_HOME=$PWD/data
	mkdir -p project/modules
	touch project/modules/host
	prints 'docker run --rm -v keep:/etc/apt -v ./project:/p -v /p/modules $IMAGE sh -c "echo one >/etc/apt/new; ls /p/modules; touch /p/modules/box"
		ls $CROSSBOX_ENGINE/volumes; ls project/modules' host
	prints 'docker run --rm --mount source=keep,target=/a,readonly $IMAGE sh -c "cat /a/new; ls -d /a/apt.conf.d; ! touch /a/new"
		docker volume create other; docker volume ls -q; docker volume rm other keep; docker volume ls -q' \
		'one /a/apt.conf.d other keep other other keep'
	refused 'the volume v is in use' in_engine 'docker create -v v:/v $IMAGE; docker volume rm v'
	refused "'a/b' is not a volume's name" in_engine 'docker run -v a/b:/v $IMAGE true'
	refused "'..' is not a volume's name" in_engine 'docker volume rm ..'
	refused "cannot mount 'relative'" in_engine 'docker run -v relative $IMAGE true'
}

@test "limits, shared memory and users are as the flags say" {
	prints 'docker run --rm=true -i=false --ulimit nofile=300:400 --ulimit core=0 --shm-size 1.5gb --cap-add SYS_PTRACE \
		--security-opt label=disable --security-opt seccomp=unconfined --userns=host --privileged=false $IMAGE \
		bash -c "ulimit -Sn; ulimit -Hn; ulimit -Hc; df --output=size /dev/shm | tail -n 1 | tr -d \" \""; docker ps -aq' '300 400 0 1572864'
	prints 'docker run --rm --userns=keep-id $IMAGE id -u; podman run --userns keep-id:uid=5,gid=6 $IMAGE id -g' "$(id -u) 6"
	prints 'docker run --ipc=host $IMAGE readlink /proc/self/ns/ipc' "$(readlink /proc/self/ns/ipc)"
	run -0 --separate-stderr in_engine 'docker run $IMAGE readlink /proc/self/ns/ipc'
	[[ $output != "$(readlink /proc/self/ns/ipc)" ]]
}

@test "a flag that would give more than the caller has is refused by name" {
	for flag in --privileged '--cap-add SYS_ADMIN' '--cap-add ALL' '--security-opt systempaths=unconfined'; do
		refused "$flag would give the container more than you have" in_engine "docker run $flag \$IMAGE true"
	done
	refused '--ulimit nofile=901, above your own 900, would' in_engine 'ulimit -n 900; docker run --ulimit nofile=901 $IMAGE true'
	for flag in '--ipc container:c' '--userns ns:/proc/1/ns/user' '--security-opt seccomp=own.json'; do
		refused "does not have $flag" in_engine "docker run $flag \$IMAGE true"
	done
	for value in nofile files=1 nofile=2:1 nofile=x; do
		refused "--ulimit does not take '$value'" in_engine "docker run --ulimit $value \$IMAGE true"
	done
	refused '--rm takes only true or false' in_engine 'docker run --rm=maybe $IMAGE true'
}

@test "exec -u runs as another user, and HOME is the account's" {
	prints 'who() { docker exec "$@" sh -c "echo \$(id -u):\$(id -g):\$HOME; touch /tmp/\$(id -u)"; }
		docker run -d --name c $IMAGE sleep 1000 >&2; docker run -d --name d -u daemon $IMAGE sleep 1000 >&2
		docker exec c sh -c "echo new:x:70:71::/srv:/bin/sh >>/etc/passwd"
		who c; who -u new c; who -u 9:10 -e HOME=/h c; who d; who -u root d' \
		'0:0:/root 70:71:/srv 9:10:/h 1:1:/usr/sbin 0:0:/root'
	refused "no user or group 'absent'" in_engine 'docker run -d --name c $IMAGE sleep 1000; docker exec -u absent c true'
}

@test "labels are a map, inspect takes a type, and logs follows to the end" {
	prints 'docker run -d --name c -l a=1=2 -l b $IMAGE sh -c "echo first; sleep 1; echo last" >&2; docker logs -f c
		docker inspect --type container -f "{{json .Config.Labels}} {{.Config.Labels}} {{index .Config.Labels \"a\"}}" c
		docker inspect --type=image -f "{{.Architecture}}" $IMAGE' 'first last {"a":"1=2","b":""} map[a:1=2 b:] 1=2 arm64'
	refused 'no such container' in_engine 'docker inspect --type container $IMAGE'
}

@test "the engine's --stats, --timeout and --shell-on-failure are for its containers" {
	run -0 crossbox engine --stats -- sh -ec 'docker run --rm $IMAGE python3 -m venv --help >/dev/null
		docker run -d --name c $IMAGE sleep 1000; docker exec c seq 1'
	ran_as twin python3.11:venv "$output"
	ran_as qemu seq "$output"
	run -124 crossbox engine --timeout 1 -- docker run "$IMAGE" sh -c 'trap "" TERM; sleep 100'
	contains "$output" 'which is its --timeout'
	run -3 crossbox engine --shell-on-failure -- sh -c 'docker run --rm $IMAGE true
		docker run --rm -w /w $IMAGE sh -c "echo state >file; exit 3" || { docker ps -aq; exit 3; }' <<<'cat file'
	same "$output" $'crossbox: the command failed with status 3; this shell is in its last container\nstate'
	same "$(crossbox engine --shell-on-failure -- docker run --rm "$IMAGE" true <<<'echo shell')" ''
	[[ -z $(ls -A "$TMPDIR") ]]
}

# machine_image NAME:TAG ARCH PROGRAM
machine_image() {
	fixture tar "$2.tar.gz" "show@755<$3" "unique=$$-$RANDOM"
	IMAGE_CONFIG='{"Cmd": ["/show"], "Labels": {"own": "label"}}' ARCH=$2 publish "$1" "$2.tar.gz"
}

@test "images by digest, for amd64 only and for 32-bit Arm run, also with no skopeo" {
	needs_network
	echo '#include <stdio.h>
		#include <sys/utsname.h>
		int main(void) { struct utsname u; uname(&u); puts(u.machine); }' >show.c
	cc -static show.c -o native
	crossbox run -- cc -static show.c -o foreign
	# write(1, "arm", 3) and exit(0)
	echo '.globl _start; _start: mov r0, #1; adr r1, 1f; mov r2, #3; mov r7, #4; svc 0; mov r0, #0; mov r7, #1; svc 0; 1: .ascii "arm"' |
		tr ';' '\n' | clang --target=armv7-linux-gnueabihf -x assembler -c - -o old.o
	crossbox run -- ld -m armelf_linux_eabi old.o -o old
	machine_image native:1 amd64 native
	machine_image old:1 arm old
	machine_image pypa/manylinux_2_28_aarch64:1 arm64 foreign
	NAME=$REGISTRY/pypa/manylinux_2_28_aarch64
	NAME=$NAME:moved@sha256:$(skopeo inspect --raw "docker://$NAME:1" | sha256sum | cut -c-64)
	export NAME
	crossbox pull skopeo-host
	run -0 --separate-stderr env PATH="$BUILD" crossbox engine -- docker run "$NAME"
	same "$output" aarch64
	contains "$stderr" 'the box crossbox/manylinux_2_28 does its job faster'
	prints 'docker run $REGISTRY/native:1; docker run --name c $REGISTRY/native:1; docker inspect -f {{.Config.Labels.own}} c' 'x86_64 x86_64 label'
	contains "$stderr" 'is only for linux/amd64'
	prints 'docker run --platform linux/arm/v7 $REGISTRY/old:1; DOCKER_DEFAULT_PLATFORM=linux/arm/v7 docker run $REGISTRY/old:1' armarm
	refused 'for architecture arm64' in_engine 'docker run --platform linux/arm64/v8 $REGISTRY/native:1'
	in_engine 'docker rmi $NAME $REGISTRY/native:1; docker rmi --platform linux/arm/v7 $REGISTRY/old:1'
}
