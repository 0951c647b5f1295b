#!/usr/bin/env bats
# A box is an installed system: its packages' scripts have run.
# shellcheck disable=SC2016 # the box's shell expands these
load ../common

setup() {
	enter_work_folder
}

teardown() {
	make_removable
}

@test "su works, the loader has a cache of all layers, and there is a loopback device" {
	contains "$(crossbox run --uid 0 -- su root -c id)" 'uid=0(root)'
	same "$(crossbox run -- python3 -c 'from ctypes.util import find_library as f; print(f("sqlite3"), f("cudart"))')" \
		'libsqlite3.so.0 libcudart.so.13'
	lacks "$(crossbox run -- ldconfig -p)" libcuda.so
	for mode in "${MODES[@]}"; do
		# shellcheck disable=SC2086 # two options
		same "$(crossbox run $mode -- cat /sys/class/net/lo/type)" 772
	done
}

@test "dpkg's database is sound, and names the compilers that run" {
	run -0 --separate-stderr crossbox run -- sh -ec 'dpkg --audit; apt-get -qq check
		dpkg-query -W -f "\${Version}\n" gcc-12 binutils | cut -d- -f1; gcc -dumpfullversion; ld --version | sed "s/.* //; q"'
	same "${#lines[@]} ${lines[1]} ${lines[0]}" "4 ${lines[2]} ${lines[3]}"
}

@test "a package of --with is installed as apt would, once for all boxes of that system" {
	needs_network
	run -0 --separate-stderr crossbox run --with gawk --with sudo --uid 0 -- sh -ec 'readlink -f /usr/bin/awk; sudo id -u; getent group sudo
		update-alternatives --query awk | grep Status; dpkg --audit; dpkg -r gawk >/dev/null; readlink -f /usr/bin/awk'
	same "$(xargs <<<"$output")" '/usr/bin/gawk 0 sudo:x:27: Status: auto /usr/bin/mawk'
	run -0 crossbox run --box debian12 --with gawk --with sudo -- readlink -f /usr/bin/awk
	lacks "$output" installing
	same "${lines[-1]}" /usr/bin/gawk
}

@test "an alternative can have a manual page, as Java's has" {
	crossbox run --uid 0 --scratch /usr -- update-alternatives --install /usr/bin/one one /usr/bin/true 1 \
		--slave /usr/share/man/man1/one.1.gz one.1.gz /etc/passwd
}

@test "the links of certificates are as their script has made them, which Java's looks for" {
	run -0 crossbox run -- find /etc/ssl/certs -name '*.pem' -lname '/usr/share/ca-certificates/*'
	contains "$output" ISRG_Root_X1.pem
}

@test "a folder of the box can be renamed, by an emulated program and by a twin" {
	needs_overlay
	run -0 --separate-stderr crossbox run -- sh -ec 'cd /usr/share; list() { cd "$1"; find . -printf "%p %m %T@ %l\n" | sort | cksum; }
		(list perl); python3 -c "import os; os.rename(\"perl\", \"one\", src_dir_fd=os.open(\".\", 0))"; (list one)
		(list doc); cmake -E rename doc ../two; (list ../two); ls -d perl doc .crossbox* || :
		perl -e "print rename(\"/usr/include\", \"/tmp/include\") ? 0 : 0 + \$!"; test -e /usr/include/stdio.h'
	same "${#lines[@]} ${lines[0]} ${lines[2]} ${lines[4]}" "5 ${lines[1]} ${lines[3]} 18"
}
