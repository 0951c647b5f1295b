#!/usr/bin/env bats
# A box file's [run], and the allowance that a found file needs to reach the host.
# shellcheck disable=SC2016,SC2030,SC2031 # the box's shell expands these; each test has its own home
load ../common

setup() {
	export CROSSBOX_STORE=${CROSSBOX_STORE:-${XDG_CACHE_HOME:-$HOME/.cache}/crossbox}
	export HOME=$BATS_TEST_TMPDIR/home SECRET=known
	unset XDG_DATA_HOME XDG_STATE_HOME
	mkdir -p "$HOME/project"
	cd "$HOME/project" || return
}

# write FILE FROM LINE...: the lines are those of [run], from line 5 on.
write() {
	printf '%s\n' '[box]' 'format = 1' "from = $2" '[run]' "${@:3}" >"$1"
}

reads_secret() {
	same "$(crossbox run "$@" -- printenv SECRET)" known
}

@test "[run] gives options to a run, and the command line outranks it" {
	mkdir data sub && echo inside >data/file
	write box.ini default 'hostname = builder' "env = SECR* A=file 'B=two words'" 'ro-bind = data /data' \
		'chdir = sub' 'timeout = 100' 'net = no'
	same "$(crossbox run --box box.ini -- sh -c 'echo $(uname -n) $SECRET $A $B $(cat /data/file) ${PWD##*/}')" \
		'builder known file two words inside sub'
	same "$(crossbox run --box box.ini --hostname own --env A=line -- sh -c 'echo $(uname -n) $A')" 'own line'
	write heir.ini box.ini 'hostname = heir'
	same "$(crossbox run --box heir.ini -- sh -c 'echo $(uname -n) $A')" 'heir file'
}

@test "a bad line of [run] is named" {
	local case
	for case in "nett = yes|did you mean 'net'?" 'net = perhaps|unknown net' 'memory = lots|give a size' \
		'bind = /tmp|in pairs' "exec = trac|did you mean 'trace'?"; do
		write crossbox.ini default "${case%|*}"
		refused "${case#*|}" crossbox run -- true
		refused crossbox.ini:5: crossbox allow
	done
	write box.ini default 'persist = state'
	refused persist crossbox verify --box box.ini -- true
	refused persist crossbox matrix --box box.ini -- true
}

@test "each key that reaches the host stops a found file, and no other does" {
	local line
	for line in 'net = yes' 'top = on' 'env = A=b' 'bind = . /mnt' 'ro-bind = /etc /mnt' 'persist = state' \
		'isolation = none' 'uid = 0' 'uid = 00'; do
		write crossbox.ini default "$line"
		refused "crossbox.ini:5: '$line' reaches the host" crossbox run -- touch ran
	done
	same "$(ls)" crossbox.ini
	write crossbox.ini default 'net = no' 'top = no' 'isolation = namespace' 'uid = 7' 'hostname = own' 'emulate = yes'
	same "$(crossbox run -- sh -c 'echo $(id -u) $(uname -n)')" '7 own'
	contains "$(crossbox allow 2>&1)" 'needs no allowance'
	write crossbox.ini default 'top = yes'
	crossbox run --top -- true
}

@test "every verb that runs something asks, and allow lasts until it is revoked" {
	write crossbox.ini default 'env = SECRET'
	refused "crossbox allow $PWD/crossbox.ini" crossbox run -- true
	refused 'crossbox allow' crossbox shell
	refused 'crossbox allow' crossbox verify -- true
	refused 'crossbox allow' crossbox which gcc
	crossbox pull
	reads_secret --box crossbox.ini
	mkdir sub && cd sub
	contains "$(crossbox allow 2>&1)" 'env = SECRET'
	reads_secret
	crossbox allow --revoke ..
	refused 'is not allowed' crossbox run -- true
	refused 'only a file named crossbox.ini' crossbox allow other.ini
	refused 'cannot read the box file' crossbox allow crossbox.ini
}

@test "an allowance ends when a build edits the file or one that it inherits from, and holds for one place" {
	local file
	write parent.ini default 'env = SECRET'
	write crossbox.ini parent.ini
	for file in crossbox.ini parent.ini; do
		crossbox allow
		reads_secret
		crossbox run -- sh -c "echo '# edited' >>$file"
		refused 'has changed since it was allowed' crossbox run -- true
	done
	crossbox allow
	cp -R . ../copy && cd ../copy
	refused 'parent.ini:5:' crossbox run -- true
}

@test "an allowance ends when a build makes a bound folder lead elsewhere" {
	mkdir data ../private
	write crossbox.ini default 'ro-bind = data /data'
	crossbox allow
	crossbox run -- sh -c 'mv data old && ln -s ../private data'
	refused 'has changed since it was allowed' crossbox run -- true
	contains "$(crossbox allow 2>&1)" "ro-bind = $HOME/private /data"
}

@test "a build that runs in the home cannot write an allowance, nor move their folder aside" {
	local kept=.local/share/crossbox-allowed
	cd "$HOME"
	run -1 crossbox run -- sh -c "mkdir -p $kept && touch $kept/forged"
	contains "$output" 'Read-only file system'
	run -1 crossbox run -- mv .local/share .local/moved
	run -1 crossbox run -- mv .local moved
	crossbox run -- touch .local/share/other
	run -1 crossbox run --ro-bind .local "$HOME/.local" -- touch .local/share/other
	refused 'what `crossbox allow` keeps' crossbox run --bind "$kept" /mnt -- true
	same "$(ls -A "$kept")" ''
}

@test "an allowance of another format, or within the project's own folder, does not count" {
	write crossbox.ini default 'env = SECRET'
	crossbox allow
	cp -R ../.local/share data
	XDG_DATA_HOME=$PWD/data refused 'kept in its own folder' crossbox run -- true
	XDG_DATA_HOME=$PWD/data refused 'kept in its own folder' crossbox allow
	sed -i '1s/ 1$/ 2/' ../.local/share/crossbox-allowed/*
	refused 'in a format that this crossbox does not read' crossbox run -- true
}

@test "wrapped tools take the variables of [run], as the file has them at each call" {
	write crossbox.ini default 'env = A=first' 'net = yes'
	crossbox wrap arm
	same "$(arm/bin/crossbox-run printenv A)" first
	write crossbox.ini default 'env = A=second'
	same "$(arm/bin/crossbox-run printenv A)" second
}
