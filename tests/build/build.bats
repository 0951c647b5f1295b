#!/usr/bin/env bats
# crossbox build, and Docker's commands for its images.
# shellcheck disable=SC2016 # for the steps' shell
load ../common
load ../support/busybox
load ../support/images

setup_file() {
	[[ $EUID == 0 ]] || grep -qE "^($(id -un)|$EUID):" /etc/subuid || skip 'this user has no subordinate ids'
	cd "$BATS_FILE_TMPDIR" || return
	# Not all files of built images are the user's, so they get a store apart.
	mkdir -p store/v1
	cp -al "$CROSSBOX_STORE"/v1/{layers,resolved,locks} store/v1
	export CROSSBOX_STORE=$PWD/store
	mkdir base
	busybox_for aarch64 base/arm64
	busybox_for x86_64 base/amd64
	printf '%s\n' 'FROM scratch' 'ARG TARGETARCH' 'COPY $TARGETARCH /bin/busybox' 'RUN ["/bin/busybox", "--install", "-s", "/bin"]' >base/Dockerfile
	crossbox build -q -t base base
	crossbox build -q -t native --platform linux/amd64 base
}

teardown_file() {
	stop_registry
	[[ $CROSSBOX_STORE != "$BATS_FILE_TMPDIR"/* ]] || crossbox gc --all
}

setup() {
	enter_work_folder
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	mkdir "$TMPDIR"
}

docker() {
	crossbox engine -- docker "$@"
}

@test "stages, arguments, mounts, here-documents and .dockerignore work, and owners are kept" {
	mkdir other
	echo kept | tee kept ignored >other/far
	echo ignored >.dockerignore
	echo 'the password' >../secret
	cat >Dockerfile <<-'END'
		FROM --platform=$BUILDPLATFORM native AS tool
		ARG TARGETARCH WORD=unset
		RUN echo "$(uname -m) $TARGETARCH $WORD" >/said
		FROM base AS unused
		RUN false
		FROM base
		SHELL ["/bin/sh", "-euc"]
		COPY --from=tool /said /
		COPY --from=other --chown=12:34 far /
		RUN --mount=type=bind,target=/source --mount=type=secret,id=one --mount=type=secret,id=two <<SCRIPT
		uname -m >>/said; ls /source | xargs >>/said; cat /run/secrets/one /run/secrets/two | wc -w >>/said
		grep -w "$(hostname)" /etc/hosts
		chown 1000:65534 /said; chmod 4750 /said
		SCRIPT
	END
	TWO='another password' crossbox build -q --build-arg WORD='a, b' --build-context other=other --secret id=one,src=../secret \
		--secret id=two,env=TWO --label a=b -t app -o type=tar,dest=../files.tar .
	same "$(tar -xOf ../files.tar said | xargs)" 'x86_64 arm64 a, b aarch64 Dockerfile kept other 4'
	same "$(tar --numeric-owner -tvf ../files.tar said far | awk '{ print $1, $2 }' | xargs)" '-rw-r--r-- 12/34 -rwsr-x--- 1000/65534'
	lacks "$(tar -tf ../files.tar; docker inspect app)" crossbox
	same "$(docker image inspect --format '{{.Config.Labels}} {{.Architecture}}' app)" 'map[a:b] arm64'
	same "$(grep -rlsE '(the|another) password' "$CROSSBOX_STORE/builds-1" "$TMPDIR" || :)" ''
	same "$(ls "$TMPDIR")" ''
}

@test "a cache mount lasts from build to build, and a step is cached until --no-cache" {
	printf '%s\n' 'FROM base AS work' 'RUN --mount=type=cache,target=/c echo x >>/c/runs; cp /c/runs /' 'FROM scratch' 'COPY --from=work /runs /' >Dockerfile
	crossbox build -q -o one .
	crossbox build -q -o type=local,dest=two .
	crossbox build -q --no-cache -o 'a, b' .
	same "$(cat {one,two,'a, b'}/runs | xargs)" 'x x x x'
	[[ -O one/runs ]]
}

@test "a step runs again when a file that it binds has changed, and sees no ignored one" {
	printf '%s\n' 'FROM base AS work' 'RUN --mount=target=/d cat /d/*.txt >/all' 'FROM scratch' 'COPY --from=work /all /' >other
	echo '**/private*' >other.dockerignore
	echo hidden >private.txt
	for word in one two three four; do
		echo $word >public.txt
		[[ $word != three ]] || sed -i s/mount=/mount=type=bind,/ other
		crossbox build -q -f other -o ../out .
		same "$(<../out/all)" $word
	done
}

@test "--output has the last step's files, also when that step is cached" {
	printf '%s\n' 'FROM base' 'RUN echo last >/last' 'ONBUILD RUN echo later >/last' 'RUN echo very >>/last' >Dockerfile
	for folder in ../first ../second; do
		crossbox build -q -o $folder .
		same "$(xargs <$folder/last)" 'last very'
	done
}

@test "a context replaces a base that an argument names" {
	printf '%s\n' 'ARG BASE="other" BASE_2=base' 'FROM $BASE' 'FROM $BASE_2' 'FROM ${BASE} AS only' 'COPY --from=0 /bin/busybox /0' \
		'COPY --from=1 /bin/busybox /1' 'RUN uname -m >/machine' >Dockerfile
	crossbox build --offline --build-context other=docker-image://base -o files .
	same "$(<files/machine)" aarch64
	sed -i 's/{BASE}/{BASE}:1/' Dockerfile
	refused 'give the whole name in one ARG' crossbox build --offline --build-context other:1=docker-image://base .
}

@test "a failed step shows its output, its status and the way to a shell in it" {
	printf '%s\n' 'FROM base' 'ENV WORD=set' 'RUN echo it says so; touch /half; exit 125' >Dockerfile
	run -1 crossbox build -q -t 'never' .
	contains "$output" 'it says so'
	contains "$output" 'status 125'
	run -1 sh -c "$(sed -n 's/.*for a shell in it: //p' <<<"$output")" <<<'echo "$WORD-$(ls /half)"'
	contains "$output" 'set-/half'
	lacks "$(docker images)" never
}

@test "wrong input is refused with its cause" {
	refused 'has no Dockerfile' crossbox build .
	echo 'FROM crossbox/debian21' >Dockerfile
	refused "did you mean 'debian12'" crossbox build .
	echo 'FROM crossbox/cuda$V' >Dockerfile
	refused 'give the whole of it' crossbox build .
	echo 'FROM base' >Dockerfile
	refused "cannot be called 'App'" crossbox build -t App .
	refused 'no name to push' crossbox build --push .
	refused 'names no folder' crossbox build -o type=local .
	refused 'cannot run the platform' crossbox build --platform linux/s390x .
	printf '%s\n' 'FROM base' 'COPY absent /' >Dockerfile
	run -125 crossbox build .
	contains "$output" absent
}

@test "a user without subordinate ids is told how to get them" {
	echo 'FROM base' >Dockerfile
	refused 'usermod --add-subuids' unshare --user --map-user=54321 --map-group=54321 crossbox build .
}

@test "a step does not reach this machine's loopback, unless the build is given its network" {
	start_registry
	printf '%s\n' 'FROM base' "RUN wget -q -O- http://$REGISTRY/v2/ || wget -q -T2 -O- http://10.0.2.2:${REGISTRY#*:}/v2/" >Dockerfile
	run -1 crossbox build .
	crossbox build --network host .
	sed -i 's/RUN/RUN --network=host/' Dockerfile
	run ! crossbox build .
	stop_registry
	contains "$output" 'give the build --network host'
}

@test "a signal ends the build, and leaves no process, mount, file or image" {
	local build signal
	printf '%s\n' 'FROM base' "RUN echo began; sleep 9$$" >Dockerfile
	for signal in TERM INT; do
		env --default-signal crossbox build -t half . &>../log 3>&- &
		build=$!
		eventually grep -qx began ../log
		kill -$signal $build
		wait $build && false
		fails pgrep -f "sleep 9$$"
		lacks "$(cat /proc/self/mounts; docker images)" half
		same "$(ls "$TMPDIR")$(jq -r '.[].id' "$CROSSBOX_STORE"/builds-1/storage/*-containers/containers.json)" ''
	done
}

@test "the engine builds, lists, tags, runs, saves, loads and removes" {
	printf '%s\n' 'FROM base' 'ENV WORD=one' 'CMD echo $WORD $(uname -m)' >Dockerfile
	crossbox engine -- sh -ec 'docker buildx create --use; docker buildx build --load --progress plain --provenance=false -t own/app:1 .
		docker tag own/app:1 second; sed -i s/one/two/ Dockerfile; docker build --pull=false -t own/app:1 -f - . <Dockerfile' >&2
	same "$(docker run --rm own/app:1) $(docker run --rm second)" 'two aarch64 one aarch64'
	same "$(docker images --format '{{.Repository}}:{{.Tag}}' 'own/*')" own/app:1
	docker save -o ../saved.tar second
	docker rmi second
	lacks "$(docker images)" second
	same "$(docker load <../saved.tar)" 'Loaded image: second:latest'
	same "$(docker run --rm second)" 'one aarch64'
	same "$(docker run --rm native uname -m 2>/dev/null)" x86_64
}

@test "two platforms make one list, in a registry and in an archive" {
	start_registry
	crossbox build -q --platform linux/amd64,linux/arm64 -t "$REGISTRY/both" --push -o type=oci,dest=list.tar -o files "$BATS_FILE_TMPDIR/base"
	docker tag base "$REGISTRY/one:1"
	docker push "$REGISTRY/one:1"
	for image in "docker://$REGISTRY/both" oci-archive:list.tar; do
		same "$(skopeo inspect --raw "$image" | jq -r '.manifests[].platform.architecture' | xargs)" 'amd64 arm64'
	done
	same "$(skopeo inspect --config "docker://$REGISTRY/one:1" | jq -r .architecture)" arm64
	same "$(docker run --rm "$REGISTRY/both" uname -m) $(docker run --rm --platform linux/amd64 "$REGISTRY/both" uname -m)" 'aarch64 x86_64'
	docker rmi "$REGISTRY/both"
	id=$(crossbox build -q -t "$REGISTRY/one:1" --label other=1 "$BATS_FILE_TMPDIR/base")
	docker pull "$REGISTRY/one:1"
	contains "$(docker images --format '{{.Repository}} {{.ID}}')" "<none> ${id:7:12}"
	same "$(docker load -i list.tar)" "Loaded image: $REGISTRY/both:latest"
	docker rmi "$REGISTRY/both"
	printf '%s\n' "FROM $REGISTRY/both" 'RUN uname -m >/machine' >Dockerfile
	crossbox build -q --platform linux/arm64,linux/amd64 -o files .
	stop_registry
	same "$(cat files/linux_{amd,arm}64/machine | xargs)" 'x86_64 aarch64'
}

@test "the steps of a build with --gpu reach the driver and the runtime's twin" {
	mkdir ../driver
	cc -shared -fPIC "$PROJECT/tests/gpu/own/driver.c" -o ../driver/libcuda.so.1
	echo '#include <stdio.h>
		extern "C" int cuDriverGetVersion(int *);
		int main() { int driver; cuDriverGetVersion(&driver); printf("%d %s", driver, cudaGetErrorName(cudaSuccess)); }' >main.cu
	crossbox run -- bash -ec 'nvcc -cudart shared main.cu -lcuda; mkdir lib; cd lib
		cp -L $CUDA_HOME/lib/libcudart.so.13 /lib/aarch64-linux-gnu/{ld-linux-aarch64.so.1,lib{c.so.6,m.so.6,dl.so.2,rt.so.1,pthread.so.0,gcc_s.so.1,stdc++.so.6}} .'
	printf '%s\n' 'FROM base' 'COPY . /' 'RUN /a.out >/said' >Dockerfile
	CROSSBOX_GPU_DRIVER=../driver crossbox build --gpu -o ../files .
	same "$(<../files/said)" '99000 cudaSuccess'
}

@test "a shipped box is a base with twins, and --cache compiles only the file that has changed" {
	echo 'int one(void); int main(void) { return one(); }' >main.c
	echo 'int one(void) { return 0; }' >one.c
	printf '%s\n' 'ARG BASE=crossbox/debian12' 'FROM $BASE' 'COPY *.c /src/' 'RUN cd /src && gcc main.c one.c -o /app && /app' >Dockerfile
	run -0 crossbox build --cache ../cache --stats .
	ran_as twin cc1 "$output"
	contains "$output" '0 hit, 5 kept'
	echo 'int two;' >>one.c
	run -0 env CROSSBOX_EXEC=trace crossbox build --cache ../cache --stats .
	contains "$output" '2 hit, 3 kept'
	run -0 crossbox build --no-cache --emulate --stats .
	ran_as qemu cc1 "$output"
	crossbox build --pull .
	start_registry
	docker tag base "$REGISTRY/gone"
	stop_registry
	echo "COPY --from=$REGISTRY/gone /bin/busybox /" >>Dockerfile
	run -125 crossbox build --pull .
	contains "$output" 'connection refused'
}
