#!/usr/bin/env bats
# The conda source, with the real solver, against channels on loopback. The tests share the store
# that has the solver's box, and `lock` makes each ask anew.
# shellcheck disable=SC2016 # crossbox or the box's shell expands these
load ../common
load ../support/store-helpers

BUILT_IN=/built/in/a/long/placeholder

setup() {
	enter_work_folder
	start_server
	unset "${!CONDA@}" "${!MAMBA@}" XDG_CONFIG_HOME CROSSBOX_CONDA_MIRROR
	export HOME=$PWD CROSSBOX_RETRIES=1
	# Whatever a test forgets to say, the solver asks only this server.
	echo "channel_alias: $URL/nowhere" >.condarc
}

teardown() {
	stop_server
}

# conda_box LINE...
conda_box() {
	layer_box conda "mirror = $URL" "$@"
}

# pinned [LAYER]
pinned() {
	jq -r ".layers[${1:-0}].files[] | \"\(.package)=\(.version)\"" crossbox.lock | xargs
}

lock_and_pull() {
	crossbox lock
	pull
}

@test "the solver backtracks, for the layer's architecture and glibc, and both formats are read" {
	fixture conda "$WWW/conda-forge" \
		'app;2;depends:base >=2|extra;bin/app@755=2' 'app;1;number:3;depends:base <2;bin/app@755=1' \
		'app;3;subdir:linux-64;bin/app@755=x86' 'extra;1;depends:__glibc >=2.34' \
		'base;1;ending:.tar.bz2;lib/base=one' 'base;2;lib/base=two'
	conda_box 'packages = app'
	lock_and_pull
	same "$(pinned) $(cd "$ROOT/usr/local" && cat bin/app lib/base)" 'base=1-0 app=1-3 1one'
	absent "$ROOT/usr/local/info"
	same "$(jq -r '.layers[0].files[1].sha256' crossbox.lock)" "$(sha256 "$WWW"/conda-forge/linux-aarch64/app-1-*)"
	conda_box 'packages = app' 'glibc = 2.36'
	lock_and_pull
	same "$(<"$ROOT/usr/local/bin/app")" 2
	conda_box 'packages = app=1=*_3' 'depends = no'
	crossbox lock
	same "$(pinned)" app=1-3
}

@test "the solver is told the machine and the toolkit's release, or CONDA_OVERRIDE_CUDA" {
	fixture conda "$WWW/conda-forge" 'app;1;depends:__archspec 1 aarch64;share/kind=cpu' \
		'app;1;number:12;depends:__cuda >=12;share/kind=12' 'app;1;number:13;depends:__cuda ==13.0;share/kind=13'
	conda_box 'packages = app'
	crossbox lock
	same "$(pinned)" app=1-0
	export CROSSBOX_CONDA_MIRROR=$URL
	kind() { crossbox run --box default --with "conda:app<$$" -- cat /usr/local/share/kind; }
	same "$(kind) $(CONDA_OVERRIDE_CUDA=12.4 kind) $(CONDA_OVERRIDE_CUDA='' kind)" '13 12 cpu'
	CONDA_OVERRIDE_CUDA=yes refused 'no version of CUDA' kind
}

@test "a layer that follows another takes that one's versions of what it needs" {
	fixture conda "$WWW/conda-forge" 'app;1;depends:base' 'base;1' \
		'app;1;subdir:linux-64;depends:base' 'base;1;subdir:linux-64' 'base;2;subdir:linux-64'
	conda_box 'packages = app' '[layer other]' 'source = conda' "mirror = $URL" 'packages = app' \
		'follows = one' 'arch = x86_64' 'mount = /opt'
	crossbox lock
	same "$(pinned 1)" 'base=1-0 app=1-0'
}

@test "prefixes are replaced in text and in binaries, for wherever the layer lies" {
	printf 'a\0%s/lib:%s/bin\0z' $BUILT_IN $BUILT_IN >binary
	fixture conda "$WWW/conda-forge" \
		"new;1;text:bin/script;binary:lib/code;bin/script@755=#!$BUILT_IN/bin/sh $BUILT_IN;lib/code<binary;lib/other=$BUILT_IN" \
		'old;1;ending:.tar.bz2;info/has_prefix=etc/old;etc/old=/opt/anaconda1anaconda2anaconda3/etc'
	conda_box 'packages = new old' 'mount = /p'
	lock_and_pull
	same "$(cd "$ROOT/p" && cat bin/script lib/other etc/old)" "#!/p/bin/sh /p$BUILT_IN/p/etc"
	same "$(stat -c '%a %Y' "$ROOT/p/bin/script")" '755 1600000000'
	cmp "$ROOT/p/lib/code" <(printf 'a\0/p/lib:/p/bin\0' && head -c $((2 * (${#BUILT_IN} - 2))) /dev/zero && printf z)
	conda_box 'packages = new old' 'mount = /q'
	pull
	contains "$(<"$ROOT/q/bin/script")" '#!/q/bin/sh'
	conda_box 'packages = new old' "mount = $BUILT_IN/more"
	refused "shorter 'mount'" crossbox pull
}

@test "a package for any Python goes to that of its prefix, even in a lower layer, with its commands" {
	fixture conda "$WWW/conda-forge" 'python;3.12.1;bin/python3.12@755=old' 'python;3.13.0;bin/python3.13@755=new' \
		'tool;1;subdir:noarch;depends:python;entry:go = tool.cli:App.main;site-packages/tool/cli.py=x;python-scripts/run@755=y'
	conda_box 'packages = python=3.12' '[layer two]' 'source = conda' "mirror = $URL" 'packages = tool'
	lock_and_pull
	same "$(pinned 1) $(cd "$ROOT/usr/local" && cat lib/python3.12/site-packages/tool/cli.py bin/run)" 'tool=1-0 xy'
	same "$(grep -cE '^#!/usr/local/bin/python3.12$|^from tool.cli import App$|exit\(App.main\(\)\)' "$ROOT/usr/local/bin/go")" 3
	[[ -x $ROOT/usr/local/bin/go ]]
	conda_box 'packages = tool' 'depends = no'
	refused 'its prefix has none' crossbox pull
}

@test "a conflict names the packages, and a missing one its name" {
	fixture conda "$WWW/conda-forge" 'left;1;depends:base 1.*' 'right;1;depends:base 2.*' 'base;1' 'base;2'
	conda_box 'packages = left right'
	run -125 crossbox lock
	for name in left right base; do contains "$output" $name; done
	conda_box 'packages = absent'
	refused 'No candidates were found for absent' crossbox lock
}

@test "twins pair only if version and build number agree, and follows sees to that" {
	echo '#include <stdio.h>
		int main(int count) { puts(count > 1 ? "1" : WHO); }' >tool.c
	cc -static -DWHO='"twin"' tool.c -o native
	crossbox run -- cc -DWHO='"foreign"' tool.c -o foreign
	fixture conda "$WWW/conda-forge" 'tool;1;number:1;bin/tool@755<foreign' \
		'tool;1;number:1;subdir:linux-64;bin/tool@755<native' 'tool;1;number:2;subdir:linux-64;bin/tool@755<native'
	box 'from = default' '[layer one]' 'source = conda' "mirror = $URL" 'packages = tool' \
		'[layer two]' 'source = conda' "mirror = $URL" 'packages = tool' 'twins = tool'
	crossbox lock
	run -0 crossbox run -- tool
	contains "$output" 'tool 1-1 against tool 1-2'
	contains "$output" 'follows = one'
	same "${lines[-1]}" foreign
	echo 'follows = one' >>crossbox.ini
	same "$(crossbox run -- tool)" twin
}

@test "--with conda: adds a package, whose libraries builds and programs find" {
	echo 'int answer(void) { return 42; }' >answer.c
	echo '#include <answer.h>
		int main(void) { return answer(); }' >main.c
	crossbox run -- cc -shared -fPIC -Wl,-soname,libanswer.so.1 answer.c -o library
	name=answer$$-$RANDOM
	echo 'int answer(void);' >answer.h
	fixture conda "$WWW/conda-forge" \
		"$name;1;lib/libanswer.so.1<library;lib/libanswer.so->libanswer.so.1;include/answer.h<answer.h"
	CROSSBOX_CONDA_MIRROR=$URL run -42 crossbox run --with "conda:$name=1" -- sh -ec 'cc main.c -lanswer; ./a.out'
}

# finds_at PATH: with the settings as they are, that channel gives the package and its file.
finds_at() {
	fixture conda "$WWW/$1" "tool;1;share/from=$URL/$1"
	lock_and_pull
	same "$(<"$ROOT/usr/local/share/from")" "$URL/$1"
}

@test "the user's settings say where a channel is" {
	layer_box conda 'packages = tool' 'channels = conda-forge'
	echo "channel_alias: $URL/alias" >.condarc
	finds_at alias/conda-forge
	CONDA_CHANNEL_ALIAS=$URL/variable finds_at variable/conda-forge
	echo "channels: [$URL/listed/conda-forge, other]" >>.condarc
	finds_at listed/conda-forge
	printf 'custom_channels:\n  conda-forge: ${URL}/custom\n' >named.yaml
	export CONDARC=named.yaml
	finds_at custom/conda-forge
	printf 'mirrored_channels:\n  conda-forge:\n    - %s\n' "$URL/mirror" >.mambarc
	finds_at mirror
	CROSSBOX_CONDA_MIRROR=$URL/ours finds_at ours/conda-forge
}

@test "a layer without channels takes the user's, in their order" {
	layer_box conda 'packages = tool'
	fixture conda "$WWW/second" 'tool;2'
	printf 'channel_alias: %s\nchannels: [first, defaults, second]\n' "$URL" >.condarc
	finds_at first
	run -0 crossbox lock
	contains "$output" "leaves out your channel 'defaults'"
	echo 'channels: [' >.condarc
	refused "$PWD/.condarc:2: conda's settings cannot be read" crossbox lock
}

@test "a lock holds no password or token, and its files come from the reader's own mirror" {
	token=t/ab-0123456789-0123456789
	layer_box conda 'packages = tool' 'channels = conda-forge'
	fixture conda "$WWW/$token/conda-forge" "tool;1;share/from=$URL"
	echo "channel_alias: http://me:secret@${URL#*//}/$token" >.condarc
	crossbox lock
	lacks "$(<crossbox.lock)" secret
	lacks "$(<crossbox.lock)" 0123456789-0123456789
	mv "$WWW/$token/conda-forge" "$WWW/moved"
	plan moved/linux-aarch64/tool-1-linuxaarch64_0.conda 'password you:word'
	echo "mirrored_channels: {conda-forge: [http://you:word@${URL#*//}/moved]}" >.condarc
	pull
	same "$(<"$ROOT/usr/local/share/from")" "$URL"
}
