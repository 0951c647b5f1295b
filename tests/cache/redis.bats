#!/usr/bin/env bats
# --cache redis://, against a Redis of the test's own.
# shellcheck disable=SC2016,SC2030,SC2031 # the box's shell expands these; each test has its own server
load ../common

# The server is the program that redis-tools has, under the name that starts it.
setup() {
	enter_work_folder
	PORT=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	ADDRESS=redis://127.0.0.1:$PORT
	ln -s "$(command -v redis-check-rdb)" ../redis-server
	../redis-server --bind 127.0.0.1 --port "$PORT" --save '' --dir .. >../redis.log 3>&- &
	REDIS=$!
	eventually grep -q 'Ready to accept' ../redis.log
	echo '#define VALUE 1' >value.h
	printf '#include "value.h"\nint main(void) { return VALUE; }\n' >main.c
	sleep 0.05
}

teardown() {
	kill "$REDIS" || true
	wait "$REDIS" || true
}

redis() {
	redis-cli -p "$PORT" "$@"
}

# compiles HOW STATUS [OPTION...]: cc1 runs that way, and the program ends so.
compiles() {
	run -0 crossbox run --cache "$ADDRESS" --stats "${@:3}" -- gcc main.c -o main
	ran_as "$1" cc1 "$output"
	run "-$2" crossbox run -- ./main
}

@test "a second builder, with no network of its own, gets nvcc's object from the first" {
	mkdir one two
	echo '__global__ void kernel(int *p) { *p = 1; }' | tee one/a.cu >two/a.cu
	sleep 0.05
	env -C one crossbox run --cache "$ADDRESS" --bind . /src --chdir /src -- nvcc -c a.cu
	run -0 env -C two crossbox run --cache "$ADDRESS" --bind . /src --chdir /src --stats --isolation=none -- nvcc -c a.cu
	ran_as cache cicc "$output"
	cmp one/a.o two/a.o
	same "$(ls two)" $'a.cu\na.o'
}

@test "each state of a header has its entry, and a damaged one is passed over" {
	compiles twin 1
	echo '#define VALUE 2' >value.h && sleep 0.05
	compiles twin 2
	echo '#define VALUE 1' >value.h && sleep 0.05
	compiles cache 1
	for key in $(redis keys 'crossbox:steps-1:*'); do redis lpush "$key" damage; done
	compiles cache 1
}

@test "the password comes from REDISCLI_AUTH, and reaches no build" {
	redis config set requirepass hush
	refused NOAUTH crossbox run --cache "$ADDRESS" -- true
	refused REDISCLI_AUTH crossbox run --cache "redis://:hush@127.0.0.1:$PORT" -- true
	export REDISCLI_AUTH=hush
	ADDRESS+=/3
	compiles twin 1
	compiles cache 1
	same "$(redis dbsize) $(redis -n 3 dbsize)" '0 3'
	run -0 crossbox run --cache "$ADDRESS" -- sh -c 'env; cat /proc/1/cmdline /proc/1/environ | tr "\0" " "'
	lacks "$output" hush
}

@test "a server that is full costs only the cache, and one that is away stops the run" {
	redis config set maxmemory 1
	compiles twin 1
	run -0 crossbox run --cache "$ADDRESS" -- gcc -c main.c
	contains "$output" 'could not keep some results'
	redis shutdown nosave
	refused 'Connection refused' crossbox run --cache "$ADDRESS" -- touch ran
	refused 'no address that crossbox knows' crossbox run --cache rediss://127.0.0.1 -- touch ran
	refused maxmemory crossbox run --cache "$ADDRESS" --cache-size 1G -- touch ran
	same "$(ls)" $'main\nmain.c\nmain.o\nvalue.h'
}

@test "a box file that was found needs an allowance to name a server" {
	export XDG_DATA_HOME=$BATS_TEST_TMPDIR/data
	printf '%s\n' '[box]' 'format = 1' 'from = default' '[run]' "cache = $ADDRESS" >crossbox.ini
	refused 'crossbox allow' crossbox run -- true
	crossbox allow
	crossbox run -- gcc -S main.c
	same "$(redis dbsize)" 1
}

@test "an address without a port means 6379, here in a network of the test's own" {
	run -0 unshare -Urn bash -ec 'python3 -c "import fcntl, socket, struct
fcntl.ioctl(socket.socket(), 0x8914, struct.pack(\"16sH22x\", b\"lo\", 1))"
		../redis-server --bind 127.0.0.1 --save "" --dir .. >../own.log 3>&- &
		trap "kill $!" EXIT
		timeout 60 sh -c "until grep -q Ready ../own.log; do sleep 0.1; done"
		crossbox run --cache redis://127.0.0.1 -- gcc -S main.c
		redis-cli dbsize'
	same "${lines[-1]}" 1
}
