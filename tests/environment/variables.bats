#!/usr/bin/env bats
# What a run gets of its caller: variables, the project around it, and pip's index.
# shellcheck disable=SC2016,SC2030,SC2031 # the box's shell expands these; each test has its own variables
load ../common

setup() {
	enter_work_folder
	export CROSSBOX_STORE=${CROSSBOX_STORE:-${XDG_CACHE_HOME:-$HOME/.cache}/crossbox}
}

# alone [NAME=VALUE...] COMMAND...: with none of the tester's variables, nor this machine's pip.conf.
alone() {
	env -i PATH="$PATH" CROSSBOX_STORE="$CROSSBOX_STORE" HOME="$BATS_TEST_TMPDIR/home" \
		TMPDIR="$BATS_TEST_TMPDIR" PIP_CONFIG_FILE=/dev/null "$@"
}

write() {
	printf '%s\n' '[box]' 'format = 1' 'from = default' "${@:2}" >"$1"
}

git() {
	command git -c user.name=tester -c user.email=tester@example.org -c protocol.file.allow=always "$@"
}

# A checkout, whose folder `build` becomes the working folder.
enter_checkout() {
	git init -q repo
	echo text >repo/source
	git -C repo add source
	git -C repo commit -qm first
	mkdir repo/build
	cd repo/build || return
}

@test "the default box has git, curl, unzip, python and a patchelf that auditwheel accepts" {
	run -0 crossbox run -- sh -ec 'git init -q . && curl -sO "file:///etc/debian_version" && test -s debian_version
		python -m zipfile -c a.zip debian_version && unzip -tq a.zip
		cp /bin/true . && patchelf --set-rpath /far/away true && ./true && patchelf --print-rpath true'
	same "${lines[-1]}" /far/away
}

@test "--env passes each variable that matches a pattern, and later options win" {
	same "$(PIP_A=1 PIP_B='2 3' PIPE=4 crossbox run --env 'PIP_[AB]*' --env 'NONE_*' --env PIP_A=own --env 'V=*' -- \
		sh -c 'echo "$PIP_A,$PIP_B,$PIPE,$V"')" 'own,2 3,,*'
}

@test "a variable that steers builds and stays outside gets one line, which can be turned off" {
	run -0 alone CUDAARCHS=90 CC=clang SKBUILD_CMAKE_ARGS=x CFLAGS= crossbox run -- true
	same "${#lines[@]}" 1
	contains "$output" 'CC, CUDAARCHS, SKBUILD_CMAKE_ARGS are set, but not passed'
	silent alone CUDAARCHS=90 CC=clang crossbox run --env 'CUDA*' --env CC=gcc -- true
	silent alone CUDAARCHS=90 crossbox run --ignore-env '*' -- true
	silent alone CUDAARCHS=90 CC=clang CROSSBOX_IGNORE_ENV='CC CUDA*' crossbox run -- true
	write crossbox.ini '[env]' 'CUDAARCHS = 90' '[run]' 'ignore-env = CC'
	silent alone CUDAARCHS=90 CC=clang crossbox run -- true
	contains "$(alone CUDAARCHS=80 crossbox run -- true 2>&1)" 'CUDAARCHS is set'
}

@test "shell, verify and matrix say it once, and the variables of a CUDA container make no noise" {
	same "$(alone CC=cc crossbox shell <<<true 2>&1 | grep -c 'CC is set')" 1
	same "$(alone CC=cc crossbox verify -- true 2>&1 | grep -c 'CC is set')" 1
	same "$(alone CC=cc crossbox matrix --box default --box cuda13.0 --logs ../logs -- true 2>&1 | grep -c 'CC is set')" 1
	lacks "$(cat ../logs/*)" 'CC is set'
	silent alone CUDA_HOME=/opt/cuda CUDA_PATH=/opt/cuda CUDA_VERSION=12.4.1 CUDACXX=/opt/cuda/bin/nvcc \
		NVARCH=x86_64 NVIDIA_VISIBLE_DEVICES=all LD_LIBRARY_PATH=/opt/lib LIBRARY_PATH=/opt/stubs \
		CMAKE_PREFIX_PATH=/opt PKG_CONFIG_PATH=/opt crossbox run -- true
}

@test "[env] appends and prepends, and \${NAME} stays text" {
	write parent.ini '[env]' 'CFLAGS = -O2' 'CUDAARCHS = 80'
	printf '%s\n' '[box]' 'format = 1' 'from = parent.ini' '[env]' 'PATH ^= /first' 'PATH+=/last' \
		'CFLAGS += "-g -Wall"' 'CUDAARCHS += 90' 'PYTHONPATH ^= /only' 'TEXT = ${HOME} $TEXTS' >box.ini
	run -0 alone crossbox run --box box.ini -- printenv PATH CFLAGS CUDAARCHS PYTHONPATH TEXT
	same "$output" "/first:$(crossbox run -- printenv PATH):/last"$'\n-O2 -g -Wall\n80;90\n/only\n${HOME} $TEXTS'
	write box.ini '[env]' 'CFLAGS = -g ${CFLAGS}'
	run -0 --separate-stderr crossbox run --box box.ini -- printenv CFLAGS
	same "$output" '-g ${CFLAGS}'
	# shellcheck disable=SC2154 # bats sets it
	contains "$stderr" "box.ini:5: \$CFLAGS is plain text here"
	write box.ini '[env]' 'A += 1' 'A = 2'
	refused 'already set on line 5' crossbox run --box box.ini -- true
	write box.ini '[env]' 'path += /x'
	refused "did you mean 'PATH'?" crossbox run --box box.ini -- true
}

@test "--top binds up to the nearest box file, else the work tree, and starts where it was called" {
	enter_checkout
	same "$(crossbox run --top -- sh -c 'cat ../source && touch ../made && ls ../.. && pwd')" "text"$'\nrepo\n'"$PWD"
	[[ -e ../made ]]
	mkdir deep && write crossbox.ini && cd deep
	crossbox run --top --scratch ../../source -- sh -c 'test -e ../crossbox.ini && ! test -e ../../source'
}

@test "a command that fails in a subfolder points to --top, and no other does" {
	enter_checkout
	run -1 crossbox run -- touch ../source
	contains "${lines[-1]}" 'add --top'
	contains "$(crossbox verify -- touch ../source 2>&1)" 'add --top'
	contains "$(crossbox matrix --box default --logs ../../logs -- touch ../source 2>&1)" 'add --top'
	silent alone crossbox run -- true
	run -1 crossbox run --top -- false
	lacks "$output" --top
	run -1 crossbox run --bind .. "${PWD%/*}" -- false
	lacks "$output" --top
	run -143 crossbox run -- sh -c 'kill $$'
	lacks "$output" --top
	cd ..
	run -1 crossbox run -- false
	lacks "$output" --top
}

@test "--top brings the git folder of a linked work tree and of a submodule, and no folder that .git merely names" {
	enter_checkout
	cd ../..
	git -C repo worktree add -q ../linked
	git clone -q repo outer
	git -C outer submodule -q add ../repo inner
	same "$(cd linked && crossbox run --top -- git log --format=%s)" first
	same "$(cd outer/inner && crossbox run --top -- git log --format=%s)" first
	mkdir other && cp linked/.git other && cd other
	run -0 crossbox run --top --scratch ../repo -- test ! -e ../repo/.git
	contains "$output" 'does not get the git folder'
}

@test "--top refuses where there is no project, or only the home or a shared folder" {
	refused 'finds no project' crossbox run --top -- true
	enter_checkout
	HOME=${PWD%/*} refused 'holds your home' crossbox run --top -- true
	chmod 1777 ..
	refused 'all users share' crossbox run --top -- true
}

@test "verify and matrix work on copies of the whole project, with and without namespaces" {
	local mode
	enter_checkout
	write ../../top.ini '[run]' 'top = yes'
	for mode in namespace none; do
		run -1 crossbox verify --top --isolation=$mode --json -- sh -c 'cat ../source && date +%N >../stamp'
		contains "$output" '"stamp"'
		crossbox matrix --isolation=$mode --box default --box ../../top.ini --logs ../../logs -- \
			sh -c 'cat ../source && test ! -e ../made && touch ../made && test "${PWD##*/}" = build'
	done
	same "$(ls ..)" $'build\nsource'
}

@test "a working folder, a writable bind, --persist or a project in the store is refused" {
	local view
	view=$(find "$CROSSBOX_STORE/v1/views" -mindepth 1 -maxdepth 1 -print -quit)
	ln -s "$view" link
	refused 'the working folder' env -C "$view" crossbox run -- true
	refused 'lies in the store' env -C "$CROSSBOX_STORE" crossbox run --isolation=none -- true
	refused 'the writable bind' crossbox run --bind link /mnt -- true
	refused '--persist' crossbox run --persist link/state -- true
	crossbox run --ro-bind link /mnt -- true
	enter_checkout
	CROSSBOX_STORE=${PWD%/*} refused 'lies in the store' crossbox run --top -- true
}

# pip_sees [NAME=VALUE...] [-- OPTION...]: the box's settings under --net, and what crossbox says.
pip_sees() {
	local variables=()
	while [[ $# -gt 0 && $1 != -- ]]; do variables+=("$1") && shift; done
	alone "${variables[@]}" crossbox run --net "${@:2}" -- sh -c 'env | grep -E "^(PIP|UV)_" | sort' 2>&1
}

@test "--net brings the caller's index from variables and pip.conf, in pip's order" {
	mkdir -p ../home/.config/pip ../home/.pip
	printf '%s\n' '[global]' 'retries = 9' 'timeout = 1' '[install]' 'trusted-host = old.example' >../home/.pip/pip.conf
	printf '%s\n' '[global]' 'index_url: https://file.example/simple' 'timeout=2' 'trusted-host = new.example' \
		'extra-index-url =' '    https://a.example/x' '    https://b.example/y' 'target = /host' >../home/.config/pip/pip.conf
	run -0 pip_sees PIP_CONFIG_FILE= PIP_RETRIES=3 PIP_USER=1 UV_DEFAULT_INDEX=https://uv.example
	contains "$output" 'PIP_EXTRA_INDEX_URL=https://a.example/x https://b.example/y'
	contains "$output" 'PIP_INDEX_URL=https://file.example/simple'
	contains "$output" $'PIP_RETRIES=3\nPIP_TIMEOUT=2\nPIP_TRUSTED_HOST=old.example\nUV_DEFAULT_INDEX=https://uv.example'
	lacks "$output" PIP_TARGET
	lacks "$output" PIP_USER
	lacks "$(alone PIP_INDEX_URL=https://a.example crossbox run -- env)" PIP_
	run -0 pip_sees PIP_CONFIG_FILE= -- --env PIP_INDEX_URL=https://own.example
	contains "$output" PIP_INDEX_URL=https://own.example
	lacks "$output" a.example
}

@test "a password is held back and that is said, until --env asks for it" {
	local url
	for url in user:secret@host.example secret@host.example user:s@secret@host.example user:se/secret@host.example; do
		run -0 pip_sees "PIP_INDEX_URL=https://$url/simple" "PIP_PROXY=$url" "PIP_FIND_LINKS=https://host.example/?key=secret"
		lacks "$output" secret
		contains "$output" $'PIP_INDEX_URL=https://host.example/simple\nPIP_PROXY=host.example'
		contains "$output" 'the password in PIP_INDEX_URL is held back: --env PIP_INDEX_URL passes it'
	done
	for name in http_proxy HTTPS_PROXY; do
		run -0 env $name=http://user:secret@host.example:3128 crossbox run --net -- printenv $name
		same "${lines[1]}" http://host.example:3128
		contains "${lines[0]}" "the password in $name is held back"
		contains "$(env $name=http://user:secret@host.example crossbox run --net --env $name -- printenv $name)" secret
	done
	lacks "$(pip_sees PIP_INDEX_URL=https://host.example:8443/feed@view)" 'held back'
	printf '%s\n' '[global]' 'index-url = https://user:secret@host.example' 'client-cert = /key.pem' >pip.conf
	run -0 pip_sees PIP_CONFIG_FILE=pip.conf
	contains "$output" 'the key that PIP_CLIENT_CERT names is held back'
	lacks "$output" secret
	lacks "$(pip_sees PIP_CONFIG_FILE=pip.conf -- --ignore-env 'PIP_*')" crossbox:
	contains "$(pip_sees PIP_CONFIG_FILE=pip.conf -- --env PIP_INDEX_URL)" user:secret@
}

@test "a folder of wheels that the box does not see is named" {
	mkdir ../wheels
	lacks "$(pip_sees PIP_FIND_LINKS="${PWD%/*}/wheels")" FIND_LINKS
	touch ../wheels/a.whl
	contains "$(pip_sees PIP_FIND_LINKS="${PWD%/*}/wheels")" 'which the box does not see'
	lacks "$(pip_sees PIP_FIND_LINKS="${PWD%/*}/wheels" -- --ro-bind ../wheels "${PWD%/*}/wheels")" crossbox:
}

@test "pip may install into the box under --net, but never into the store" {
	contains "$(pip_sees)" PIP_BREAK_SYSTEM_PACKAGES=1
	lacks "$(pip_sees -- --isolation=none)" PIP_BREAK
}
