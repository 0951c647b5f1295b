# What promises.bats needs: the released programs, and what they stored.

# One commit for each release. A row stays for as long as its promises do.
RELEASES=(
	ecc5d0f # 0.1.0
)

SUITE_STORE=${CROSSBOX_STORE:-${XDG_CACHE_HOME:-$HOME/.cache}/crossbox}

# The box files of write_fixture_boxes. A layout is applied to the view, so only the first have
# layers that can be compared.
PLAIN_BOXES=(tar dir apt wheel redist apk oci build)
FIXTURE_BOXES=("${PLAIN_BOXES[@]}" layouts heir)

# The tester may not own the checkout.
project_git() {
	git -c safe.directory='*' -C "$PROJECT" "$@"
}

# Prints the first release that this clone lacks.
missing_release() {
	local commit
	for commit in "${RELEASES[@]}"; do
		project_git cat-file -e "$commit^{commit}" 2>/dev/null || { echo "$commit" && return; }
	done
}

# for_each_release COMMAND...: runs it in a new folder, with the release installed in $RELEASE and
# what the release stored in $STORED.
for_each_release() {
	local commit
	for commit in "${RELEASES[@]}"; do
		echo "release $commit"
		RELEASE=${CROSSBOX_TEST_RELEASES:-$BATS_FILE_TMPDIR/releases}/$commit
		STORED=$BATS_FILE_TMPDIR/stored/$commit
		mkdir -p "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/$commit"
		cd "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/$commit" || return
		"$@"
	done
}

released() {
	"$RELEASE/bin/crossbox" "$@"
}

build_release() {
	[[ ! -d $RELEASE ]] || return 0
	mkdir -p source "${RELEASE%/*}"
	project_git archive --output "$PWD/source.tar" "${RELEASE##*/}"
	tar -xf source.tar -C source
	meson setup --buildtype=plain --prefix "$RELEASE.part" build source >/dev/null
	meson install --quiet -C build >/dev/null
	mv -T "$RELEASE.part" "$RELEASE"
}

# write_box FILE LINE...
write_box() {
	printf '%s\n' '[box]' 'format = 1' "${@:2}" >"$1"
}

# Fills $WWW and the working folder with something for each source.
write_fixtures() {
	local files=('top/bin/tool@4750=tool' 'top/bin/same=>top/bin/tool' 'top/bin/abs->/share/ü' 'top/share/ü=data'
		'top/share/skip=x' 'top/empty/' 'top/pipe!fifo' 'top/bin/elf@755</bin/true' 'other=x')

	fixture tar local.tar.gz "${files[@]}"
	fixture tar "$WWW/remote.tar.gz" "${files[@]}" 'remote=x'
	mkdir -p folder/bin shell/bin
	echo text >folder/text
	ln -s ../text folder/bin/link
	cp /bin/true folder/bin
	cp /bin/sh shell/bin
	ldd /bin/sh | grep -o '/[^ ]*' | xargs cp --parents -t shell

	printf '#define CUDA_VERSION 13000\nCUresult CUDAAPI cuInit(unsigned int Flags);\n' >cuda.h
	echo 'long __isoc23_strtol(void); long f(void) { return __isoc23_strtol(); }' | cc -c -xc - -o new.o
	ar rc libnew.a new.o
	fixture tar new-glibc.tar.gz 'usr/lib/libnew.a<libnew.a'

	cp "$KEYRING" keyring.gpg
	fixture apt "$WWW/debian" 'hello;1-1;greeting=upstream' 'libone;2;lib/libone.so.1=one' \
		'tool;1+b1;Source:suite (1);Depends:libone;bin/tool@755=tool;usr/bin/alias->/bin/tool' \
		'extra;3;Depends:libone;usr/bin/extra@755=x;postinst:update-alternatives --install /usr/bin/awk awk /usr/bin/extra 5' \
		'cudart;13;usr/include/cuda.h<cuda.h;usr/lib/aarch64-linux-gnu/libcudart.so.13=x'
	fixture wheels "$WWW/simple" 'below;3;tag:cp39-cp39-manylinux2014_aarch64;below.py=39' \
		'top;1.0;Requires-Dist:below;top/elf</bin/true;top-1.0.data/scripts/go@755=x' \
		'nv-rt;13;nvidia/cu13/include/cuda.h<cuda.h;nvidia/cu13/lib/libcudart.so.13=x;nv_rt-13.dist-info/licenses/License.txt=terms'
	fixture redist "$WWW/redist" 13.0.1 'cuda_nvcc;13.0.88;bin/ptxas@755=sbsa;LICENSE=terms' \
		'cuda_cudart;13.0.96;include/cuda.h<cuda.h;lib/libcudart.so.13=x' 'cudnn;9;variant:cuda13;lib/dnn=13'

	openssl genrsa -out ../alpine.key 2048 2>/dev/null
	openssl rsa -in ../alpine.key -pubout -out alpine.pub 2>/dev/null
	fixture apk "$WWW/alpine/v3/main/aarch64" ../alpine.key RSA256 'app;1.0-r0;D:/bin/sh;usr/bin/app@755=app' \
		'busybox;1-r0;p:/bin/sh;bin/busybox@755=bb;etc/busybox-paths.d/busybox=bin/ls;lib/abs->/bin/busybox'

	fixture tar 1.tar.gz 'gone=x' 'kept=kept' 'opaque/old=x' 'abs->/kept'
	fixture tar 2.tar.gz '.wh.gone=' 'opaque/new=new' 'opaque/.wh..wh..opq='
	fixture oci image v1 arm64=1.tar.gz,2.tar.gz
	fixture registry "$WWW" arm/base image
	mkdir -p .config/containers
	printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' "${URL#*//}" >.config/containers/registries.conf
}

# Between them they have every source and every key of format 1.
write_fixture_boxes() {
	local apt=('suite = stable' 'components = main' "mirror = $URL/debian" 'keyring = keyring.gpg')
	local redist=('source = redist' "mirror = $URL/redist" 'release = 13.0.1')

	write_box tar.ini '[layer local]' 'source = tar' 'path = local.tar.gz' 'subdir = t*' \
		'include = bin share empty pipe' 'exclude = share/skip' 'version = 1.0' 'links = bin/more=/share/ü' \
		'[layer remote]' 'source = tar' "url = $URL/remote.tar.gz" "sha256 = $(sha256 "$WWW/remote.tar.gz")" \
		'mount = /opt/remote' 'licence = Some Terms'
	write_box dir.ini '[layer folder]' 'source = dir' 'path = folder' 'version = 2'
	write_box apt.ini '[layer system]' 'source = apt' "${apt[@]}" 'packages = tool' \
		'[layer more]' 'source = apt' 'packages = extra=3' 'depends = no'
	write_box wheel.ini '[layer site]' 'source = wheel' "mirror = $URL/simple" 'packages = top' 'python = 3.9'
	write_box redist.ini '[layer parts]' "${redist[@]}" 'packages = cuda_nvcc cudnn:cuda13'
	write_box apk.ini '[layer alpine]' 'source = apk' "mirror = $URL/alpine" 'suite = v3' 'components = main' \
		'keyring = alpine.pub' 'packages = app'
	write_box oci.ini '[layer layout]' 'source = oci' 'path = image' 'tag = v1' \
		'[layer registry]' 'source = oci' "image = ${URL#*//}/arm/base:v1" 'mount = /image'
	write_box builder.ini 'arch = x86_64' '[layer shell]' 'source = dir' 'path = shell'
	# shellcheck disable=SC2016 # for the recipe's shell
	write_box build.ini '[layer built]' 'source = build' "${apt[@]}" 'packages = hello' 'builder = builder.ini' \
		'run = read -r word <greeting; echo "$word" >"$DESTDIR/result"'
	write_box layouts.ini \
		'[layer wheel]' 'source = wheel' "mirror = $URL/simple" 'packages = nv-rt==13' 'layout = cuda' \
		'[layer redist]' "${redist[@]}" 'packages = cuda_nvcc cuda_cudart' 'layout = cuda' 'mount = /opt/redist' \
		'[layer debian]' 'source = apt' "${apt[@]}" 'packages = cudart' 'subdir = usr' 'layout = cuda' \
		'mount = /opt/debian' '[layer glibc]' 'source = tar' 'path = new-glibc.tar.gz' 'layout = old-glibc'
	write_box heir.ini 'from = tar.ini' 'description = an heir' 'arch = aarch64' 'under = /opt/target' \
		'wine = /opt/target/bin/tool' '[layer remote]' 'mount = /moved' \
		'[layer emulator]' 'source = dir' 'path = folder' 'role = emulator' \
		'[layer libraries]' 'source = dir' 'path = shell' 'arch = x86_64' 'role = runtime' \
		'[layer stand-ins]' 'source = dir' 'path = folder' 'twins = bin/true' 'runtime = libraries' \
		'[env]' 'WORD = value'
}

# with_fixtures COMMAND...: apt, pip and skopeo see nothing of this machine's settings.
with_fixtures() {
	HOME=$FIXTURES APT_CONFIG=$FIXTURES/host.conf PIP_CONFIG_FILE=/dev/null PIP_NO_CACHE_DIR=1 "$@"
}

store_fixture_boxes() {
	mkdir -p "$STORED"
	cp -a "$FIXTURES" "$STORED/fixtures"
	cd "$STORED/fixtures" || return
	CROSSBOX_STORE=$STORED/fixtures-store with_fixtures released pull "${FIXTURE_BOXES[@]/%/.ini}"
	CROSSBOX_STORE=$STORED/fixtures-store released gc
}

# The default box, and a project that adds a layer to it. What the suites' store has downloaded is
# not downloaded again; other suites may be writing there, so only finished files are taken.
store_default_box() {
	local store=$STORED/default-store part file
	rm -rf "$store"
	for part in downloads resolved; do
		mkdir -p "$store/v1/$part"
		for file in "$SUITE_STORE/v1/$part"/*; do
			[[ ${file##*/} =~ ^[0-9a-f]+$ ]] || continue
			ln "$file" "$store/v1/$part" 2>/dev/null || cp "$file" "$store/v1/$part"
		done
	done
	mkdir -p "$STORED/default"
	cd "$STORED/default" || return
	# shellcheck disable=SC2016 # plain text in format 1
	write_box crossbox.ini 'from = default' '[layer own]' 'source = tar' "url = $URL/remote.tar.gz" \
		'mount = /opt/own' '[env]' 'WORD = ${HOME} as written'
	CROSSBOX_STORE=$store env "${NETWORK_SETTINGS[@]}" "$RELEASE/bin/crossbox" pull default
	CROSSBOX_STORE=$store released pull
	CROSSBOX_STORE=$store released gc
	touch "$STORED/default-is-stored"
}

# It takes a minute, so it waits for the first test that needs it.
need_default_box() {
	[[ -e $STORED/default-is-stored ]] || (store_default_box)
}

# take_over fixtures|default: goes on in a copy of that project and store, which has no downloads.
# It has lost what it remembered of the sources too, so only a lock can say which files are meant.
take_over() {
	export CROSSBOX_STORE=$PWD/store
	cp -al "$STORED/$1-store" "$CROSSBOX_STORE"
	same "$(ls -A "$CROSSBOX_STORE/v1/downloads")" ''
	rm -r "$CROSSBOX_STORE"/v1/resolved/*
	cp -a "$STORED/$1" project
	cd project || return
}

# record_line STORE BOX NUMBER: of a box's record, 1 is its view and 2 its layers.
record_line() {
	local record
	record=$(grep -l -x -F "$2" "$1"/v1/boxes/*) && sed -n "$3p" "$record"
}

# Only the names of the layers in /.crossbox count, since the rest of it belongs to one build.
list_root() {
	find "$1" -path "$1/.crossbox/layers/*" -printf '%P\n' -prune -o -path "$1/.crossbox/*" \
		! -path "$1/.crossbox/layers" -prune -o -printf '%P %y %m\n' | sort
}

# The empty folders and the made-up /sys with which a box answers as a machine does. No layer has them.
without_machine() {
	grep -vE '^(sys/devices[/ ]|((.*/)?proc|usr|usr/local(/[a-z]+|/share/man)?) d |usr/local/man l )'
}

# contents ROOT: of each file and link.
contents() {
	(cd "$1" && find . \( -path ./.crossbox -o -path ./sys/devices -o -path ./usr/local/man \) -prune \
		-o -type l -printf '%P -> %l\n' -o -type f -exec sha256sum {} + | sort)
}

# same_files fixtures|default BOX: a shipped box, or a box file of the project, is as it was released.
same_files() {
	local was=$2 is=$2 old new
	[[ $2 != *.ini ]] || was=$(realpath "$STORED/$1/$2") is=$(realpath "$2")
	old=$STORED/$1-store/v1/views/$(record_line "$STORED/$1-store" "$was" 1)/root
	new=$CROSSBOX_STORE/v1/views/$(record_line "$CROSSBOX_STORE" "$is" 1)/root
	[[ -d $old && -d $new ]]
	diff <(contents "$old") <(contents "$new")
	diff <(list_root "$old" | without_machine) <(list_root "$new" | without_machine)
}

# identify FILE...: what changes when a file is written again.
identify() {
	stat -c '%n %i %y' "$@" && sha256sum "$@"
}
