#!/usr/bin/env bats
# The AppArmor profiles and doctor's remedy, over two boots of Linux 6.12.
#
# Debian's kernels know the rule `userns`, but lack Ubuntu's switch, which takes every capability
# in a user namespace from programs that have no profile. A profile that does the same stands in for
# it, and a file stands in for the switch.
# shellcheck disable=SC2016 # other shells expand these
load guest

COPIES=("$BUILD" ~/'a b*[c]{d,e}?^ "é" @{HOME} \1 #$x'"'"/bin ~/$'line\nbreak\xff'/bin)

setup_file() {
	sudo apparmor_parser -r <<-'END'
		abi <abi/4.0>,
		profile restricted flags=(attach_disconnected,mediate_deleted) {
		  /{,**} mrwlk,
		  /** pix,
		  network, signal, ptrace, unix, mqueue, userns, mount, umount, pivot_root,
		}
	END
}

setup() {
	enter_work_folder
}

# as_on_ubuntu COMMAND...
as_on_ubuntu() {
	sh -c 'echo exec restricted >/proc/self/attr/apparmor/exec && exec env "$@"' - "$@"
}

# with_switch COMMAND...: as on Ubuntu, and with its sysctl to be read. That masks a part of /proc.
with_switch() {
	sudo --preserve-env=CROSSBOX_STORE,TMPDIR unshare -m sh -ec 'mount -t tmpfs none /proc/sys/kernel
		echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
		exec setpriv --reuid=1000 --regid=1000 --clear-groups --apparmor-profile restricted env "$@"' - "$@"
}

# install_copy PREFIX: laid out as the tarball is.
install_copy() {
	sudo install -D -t "$1/bin" "$BUILD/crossbox"
	sudo install -D -t "$1/libexec/crossbox" "$BUILD"/{sandbox,overlay_probe,crossbox-{fetch,dispatch,*.so}}
	sudo mkdir -p "$1/share/crossbox"
	sudo cp -RL "$BUILD/boxes" "$1/share/crossbox"
}

# isolation_of RUNNER
isolation_of() {
	as_on_ubuntu "$1" run --json-status-fd 7 -- true 7>&1 | jq -r 'select(.event == "start") | .isolation'
}

# has_namespaces FOLDER: of the runner, and so of the programs that belong to it.
has_namespaces() {
	local helpers=$1
	[[ $1 != */bin ]] || helpers=$1/../libexec/crossbox
	same "$(isolation_of "$1/crossbox")" namespace
	same "$(as_on_ubuntu "$helpers/sandbox" --rootfs "$(root_of_musl_host)" --hostname inside -- /bin/uname -n)" inside
	as_on_ubuntu "$helpers/overlay_probe" --userxattr "$(root_of_musl_host)" "$PWD"
}

root_of_musl_host() {
	[[ -e ~/root ]] || (mkdir -p ~/root/tmp && cd ~/root && crossbox run --box musl-host -- cp -a /bin /lib /usr .)
	echo ~/root
}

@test "first boot: without a profile a run loses its namespaces, and says so" {
	run -0 as_on_ubuntu crossbox run -- uname -m
	contains "${lines[0]}" 'warning: no namespaces'
	same "${lines[1]}" aarch64
}

@test "first boot: doctor's remedy, as printed, gives each copy its namespaces" {
	for folder in "${COPIES[@]}"; do
		[[ -e $folder ]] || install_copy "${folder%/bin}"
		same "$(isolation_of "$folder/crossbox")" none
		run -0 with_switch "$folder/crossbox" doctor
		contains "$output" 'AppArmor restricts user namespaces on this host'
		remedy=$(grep -m 1 apparmor_parser <<<"$output")
		sh -c "$remedy"
		has_namespaces "$folder"
		run -0 with_switch "$folder/crossbox" doctor
		contains "$output" 'namespace    works'
	done
}

@test "first boot: a path that only matches as a pattern gets nothing" {
	install_copy ~/'star*'
	install_copy ~/starry
	~/'star*'/bin/crossbox doctor --apparmor-profile | sudo apparmor_parser -r
	same "$(isolation_of ~/'star*'/bin/crossbox) $(isolation_of ~/starry/bin/crossbox)" 'namespace none'
}

@test "first boot: a refused run prints the remedy too, also for a runner of another name" {
	install_copy ~/renamed
	sudo mv ~/renamed/bin/crossbox{,-new}
	ln -s ~/renamed/bin/crossbox-new link
	run -125 with_switch ./link run --isolation=namespace -- true
	sh -c "$(grep apparmor_parser <<<"$output")"
	same "$(isolation_of ./link)" namespace
}

@test "first boot: the packaged profile loads, and serves /usr/local" {
	install_copy /usr/local
	same "$(isolation_of /usr/local/bin/crossbox)" none
	sudo cp "$PROJECT/data/crossbox.apparmor" /etc/apparmor.d/crossbox
	sudo apparmor_parser -r /etc/apparmor.d/crossbox
	has_namespaces /usr/local/bin
}

@test "second boot: the profiles are loaded again, and one that was not installed is gone" {
	for folder in "${COPIES[@]}" /usr/local/bin; do
		has_namespaces "$folder"
	done
	same "$(isolation_of ~/'star*'/bin/crossbox)" none
}
