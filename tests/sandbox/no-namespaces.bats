#!/usr/bin/env bats
# Without namespaces a build sees what it sees with them.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

setup() {
	enter_work_folder
}

prepare_folder() {
	cat >look.c <<-'END'
		#include <stdio.h>
		#include <stdlib.h>
		#include <sys/stat.h>
		int main(int count, char **words)
		{
			struct stat status = {0};
			int result = stat(words[1], &status);
			printf("%d %o %s\n", result, status.st_mode, realpath(words[1], 0) ?: "");
		}
	END
	cat >servers.py <<-'END'
		#!/usr/bin/python3
		import os, socket
		for family, address in (2, ("", 0)), (1, "/tmp/socket"), (1, "socket"), (1, "\0crossbox-%d" % os.getpid()):
		    server, client = socket.socket(family), socket.socket(family)
		    server.bind(address)
		    server.listen()
		    client.connect(server.getsockname())
		    client.send(b"heard")
		    print(server.accept()[0].recv(9), address if "socket" in address else "", address == server.getsockname())
		os.remove("socket"), os.remove("/tmp/socket")
	END
	printf '#!/usr/bin/env bash\necho "$0 $1"\n' >script.sh
	echo 'echo no first line' >plain-text
	chmod +x servers.py script.sh plain-text
	ln -s /usr/lib/os-release to-system
	touch a.cu
	grep -v '^#' "$PROJECT/tests/support/looks" |
		awk 'NR == 1 { count = split($0, paths); next }
			!/(^|[ "])@/ || /-d @[0-9]/ { print; next }
			{ for (i = 1; i <= count; i++) { line = $0; gsub(/@echo/, "\1", line); gsub(/@/, paths[i], line); gsub(/\1/, "@echo", line); print line } }' >commands
}

@test "200 commands that look at files, the system and built programs print the same in every mode" {
	test -e /usr/include/seccomp.h
	prepare_folder
	(($(wc -l <commands) >= 200))
	for mode in "${MODES[@]}"; do
		rm -f look look-static
		crossbox run $mode -- bash -c 'gcc look.c -o look && gcc -static look.c -o look-static &&
			while read -r line <&9; do echo "$ $line"; bash -c "$line" 9<&- </dev/null 2>&1; echo "$?"; done 9<commands' >../seen
		[[ -e ../first ]] || cp ../seen ../first
		diff -U2 ../first ../seen
	done
	contains "$(<../first)" $'$ ./look /usr/include/seccomp.h\n-1 0'
	same "$(grep -c heard ../first)" 4
}

@test "a bind shows at any path, and a root is used where it lies" {
	mkdir -p data root/bin
	echo shown >data/file
	same "$(restricted docker crossbox run --hostname arm --bind data /opt/my/data --chdir /opt/my -- \
		sh -c 'cat data/file; ls /opt; uname -n; /bin/pwd; touch data/new' | xargs)" 'shown my arm /opt/my'
	test -e data/new
	echo 'int main(void) { return 7; }' | crossbox run -- gcc -static -x c - -o root/bin/program
	run -7 restricted docker crossbox run --root root -- /bin/program
}

@test "Python's tools are twins there too, and objects with debug information are the same" {
	echo '__global__ void k(float *x) { *x = sinf(*x); }' >k.cu
	run -0 restricted docker crossbox run --stats -- sh -c 'python3 -m pip --version && nvcc -G -c k.cu -o without.o'
	ran_as twin python3.11 "$output"
	lacks "$output" qemu
	mv without.o kept.o
	crossbox run -- nvcc -G -c k.cu -o without.o
	cmp kept.o without.o
}

@test "a folder that is shown twice has the name under which the command started" {
	mkdir -p twice/sub && cd twice
	for isolation in namespace none; do
		same "$(crossbox run --isolation=$isolation --bind . /src --chdir /src -- sh -c 'cd sub; /bin/pwd -P')" /src/sub
		same "$(crossbox run --isolation=$isolation --bind . /src -- /bin/pwd -P)" "$(pwd -P)"
	done
}
