# For the suites that fill a store of their own from fixtures.
SUPPORT=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
unset http_proxy https_proxy all_proxy ALL_PROXY HTTPS_PROXY no_proxy NO_PROXY
unset CROSSBOX_DEBIAN_KEYRING CROSSBOX_DEBIAN_MIRROR CROSSBOX_REDIST_MIRROR CROSSBOX_ALPINE_MIRROR

enter_own_store() {
	enter_work_folder
	export CROSSBOX_STORE="$BATS_TEST_TMPDIR/a störe, of:ours" CROSSBOX_RETRIES=1
	STORE=$CROSSBOX_STORE/v1
}

fixture() {
	python3 "$SUPPORT/store-fixture.py" "$@"
}

# Serves the folder $WWW at $URL.
start_server() {
	WWW=$BATS_TEST_TMPDIR/www
	mkdir -p "$WWW"
	python3 "$SUPPORT/store-server.py" "$WWW" &>"$BATS_TEST_TMPDIR/server.log" 3>&- &
	SERVER=$!
	await test -s "$WWW/port"
	URL=http://127.0.0.1:$(<"$WWW/port")
	export URL
}

stop_server() {
	[[ ${SERVER-} ]] || return 0
	kill "$SERVER"
	wait "$SERVER" || true
	SERVER=
}

# await COMMAND...: until it succeeds.
await() {
	for _ in {1..3000}; do
		"$@" && return
		sleep 0.02
	done
	return 1
}

# plan FILE STEP...: how the server answers the next requests for it.
plan() {
	printf '%s\n' "${@:2}" >"$WWW/$1.plan"
}

# requests PART: how many the server has had.
requests() {
	grep -c -F -- "$1" "$WWW/requests" || true
}

# box LINE...: writes crossbox.ini.
box() {
	printf '%s\n' '[box]' 'format = 1' "$@" >crossbox.ini
}

# layer_box SOURCE LINE...: a box of one layer.
layer_box() {
	box '[layer one]' "source = $1" "${@:2}"
}

# pull [OPTION...]: succeeds in silence on standard output, and sets ROOT to the box's root.
pull() {
	local printed record
	printed=$(crossbox pull "$@") || return
	record=$(grep -l -x -F "$(pwd -P)/crossbox.ini" "$CROSSBOX_STORE"/v1/boxes/*)
	ROOT=$CROSSBOX_STORE/v1/views/$(head -n 1 "$record")/root
	export ROOT
	test -d "$ROOT" && same "$printed" ''
}

# count FOLDER: the entries in one of the store's folders.
count() {
	find "$STORE/$1" -mindepth 1 -maxdepth 1 2>/dev/null | wc -l
}

nothing_half_made() {
	same "$(count layers) $(count views) $(count staging)" '0 0 0'
}

# absent PATH...
absent() {
	local path
	for path; do
		[[ -e $path || -L $path ]] || continue
		echo "should not exist: $path" >&2
		return 1
	done
}

sha256() {
	sha256sum <"$1" | cut -d ' ' -f 1
}

# origins: the package and version that the store has for each program.
origins() {
	cat "$STORE"/layers/*/origins | tr '\0' '\n' | paste -d ' ' - - - | sort
}

# read_only FOLDER COMMAND...: also for root, whom permissions do not stop.
read_only() {
	# shellcheck disable=SC2016
	unshare -Urm sh -c 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"' "$@"
}
