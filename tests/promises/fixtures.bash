# What a release is given to store, for `record`; promises.bats opens the result.
# shellcheck disable=SC2034 # for those two

# A layout is applied to the view, so only the first have layers that can be compared.
PLAIN_BOXES=(tar dir apt wheel redist apk oci build)
FIXTURE_BOXES=("${PLAIN_BOXES[@]}" layouts heir)

# at_mnt FOLDER COMMAND...: stored things name their own place, so they are made and opened at /mnt.
at_mnt() {
	# shellcheck disable=SC2016 # the other shell expands these
	unshare -Urm sh -ec 'mount --bind "$0" /mnt; cd /mnt; exec "$@"' "$@"
}

# write_box FILE LINE...
write_box() {
	printf '%s\n' '[box]' 'format = 1' "${@:2}" >"$1"
}

# The files of builder.ini, which are this machine's and are not recorded.
write_shell() {
	mkdir -p shell/bin
	cp /bin/sh shell/bin
	ldd /bin/sh | grep -o '/[^ ]*' | xargs cp --parents -t shell
}

# Fills $WWW and the working folder with something for each source.
write_fixtures() {
	local files=('top/bin/tool@4750=tool' 'top/bin/same=>top/bin/tool' 'top/bin/abs->/share/ü' 'top/share/ü=data'
		'top/share/skip=x' 'top/empty/' 'top/pipe!fifo' 'top/bin/elf@755<new.o' 'other=x')

	echo 'long __isoc23_strtol(void); long f(void) { return __isoc23_strtol(); }' | cc -c -xc - -o new.o
	fixture tar local.tar.gz "${files[@]}"
	fixture tar "$WWW/remote.tar.gz" "${files[@]}" 'remote=x'
	mkdir -p folder/bin
	echo text >folder/text
	ln -s ../text folder/bin/link
	install -m 755 new.o folder/bin/true

	printf '#define CUDA_VERSION 13000\nCUresult CUDAAPI cuInit(unsigned int Flags);\n' >cuda.h
	ar rc libnew.a new.o
	fixture tar new-glibc.tar.gz 'usr/lib/libnew.a<libnew.a'

	cp "$KEYRING" keyring.gpg
	fixture apt "$WWW/debian" 'hello;1-1;greeting=upstream' 'libone;2;lib/libone.so.1=one' \
		'tool;1+b1;Source:suite (1);Depends:libone;bin/tool@755=tool;usr/bin/alias->/bin/tool' \
		'extra;3;Depends:libone;usr/bin/extra@755=x;postinst:update-alternatives --install /usr/bin/awk awk /usr/bin/extra 5' \
		'cudart;13;usr/include/cuda.h<cuda.h;usr/lib/aarch64-linux-gnu/libcudart.so.13=x'
	fixture wheels "$WWW/simple" 'below;3;tag:cp39-cp39-manylinux2014_aarch64;below.py=39' \
		'top;1.0;Requires-Dist:below;top/elf<new.o;top-1.0.data/scripts/go@755=x' \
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
		'[layer libraries]' 'source = dir' 'path = folder' 'arch = x86_64' 'role = runtime' \
		'[layer stand-ins]' 'source = dir' 'path = folder' 'twins = bin/true' 'runtime = libraries' \
		'[env]' 'WORD = value'
}

# with_fixtures COMMAND...: apt, pip and skopeo see nothing of this machine's settings.
with_fixtures() {
	HOME=$PWD APT_CONFIG=$PWD/host.conf PIP_CONFIG_FILE=/dev/null PIP_NO_CACHE_DIR=1 "$@"
}

# record_line STORE BOX NUMBER: of a box's record, 1 is its view and 2 its layers.
record_line() {
	local record
	record=$(grep -l -x -F "$2" "$1"/v1/boxes/*) && sed -n "$3p" "$record"
}

# files_of STORE NAME: of that box's view, less /.crossbox and what it has to answer as a machine does.
files_of() {
	cd "$1/v1/views/$(record_line "$1" "/mnt/project/$2.ini" 1)/root" || return
	find . \( -path ./.crossbox -o -path ./sys -o -path ./usr/local/man \) -prune \
		-o -type l -printf '%P -> %l\n' -o -type f -printf '%P %m\n' -exec sha256sum {} + | LC_ALL=C sort
}

# layers_of STORE: a line for each layer of the plain boxes, with the box, the id and the seal.
layers_of() {
	local name id seal
	for name in "${PLAIN_BOXES[@]}"; do
		for id in $(record_line "$1" "/mnt/project/$name.ini" 2); do
			read -r seal _ <"$1/v1/layers/$id/note-seal" && echo "$name $id $seal"
		done
	done
}

# json_fields CROSSBOX: the path and type of each value that the verbs print as JSON.
json_fields() {
	local script
	echo '__global__ void kernel() {}' >kernel.cu
	echo 'int main(void) { return 0; }' >main.c
	"$1" run -- sh -ec 'nvcc -arch=sm_90 -cubin kernel.cu; gcc main.c -o main' >&2
	cc -c main.c && ar rc native.a main.o
	while read -r script; do
		sh -c "$script" "$1" "$BUILD/tests/restrict" </dev/null | jq -r --arg verb "$script" '"\($verb) top \(type)",
			((.event? // "") as $event | paths as $path |
			"\($verb) \($event) \($path | map(strings // "[]") | join(".")) \(getpath($path) | type)")'
	done <<-'END' | LC_ALL=C sort -u
		"$1" docker-no-ptrace "$0" doctor --json | jq '.checks |= {trace, wrap}' | jq 'del(.gpu)'
		"$0" list --json | jq 'map(select(.default))'
		"$0" verify --json -- grep -c x86_64 /proc/self/maps
		"$0" verify --json -- sh -c "date +.ascii\ \\\"%N\\\" | as"
		"$0" matrix --json --box default -- true
		"$0" matrix --json --box default -- false
		"$0" audit --json main kernel.cubin native.a /bin/true
		"$0" run --json-status-fd 7 -- true 7>&1
		"$0" run --json-status-fd 7 -- sh -c "kill \$\$" 7>&1
	END
}
