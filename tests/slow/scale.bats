#!/usr/bin/env bats
# The usual layers, binds and files, and ten times as many. Prints the figures of docs/speed.md.
load ../common

setup() {
	enter_work_folder
}

# measure LABEL COUNT COMMAND...: the mean processor time and the peak memory of COUNT runs.
measure() {
	python3 - "$@" >&3 <<'PYTHON'
import resource, subprocess, sys, tempfile
label, count, *command = sys.argv[1:]
with tempfile.NamedTemporaryFile("r") as peak:
    for _ in range(int(count)):
        subprocess.run(["time", "-f", "%M", "-o", peak.name, *command], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"# {label}: {(used.ru_utime + used.ru_stime) * 1000 / int(count):.0f} ms,",
          f"{int(peak.read()) / 1024:.1f} MiB")
PYTHON
}

# write_box LAYERS FILES: the default box, and that many layers of that many files each.
write_box() {
	local layer
	printf '[box]\nformat = 1\nfrom = default\n' >crossbox.ini
	for ((layer = 1; layer <= $1; layer++)); do
		mkdir $layer
		(cd $layer && seq "$2" | xargs touch)
		tar -cf $layer.tar $layer
		printf '[layer l%d]\nsource = tar\npath = %d.tar\nmount = /opt/many\n' $layer $layer
		rm -r $layer
	done >>crossbox.ini
}

# check_box LAYERS FILES
check_box() {
	mkdir "$1-$2" && cd "$1-$2" || return
	write_box "$@"
	measure "pull, $1 layers of $2 files" 1 crossbox pull
	measure "run, $1 layers of $2 files" 20 crossbox run -- true
	same "$(crossbox run -- find /opt/many -type f | wc -l)" $(($1 * $2))
	cd ..
}

@test "layers" {
	check_box 10 100
	check_box 100 100
}

@test "files" {
	check_box 1 10000
	check_box 1 100000
}

@test "binds" {
	local count bind binds
	for count in 10 100; do
		binds=()
		for ((bind = 0; bind < count; bind++)); do binds+=(--ro-bind . "/mnt/$bind"); done
		measure "run, $count binds" 20 crossbox run "${binds[@]}" -- true
		same "$(crossbox run "${binds[@]}" -- ls /mnt | wc -l)" $count
	done
}
