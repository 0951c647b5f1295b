#!/usr/bin/env bats
# A caller who is root, in a checkout of another user's.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

setup() {
	[[ $(id -u) == 0 ]] || skip 'needs root'
	enter_work_folder
	unset SUDO_UID
	touch file
	tar --owner=1002 --group=127 -cf ../archive.tar file
	mv ../archive.tar file
	mkdir -m 700 private
	echo secret >private/file
	chown -R 1001:1001 .
	outside=$BATS_TEST_TMPDIR/outside
	mkdir "$outside"
	echo original >"$outside/file"
	chown 1001:1001 "$outside/file"
}

# without CAPABILITIES COMMAND...: as in a container that lacks them.
without() {
	setpriv --bounding-set "-${1//,/,-}" "${@:2}"
}

# acts_as_outside COMMAND...: it runs `sh` with root's rights over the working folder.
acts_as_outside() {
	rm -rf made
	"$@" sh -ec 'mkdir made; tar -xf file -C made; cat private/file >made/copy; chown 7:8 made/copy
		chmod 2750 made/copy; touch -d @99 private/file; stat -c %u:%g . >made/owner'
	same "$(stat -c %u:%g:%a made/copy) $(stat -c %u:%g made made/file | xargs) $(<made/owner) $(<made/copy)" \
		'7:8:2750 0:0 1002:127 1001:1001 secret'
}

describe() {
	stat -c '%n %u:%g %a %Y %s' "$@"
}

@test "root does in the working folder what it does outside" {
	for mode in "${MODES[@]}"; do
		acts_as_outside crossbox run $mode --
	done
	acts_as_outside crossbox run --uid 0 --
	acts_as_outside restricted docker crossbox run --
}

@test "root changes nothing outside, not even an owner, a mode or a time" {
	ln -s "$outside/file" link
	before=$(describe "$outside" "$outside/file")
	for mode in "${MODES[@]}"; do
		[[ $mode != *none ]] || has_landlock || continue
		run -0 crossbox run $mode --ro-bind "$outside" "$outside" -- sh -c '
			for path in "$1" "$1/file" link ../outside/file; do
				chown 5 "$path"; chmod 777 "$path"; touch -c -d @5 "$path"; echo changed >"$path"
			done
			chown -R 5 "$1"; chmod -R 777 "$1"; rm "$1/file"
			perl -e "open F, q(<), q(link); chown 5, 5, *F; chmod 0777, *F; truncate q(link), 0"
			chown -h 5 link' - "$outside"
		same "$(describe "$outside" "$outside/file")" "$before"
		same "$(stat -c %u link)" 5
		chown -h 0 link
	done
}

@test "root cannot change the store, nor lift a read-only bind" {
	needs_overlay
	for mode in "${MODES[@]}"; do
		[[ $mode != *none ]] || has_landlock || continue
		# Each change would leave the file as it is, so that a failure here spoils nothing.
		run -0 crossbox run $mode --ro-bind "$CROSSBOX_STORE" "$CROSSBOX_STORE" -- sh -c '
			! chown --reference="$1" "$1" && ! chmod u+r "$1" && ! touch -r "$1" "$1"' - "$CROSSBOX_STORE"
	done
	run -0 crossbox run --ro-bind "$outside" /mnt -- perl -e '
		syscall(165, 0, $place = "/mnt", 0, 4128, 0); syscall(166, $place, 2); open F, ">/mnt/file" or print $!'
	same "$output" 'Read-only file system'
}

@test "the host's devices and /proc keep their owners and modes, and no device is made" {
	run -0 --separate-stderr crossbox run -- sh -c 'for path in /dev/null /proc/version /proc/sys; do
		chown --reference=$path $path || chmod u+r $path || echo kept; done; echo written >/dev/null'
	same "$(xargs <<<"$output")" 'kept kept kept'
	for mode in "${MODES[@]}"; do
		run -1 crossbox run $mode -- mknod node c 1 3
	done
}

@test "root becomes another user, whose programs run and end with the run" {
	mark=3600.$RANDOM$RANDOM
	for exec in "${CATCHING_EXECS[@]}"; do
		rm -f theirs
		run -0 --separate-stderr crossbox run --exec=$exec --stats -- setpriv --reuid=1001 --regid=1001 --clear-groups \
			sh -c "sleep $mark & touch theirs; id -u"
		same "$output $(stat -c %u theirs)" '1001 1001'
		fails marker_runs $mark
	done
}

@test "a container's other users write in its temporary folders" {
	needs_overlay
	crossbox engine -- docker run --rm crossbox/cuda13.0 setpriv --reuid=42 --regid=42 --clear-groups touch /tmp/a /var/tmp/a
}

@test "a package with other owners and a set-user-id file installs" {
	needs_overlay
	mkdir -p package/{DEBIAN,usr/bin}
	printf '%s\n' 'Package: greet' 'Version: 1' 'Architecture: all' 'Maintainer: none' \
		'Description: greets' >package/DEBIAN/control
	chmod -R 755 package
	install -m 4755 -o 1 -g 2 /dev/null package/usr/bin/greet
	dpkg-deb -b package greet.deb
	run -0 crossbox run --exec=trace -- sh -c 'dpkg -i greet.deb && stat -c %u:%g:%a /usr/bin/greet'
	same "${lines[-1]}" 1:2:4755
}

@test "git takes the other user's checkout, with its parts" {
	git init -q .
	git init -q part
	chown -R 1001:1001 .
	for isolation in namespace none; do
		crossbox run --isolation=$isolation -- git status --short
	done
	crossbox run -- git -C part status --short
}

@test "the box gives root no capability that it lacks outside" {
	for isolation in namespace none; do
		run -1 without dac_override,dac_read_search crossbox run --isolation=$isolation -- cat private/file
		contains "$output" 'Permission denied'
	done
	acts_as_outside without sys_admin,sys_ptrace,mknod,setpcap,kill,dac_read_search crossbox run --
}

@test "root that cannot map the folder's owner goes without namespaces, and says why" {
	acts_as_outside without setuid,setgid crossbox run -- 2>../warnings
	contains "$(<../warnings)" 'CAP_SETUID and CAP_SETGID'
	run -1 without setuid,setgid crossbox run --isolation=namespace -- touch new
	contains "$output" 'no rights over their files'
}

@test "root that cannot change owners still unpacks" {
	for isolation in namespace none; do
		mkdir $isolation
		without chown crossbox run --isolation=$isolation -- tar -xf file -C $isolation
		same "$(stat -c %u $isolation/file)" 0
	done
}

@test "without ptrace too, root keeps its rights" {
	needs_landlock
	acts_as_outside restricted docker-no-ptrace crossbox run --
}
