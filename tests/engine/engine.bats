#!/usr/bin/env bats
# crossbox engine, and Docker's command line behind it.
# shellcheck disable=SC2016 # other shells expand these
load ../common
load ../support/store-helpers
load ../support/engine

leaves_nothing() {
	[[ -z $(ls -A "$TMPDIR") ]] && ! marker_runs "$1"
}

@test "run gives an Arm machine as root, with streams and status, and no host folder" {
	run -3 --separate-stderr in_engine 'echo in | docker run --rm -i -w /new/folder $IMAGE sh -c "
		cat; uname -m; id -u; pwd; test ! -e $PWD; echo fault >&2; exit 3"'
	same "$(xargs <<<"$output")" 'in aarch64 0 /new/folder'
	# shellcheck disable=SC2154 # run sets it
	contains "$stderr" fault
	same "$(in_engine 'echo unread | podman run --rm $IMAGE cat; docker ps -aq')" ''
	run -127 in_engine 'docker run $IMAGE absent'
	run -7 crossbox engine -- sh -c 'exit 7'
}

@test "variables, volumes, the user and the network are as the flags say" {
	mkdir data
	printf '%s\n' '# comment' 'FILE=from file' 'PASSED' >variables
	export PASSED=passed OTHER=other SECRET=secret
	run -0 --separate-stderr crossbox engine --env ALL=all -- docker run --rm -eA=1 --env OTHER --env UNSET --env-file variables \
		-v "$PWD/data:/data" --mount "type=bind,src=$PWD,dst=/ro,readonly" -v ./made:/made:z -u 7:8 -h name \
		--network none --entrypoint sh "$IMAGE" -ec 'echo $A $OTHER ${UNSET-no} $FILE $PASSED ${SECRET-no} $ALL
			echo $(id -u):$(id -g) $(uname -n) $(grep -c : /proc/net/dev); touch /data/file /made/file /tmp/file
			! touch /ro/file'
	same "$(xargs <<<"$output")" '1 other no from file passed no all 7:8 name 1'
	ls data/file made/file
}

@test "exec and cp share the root and /tmp of a running container, as cibuildwheel needs" {
	mkdir -p tree/below out
	echo one >tree/below/file
	ln -s below/file tree/link
	run -0 in_engine 'docker version -f "{{json .}}" | jq -r .Server.ApiVersion
		docker image inspect $IMAGE --format "{{.Os}}/{{.Architecture}}"
		docker create --name c --interactive --volume=/:/host --platform=linux/arm64 --pull=never $IMAGE bash >/dev/null
		docker cp tree c:/var
		coproc docker start --attach --interactive c
		pid=$COPROC_PID
		ask() { echo "$1" >&"${COPROC[1]}"; read -t 120 -r answer <&"${COPROC[0]}"; echo "$answer"; }
		ask "cat /var/tree/link"
		ask "cat /host$PWD/tree/link"
		echo two | docker exec -i c sh -c "cat >/tmp/shared"
		ask "cat /tmp/shared"
		docker exec -e A=three -w /var c sh -c "echo \$A >tree/new"
		docker cp c:/var/tree/. out
		echo "exit 5" >&"${COPROC[1]}"
		wait "$pid" || echo $?
		docker cp c:/tmp/shared late
		docker rm --force -v c'
	same "$(but_for_overlay "$output" | xargs) $(cat out/new out/link late | xargs)" '1.41 linux/arm64 one one two 5 c three one two'
	same "$(readlink out/link)" below/file
}

@test "cp onto the file that a volume already shows leaves it whole, and a mounted file stays mounted" {
	mkdir dist
	echo precious | tee dist/a.whl one >mounted
	echo new >new
	run -0 --separate-stderr in_engine 'docker run -d --name c -v "$PWD:/w" -v "$PWD/mounted:/file" $IMAGE sleep 100 >/dev/null
		docker cp c:/w/one .; docker cp one c:/w/; docker cp c:/w/dist .; docker cp dist/. c:/w/dist/inner
		docker cp new c:/file; cat mounted
		docker cp c:/w/one mounted; docker exec c cat /file'
	same "$(cat one dist/a.whl dist/inner/a.whl | xargs) $(xargs <<<"$output")" 'precious precious precious new precious'
	same "$(ls -A dist/inner)" a.whl
}

@test "a cp that fails leaves the old file" {
	echo old >file
	run in_engine 'docker run --name c $IMAGE sh -c "head -c 3000000 /dev/zero >/file"
		trap "" XFSZ; ulimit -f 1000; docker cp c:/file .'
	contains "$output" 'File too large'
	same "$(ls -A) $(<file)" 'file old'
}

@test "a volume of / shows the project, the output and the engine's binds, and nothing else" {
	mkdir ../{hidden,bound}
	touch own ../{hidden,bound}/file
	run -0 --separate-stderr crossbox engine --ro-bind ../bound /bound -- sh -c 'docker run -v /:/host $IMAGE sh -c "
		cd /host$PWD/..; find . -type f; ls; ! touch new && touch out/a work/b"' --output-dir ../out
	same "$(sort <<<"$output" | xargs)" './bound/file ./work/own bound out work'
	ls ../out/a b
}

@test "a container has a network of its own, without the host's loopback" {
	needs_network
	start_listeners "$TMPDIR/socket"
	export TCP
	run ! in_engine 'docker run $IMAGE bash -c "for host in 127.0.0.1 10.0.2.2; do timeout 5 bash -c \"echo >/dev/tcp/\$host/$TCP\" && exit; done"'
	in_engine 'docker run --network host $IMAGE bash -c "echo >/dev/tcp/127.0.0.1/$TCP"'
	eventually grep -q tcp "$REACHED"
	same "$(grep -c tcp "$REACHED")" 1
	in_engine 'docker run -v .:/w $IMAGE pip download -q --no-deps -d /w six'
	ls six-*
}

@test "a file of variables may begin with a byte order mark, and one in UTF-16 is refused" {
	printf '\xef\xbb\xbfA=1\r\nB=2\r\n' >marked
	iconv -f UTF-8 -t UTF-16 marked >wide
	same "$(in_engine 'docker run --env-file marked $IMAGE printenv A B' | xargs)" '1 2'
	refused 'save it as UTF-8' in_engine 'docker run --env-file wide $IMAGE true'
}

@test "a program that a container builds runs there, also through exec, and tools are twins" {
	echo 'int main(void) { return 9; }' >main.c
	run -9 in_engine 'docker run -dit --name c -v .:/w -w /w $IMAGE
		docker exec c cc main.c -o /tmp/main
		docker exec c /.crossbox/dispatch --which /usr/bin/make
		docker exec c /tmp/main'
	contains "$output" twin
}

@test "a container is created, runs, stops and starts again, with its files" {
	run -0 --separate-stderr in_engine 'state() { docker inspect -f "{{.State.Status}}:{{.State.ExitCode}}" c; }
		id=$(docker create --name c $IMAGE sh -c "echo run >>/runs; cat /runs; exec sleep 1000"); state
		docker start ${id::8}; state; docker ps --format "{{.Names}}"
		until docker exec c test -s /runs; do :; done
		docker exec c sleep 1000 & until docker exec c sh -c "grep -slx sleep /proc/*/comm | sed -n 2p | grep -q ."; do :; done
		docker stop c; wait $! || echo $?; state; docker wait c
		docker start c; until [[ $(docker logs c | wc -l) == 3 ]]; do :; done; docker kill c; state'
	same "$(xargs <<<"$output")" 'created:0 c running:0 c c 137 exited:143 143 c c exited:137'
}

@test "a signal to docker run reaches the program, and --tty gives it a terminal" {
	run -0 --separate-stderr in_engine 'docker run -v .:/w $IMAGE sh -c "trap \"exit 4\" TERM; touch /w/ready; sleep 1000 & wait" &
		until [[ -e ready ]]; do sleep 0.1; done; kill $!; wait $! || echo $?
		docker run -t $IMAGE bash -c "test -t 1 && : </dev/tty && echo terminal"'
	same "$(tr -d '\r' <<<"$output" | xargs)" '4 terminal'
	refused 'not a TTY' in_engine 'docker run -it $IMAGE true </dev/null'
}

@test "nothing outlives the command, even if the engine is killed" {
	mark=engine-$$-$RANDOM
	in_engine "docker run -d \$IMAGE sh -c 'sleep 1000; : $mark'; docker create \$IMAGE"
	leaves_nothing "$mark"
	MARK=$mark crossbox engine -- sh -c 'docker run -d -v .:/w $IMAGE sh -c "touch /w/ready; sleep 1000; : $MARK"; exec sleep 1000' 3>&- &
	engine=$!
	eventually test -e ready
	marker_runs "$mark"
	kill -9 "$engine"
	eventually leaves_nothing "$mark"
}

@test "links that a container has made lead cp nowhere else" {
	mkdir out host
	echo secret >host/file
	in_engine 'docker run --name c $IMAGE sh -c "mkdir /a /b /b/way; ln -s $PWD/host /a/way; echo new >/b/way/file"
		docker cp c:/a/. out'
	refused 'only one of it' in_engine 'docker run --name c $IMAGE sh -c "mkdir -p /b/way; echo new >/b/way/file"; docker cp c:/b/. out'
	refused 'cannot copy c:/way/file' in_engine 'docker run --name c $IMAGE ln -s $PWD/host /way; docker cp c:/way/file stolen'
	same "$(<host/file)" secret
}

@test "what crossbox does not have is refused by name" {
	refused 'does not have the flag -p' in_engine 'docker run -ip 80:80 $IMAGE true'
	refused "does not have the command 'swarm'" in_engine 'docker swarm init'
	refused "no network 'mine'" in_engine 'docker run --network mine $IMAGE true'
	refused 'is for linux/arm64, not for linux/amd64' in_engine 'docker run --platform linux/amd64 $IMAGE true'
	refused "cannot evaluate 'range .'" in_engine 'docker version -f "{{range .}}"'
	refused "unknown box 'absent'" in_engine 'docker run crossbox/absent true'
	refused 'the name c is in use' in_engine 'docker create --name c $IMAGE; docker create --name c $IMAGE'
	refused 'is not running' in_engine 'docker create --name c $IMAGE; docker exec c true'
	refused 'stop it first' in_engine 'docker run -dit --name c $IMAGE; docker rm c'
	refused 'no such container: c' in_engine 'docker exec c true'
	ln -s "$BUILD/crossbox" docker
	refused 'only while an engine runs' ./docker ps
}

@test "without namespaces a container is refused, with the way round" {
	refused 'refuses namespaces' restricted docker crossbox engine -- docker run "$IMAGE" true
}

@test "a real image keeps its variables, folder and entry point, and is downloaded once" {
	echo '#include <stdio.h>
		#include <stdlib.h>
		int main(int, char **v) { printf("%s %s", getenv("A"), getenv("PWD")); while (*++v) printf(" %s", *v); puts(""); }' >show.cc
	crossbox run -- c++ -static show.cc -o show
	fixture tar base.tar.gz 'opt/show@755<show' "unique=$$-$RANDOM"
	fixture tar more.tar.gz "more=$$-$RANDOM"
	export IMAGE_CONFIG='{"Env": ["PATH=/opt", "A=image"], "WorkingDir": "/opt", "Entrypoint": ["show", "entry"], "Cmd": ["usual"]}'
	publish base:1 base.tar.gz
	publish more:1 base.tar.gz,more.tar.gz
	refused 'no such image' in_engine 'docker image inspect $REGISTRY/base:1'
	run -0 --separate-stderr in_engine 'docker run $REGISTRY/base:1; docker run --pull=always -e A=own -w / $REGISTRY/base:1 given
		docker run --entrypoint show $REGISTRY/more:1'
	same "$output" $'image /opt entry usual\nown / entry given\nimage /opt'
	contains "$stderr" 'Copying blob'
	same "$(requests "$(sha256 base.tar.gz)")" 1
	IMAGE_CONFIG='{"Cmd": ["/opt/show", "moved"], "Env": ["A=new"]}' publish base:1 base.tar.gz
	same "$(in_engine 'docker run $REGISTRY/base:1; docker pull $REGISTRY/base:1 >&2; docker run $REGISTRY/base:1')" \
		$'image /opt entry usual\nnew / moved'
	stop_server
	in_engine 'docker run $REGISTRY/base:1; docker rmi $REGISTRY/base:1 $REGISTRY/more:1'
	refused 'no such image' in_engine 'docker run --pull=never $REGISTRY/base:1'
}

@test "a toolkit in an image gets its twins, also without a package" {
	needs_network
	crossbox run -- sh -ec 'mkdir -p root/usr/local/cuda-13.0/bin root/lib; ln -s cuda-13.0 root/usr/local/cuda
		cp /usr/local/cuda/bin/nvcc /usr/local/cuda/bin/ptxas root/usr/local/cuda/bin
		cd /usr/lib/aarch64-linux-gnu; cp -L ld-linux-aarch64.so.1 libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0 libstdc++.so.6 libgcc_s.so.1 "$OLDPWD/root/lib"'
	tar -C root -c . | gzip -1 >toolkit.tar.gz
	publish toolkit:1 toolkit.tar.gz
	run -0 in_engine 'docker run $REGISTRY/toolkit:1 /usr/local/cuda/bin/ptxas --version'
	first=$output
	rm -r "${WWW:?}"/*
	run ! in_engine 'docker pull $REGISTRY/toolkit:1'
	run -0 in_engine 'docker run $REGISTRY/toolkit:1 /.crossbox/dispatch --which /usr/local/cuda/bin/ptxas; docker rmi $REGISTRY/toolkit:1'
	contains "$first" V13.0.88
	contains "$output" 'both are nvidia-cuda-nvcc 13.0.88'
}
