#!/usr/bin/env bats
# The sources wheel, redist, apk and oci, against fixtures in the published formats.
load ../common
load ../support/store-helpers

setup_file() {
	export KEYS=$BATS_FILE_TMPDIR
	for name in ours theirs; do
		openssl genrsa -out "$KEYS/$name" 2048
		openssl rsa -in "$KEYS/$name" -pubout -out "$KEYS/$name.pub"
	done 2>/dev/null
}

setup() {
	enter_own_store
	start_server
	unset "${!PIP_@}"
	export PIP_CONFIG_FILE=/dev/null PIP_NO_CACHE_DIR=1
}

teardown() {
	stop_server
}

pinned() {
	jq -r '.layers[0].files[] | "\(.package)=\(.version)"' crossbox.lock | xargs
}

@test "wheel: pip chooses for the layer's architecture and Python" {
	fixture wheels "$WWW/simple" \
		"top;1.0;Requires-Dist:below;top/elf<$BUILD/crossbox;top/run@755=x;top-1.0.data/scripts/go@755=x" \
		'top;2.0;tag:py3-none-manylinux_2_28_x86_64' \
		'below;3;tag:cp39-cp39-manylinux2014_aarch64;below.py=39' \
		'below;3;tag:cp311-cp311-manylinux2014_aarch64;below.py=311'
	layer_box wheel 'packages = top' "mirror = $URL/simple" 'python = 3.9' 'mount = /site'
	echo 'raise SystemExit("the project was imported")' >pip.py
	TZ=Asia/Tokyo pull
	same "$(pinned) $(<"$ROOT/site/below.py")" 'below=3 top=1.0 39'
	[[ -x $ROOT/site/top/elf && -x $ROOT/site/top/run && -x $ROOT/site/bin/go ]]
	same "$(stat -c '%a %Y' "$ROOT/site/below.py")" '644 1600000000'
	contains "$(origins)" 'top/elf top 1.0'
	rm -r "$STORE"
	PATH=/nonexistent "$BUILD/crossbox" pull
}

@test "wheel: a package takes the place of another version below it, and of nothing else" {
	fixture wheels "$WWW/simple" 'top;1.0;top/new.py=1' 'egg;1.0;egg/new.py=1'
	layer_box text 'mount = /site' 'lines = top/old.py= top/other.py= Top-2.0.dist-info/RECORD=top/old.py' \
		'	egg/old.py= egg-2.0-py3.10.egg-info/top_level.txt=egg top_more-1.dist-info/RECORD=top/other.py' \
		'[layer two]' 'source = wheel' 'packages = top egg' "mirror = $URL/simple" 'mount = /site'
	pull
	same "$(cd "$ROOT/site" && echo ./*-info ./*/*.py)" \
		'./egg-1.0.dist-info ./top-1.0.dist-info ./top_more-1.dist-info ./egg/new.py ./top/new.py ./top/other.py'
}

@test "wheel: a toolkit loses its nvidia/ folders and keeps its licences" {
	fixture wheels "$WWW/simple" \
		'nv-cc;13;Requires-Dist:absent;nvidia/cu13/include/a.h=a;nv_cc-13.dist-info/licenses/License.txt=terms'
	layer_box wheel 'packages = nv-cc==13' "mirror = $URL/simple" 'depends = no' 'layout = cuda'
	pull
	same "$(cd "$ROOT/usr/local/cuda" && cat include/a.h licenses/nv-cc/License.txt)" aterms
}

make_toolkit_index() {
	local version
	for version in 13.0.1 13.0.2 13.1.0; do
		fixture wheels "$WWW/simple" "cc;$version;cc=$version" "link;$version;link=$version" "blas;$version;blas=$version" \
			"cuda-toolkit;$version;tag:py3-none-any;Provides-Extra:cc|blas;Requires-Dist:cc==$version.*@ extra == 'cc'|blas==$version.*@ extra == 'blas'|link<14,>=$version@ extra == 'blas'"
	done
}

@test "wheel: extras are taken also without dependencies, and an unknown one lists the others" {
	make_toolkit_index
	layer_box wheel 'packages = cuda-toolkit[cc, blas]==13.0.*' "mirror = $URL/simple" 'depends = no'
	pull
	same "$(pinned)" 'blas=13.0.2 cc=13.0.2 cuda-toolkit=13.0.2 link=13.0.2'
	layer_box wheel 'packages = cuda-toolkit[cc] cuda-toolkit[blas] cuda-toolkit==13.0.1' "mirror = $URL/simple" 'depends = no'
	pull
	same "$(pinned)" 'blas=13.0.1 cc=13.0.1 cuda-toolkit=13.0.1 link=13.0.1'
	layer_box wheel 'packages = cuda-toolkit[cc, blas]==13.0.*' "mirror = $URL/simple" 'depends = no'
	sed -i 's/blas/fft/' crossbox.ini
	refused $'has no extra \'fft\'\n  it has: cc, blas' crossbox pull
	sed -i '/depends/d' crossbox.ini
	refused "has no extra 'fft'" crossbox pull
	sed -i 's/13\.0/13.9/' crossbox.ini
	refused 'there are 13.0, 13.1' crossbox pull
}

@test "wheel: where an extra names a withdrawn wheel, an earlier version is taken, and that is said" {
	make_toolkit_index
	sed -i 's/>cc-13.0.2/ data-yanked="broken"&/' "$WWW/simple/cc/index.html"
	layer_box wheel 'packages = cuda-toolkit[cc]==13.0.*' "mirror = $URL/simple" 'depends = no'
	run -0 crossbox pull
	contains "$output" 'an earlier version than cuda-toolkit==13.0.2'
	same "$(pinned)" 'cc=13.0.1 cuda-toolkit=13.0.1'
	sed -i 's/13\.0\.\*/13.0.2/' crossbox.ini
	refused 'No matching distribution found for cc==13.0.2' crossbox pull
}

@test "wheel: a layer that follows another takes its versions, unless it names its own" {
	make_toolkit_index
	layer_box wheel 'packages = cuda-toolkit[cc]==13.0.1' "mirror = $URL/simple" 'depends = no' \
		'[layer two]' 'source = wheel' "mirror = $URL/simple" 'follows = one' 'depends = no' 'mount = /two' \
		'packages = CC cuda_toolkit[blas] link==13.1.0'
	pull
	same "$(cat "$ROOT"/two/{cc,blas,link})" 13.0.113.0.113.1.0
	sed -i 's/13\.0\.1/13.0.2/' crossbox.ini
	pull
	same "$(<"$ROOT/two/cc")" 13.0.2
}

@test "wheel: a name without a wheel is refused" {
	layer_box wheel 'packages = absent' "mirror = $URL/simple"
	refused 'No matching distribution' crossbox pull
}

# pip_conf LINE...
pip_conf() {
	printf '%s\n' '[global]' "$@" >pip.conf
	export PIP_CONFIG_FILE=$PWD/pip.conf
}

@test "wheel: a layer's mirror excludes every other index that pip knows" {
	fixture wheels "$WWW/simple" 'top;1;Requires-Dist:below' 'below;1'
	fixture wheels "$WWW/other" 'top;2'
	echo "--extra-index-url $URL/other" >constraints
	layer_box wheel 'packages = top' "mirror = $URL/simple"
	pip_conf "index-url = $URL/other" "extra-index-url = $URL/other" "find-links = $URL/other/top/" \
		'no-index = yes' '[install]' "constraint = $PWD/constraints" "requirement = $PWD/constraints" \
		'no-deps = yes'
	PIP_EXTRA_INDEX_URL=$URL/other PIP_PYPI_URL=$URL/other crossbox lock
	same "$(pinned), $(requests other)" 'below=1 top=1, 0'
	layer_box wheel 'packages = top'
	pip_conf "index-url = $URL/simple" "extra-index-url = $URL/other"
	crossbox lock
	same "$(pinned)" top=2
}

# private_index NAME USER:WORD: an index with the one package NAME. Sets PRIVATE to its URL.
private_index() {
	fixture wheels "$WWW/$1" "$1;1;$1.py=$1"
	plan "$1/$1/index.html" "password $2"
	plan "$1/$1/$1-1-py3-none-manylinux_2_28_aarch64.whl" "password $2"
	PRIVATE=${URL/\/\//\/\/${2/@/%40}@}/$1
}

@test "wheel: each index's password, from pip's settings, reaches its downloads and no lock" {
	private_index one me:hush@1
	one=$PRIVATE
	private_index two you:hush2
	sed -i 's/#sha256=[0-9a-f]*//' "$WWW/two/two/index.html"
	pip_conf "index-url = $one" 'extra-index-url =' "  $URL/none" "  $PRIVATE"
	layer_box wheel 'packages = one two'
	run -0 crossbox pull
	lacks "$output" hush
	run -1 grep -r hush crossbox.lock "$STORE"
	rm -r "$STORE"
	pull
	same "$(cat "$ROOT"/{one,two}.py)" onetwo
	rm -r "$STORE"
	PATH=/nonexistent PIP_INDEX_URL=$one PIP_EXTRA_INDEX_URL=$PRIVATE "$BUILD/crossbox" pull
}

@test "wheel: a mirror's password works, and a wrong or misspelt one reaches no message" {
	private_index one me:hush
	layer_box wheel 'packages = one' "mirror = $PRIVATE"
	pull
	run -1 grep -r hush crossbox.lock "$STORE"
	layer_box wheel 'packages = one'
	for word in hushed hush/ed 'hush#ed'; do
		PIP_RETRIES=0 PIP_INDEX_URL=${PRIVATE/hush/$word} run -125 crossbox pull
		contains "$output" "index's password"
		lacks "$output" hush
	done
}

@test "wheel: downloads use pip's proxy, and its certificate" {
	fixture wheels "$WWW/simple" 'top;1'
	pip_conf "proxy = $URL"
	layer_box wheel 'packages = top' "mirror = $URL/simple"
	pull
	same "$(requests "$URL/simple/top/top-1")" "$(requests simple/top/top-1)"
	stop_server
	rm -r "$STORE" "$WWW/port"
	openssl req -x509 -key "$KEYS/ours" -subj /CN=site -addext subjectAltName=IP:127.0.0.1 >site.pem
	cat "$KEYS/ours" site.pem >"$WWW/tls.pem"
	start_server
	unset REQUESTS_CA_BUNDLE CURL_CA_BUNDLE
	pip_conf "cert = $PWD/site.pem"
	layer_box wheel 'packages = top' "mirror = ${URL/http/https}/simple"
	pull
}

make_release() {
	fixture redist "$WWW/redist" 12.6.1 \
		'cuda_nvcc;12.6.68;bin/ptxas@755=sbsa;LICENSE=terms' \
		'cuda_nvcc;12.6.68;platform:linux-aarch64;bin/ptxas@755=jetson' \
		'cuda_nvcc;12.6.68;platform:linux-x86_64;bin/ptxas@755=x86' \
		'cuda_cccl;12.6.37;platform:linux-all;include/cub.h=all' \
		'cuda_compat;1;platform:linux-aarch64;x=x' \
		'cudnn;9;variant:cuda11;lib/dnn=11' 'cudnn;9;variant:cuda12;lib/dnn=12'
	export CROSSBOX_REDIST_MIRROR=$URL/redist
}

@test "redist: components come for the server platform, without their top folder" {
	make_release
	layer_box redist 'release = 12.6.1' 'packages = cuda_nvcc cuda_cccl cudnn:cuda12'
	pull
	same "$(cd "$ROOT" && cat bin/ptxas include/cub.h lib/dnn licenses/cuda_nvcc/LICENSE)" sbsaall12terms
	same "$(origins)" 'bin/ptxas cuda_nvcc 12.6.68'
	echo 'arch = x86_64' >>crossbox.ini
	sed -i 's/ cudnn:cuda12//' crossbox.ini
	pull
	same "$(<"$ROOT/bin/ptxas")" x86
}

@test "redist: without a mirror it asks NVIDIA, here through a proxy that refuses" {
	layer_box redist 'release = 12.6.1' 'packages = cuda_nvcc'
	https_proxy=$URL refused https://developer.download.nvidia.com/compute/cuda/redist/redistrib_12.6.1.json crossbox pull
}

@test "redist: a lock goes on using the mirror that it was made with" {
	make_release
	layer_box redist 'release = 12.6.1' 'packages = cuda_nvcc'
	crossbox lock
	unset CROSSBOX_REDIST_MIRROR
	https_proxy=$URL pull
	same "$(<"$ROOT/bin/ptxas")" sbsa
}

@test "redist: a layer that follows another takes its release" {
	make_release
	layer_box redist 'release = 12.6.1' 'packages = cuda_cccl' \
		'[layer two]' 'source = redist' 'follows = one' 'packages = cuda_nvcc'
	pull
	same "$(<"$ROOT/bin/ptxas")" sbsa
	sed -i 's/follows = one/follows = three/' crossbox.ini
	refused "no layer 'three' below this one" crossbox pull
}

@test "redist: mistakes are named" {
	layer_box redist 'release = 12.6.1' 'packages = cuda_nvc'
	make_release
	refused "did you mean 'cuda_nvcc'" crossbox pull
	layer_box redist 'release = 12.6.1' 'packages = cuda_compat'
	refused 'for linux-sbsa' crossbox pull
	layer_box redist 'release = 12.6.1' 'packages = cudnn'
	refused 'cudnn:cuda11 or cudnn:cuda12' crossbox pull
	layer_box redist 'release = 9.9' 'packages = cudnn'
	refused 'HTTP 404' crossbox pull
	layer_box redist 'release = 12.6.1' 'packages = cuda_cccl'
	sed -i 's|"cuda_cccl/|"../cuda_cccl/|' "$WWW/redist/redistrib_12.6.1.json"
	refused 'cannot be pinned' crossbox pull
}

# make_alpine SCHEME [TEXT]
make_alpine() {
	REPOSITORY=$WWW/alpine/v3/main/aarch64
	fixture apk "$REPOSITORY" "$KEYS/ours" "$1" \
		'app;1.0-r0;D:so:libc.so.1 /bin/sh lib>=2 !rival;usr/bin/app@755=app' \
		"musl;1.2-r3;p:so:libc.so.1=1;lib/libc.so.1=${2-libc};lib/abs->/lib/libc.so.1" \
		'busybox;1-r0;p:/bin/sh;k:100;bin/busybox@755=bb;etc/busybox-paths.d/busybox=bin/ls' \
		'dash;1-r0;p:/bin/sh;k:60;x=x' 'lib;2.0_rc1-r0;x=x' 'lib;2.10-r0;y=y' 'rival;1-r0;x=x' \
		'broken;1-r0;D:absent;x=x'
	mkdir -p keys
	cp "$KEYS"/*.pub keys
	layer_box apk "mirror = $URL/alpine" 'suite = v3' 'keyring = keys' 'mount = /alpine' 'packages = app'
}

@test "apk: the closure of a package comes from a signed index" {
	for scheme in RSA RSA256; do
		make_alpine "$scheme"
		crossbox lock
		pull
		same "$(pinned)" 'app=1.0-r0 busybox=1-r0 lib=2.10-r0 musl=1.2-r3'
	done
	same "$(cd "$ROOT/alpine" && cat usr/bin/app lib/abs bin/ls)" applibcbb
	absent "$ROOT/alpine/.PKGINFO" "$ROOT/alpine/unsigned"
	contains "$(<crossbox.lock)" "$(sha256 "$REPOSITORY/app-1.0-r0.apk")"
}

@test "apk: keys may be links, which in a found box file stay in its folder" {
	make_alpine RSA
	mv keys/ours.pub .
	ln -s /absent/ours.pub keys
	refused "$PWD/keys/ours.pub is a link to nothing" crossbox pull
	ln -sf "$KEYS/ours.pub" keys
	refused 'leads out of' crossbox pull
	crossbox lock crossbox.ini
	ln -sf ../ours.pub keys
	crossbox lock
}

@test "apk: an index that no key has signed is refused" {
	make_alpine RSA
	rm keys/ours.pub
	refused 'has signed' crossbox pull
	fixture tar "$REPOSITORY/APKINDEX.tar.gz" 'APKINDEX=P:app'
	refused 'is unsigned' crossbox pull
}

@test "apk: a package that the index does not vouch for is refused" {
	make_alpine RSA forged
	cp "$REPOSITORY/musl-1.2-r3.apk" forged.apk
	make_alpine RSA
	python3 - "$REPOSITORY/musl-1.2-r3.apk" <<-'END'
		import sys
		true, forged = open(sys.argv[1], "rb").read(), open("forged.apk", "rb").read()
		start = b"\x1f\x8b\x08\0\0\0\0\0"
		open("spliced.apk", "wb").write(true[: true.rindex(start)] + forged[forged.rindex(start) :])
	END
	for file in forged.apk spliced.apk; do
		cp "$file" "$REPOSITORY/musl-1.2-r3.apk"
		refused 'wrong checksum for musl' crossbox pull
	done
}

@test "apk: what the index lacks is named" {
	make_alpine RSA
	sed -i 's/= app/= app=2/' crossbox.ini
	refused "no package 'app=2'" crossbox pull
	sed -i 's/= app=2/= broken/' crossbox.ini
	refused "broken needs 'absent'" crossbox pull
	echo 'depends = no' >>crossbox.ini
	pull
}

make_image() {
	fixture tar 1.tar.gz 'gone=x' 'tree/gone/x=x' 'kept=kept' 'opaque/old=x' 'real/x=x' 'link->real' 'abs->/kept'
	fixture tar 2.tar.gz '.wh.gone=' 'tree/.wh.gone=' 'opaque/new=new' 'opaque/.wh..wh..opq=' 'link/' 'link/y=y'
	fixture tar other.tar.gz 'kept=amd64'
	fixture oci image v1 amd64=other.tar.gz arm64=1.tar.gz,2.tar.gz
}

is_the_image() {
	same "$(cd "$1" && cat abs opaque/* link/y)" keptnewy
	absent "$1/gone" "$1/tree/gone" "$1/real/y"
	same "$(find "$1" -name '.wh.*')" ''
}

@test "oci: a layout gives the right platform, with whiteouts applied" {
	make_image
	layer_box oci 'path = image' 'mount = /image'
	pull
	is_the_image "$ROOT/image"
	echo 'arch = x86_64' >>crossbox.ini
	pull
	same "$(<"$ROOT/image/kept")" amd64
	sed -i s/x86_64/riscv64/ crossbox.ini
	refused 'linux/amd64, linux/arm64' crossbox pull
}

@test "oci: subdir may be a link that an upper layer has changed" {
	fixture tar 1.tar.gz 'usr/sdk-1/file=1' 'usr/sdk->/etc/sdk' 'etc/sdk->/usr/sdk-1'
	fixture tar 2.tar.gz 'usr/sdk-2/file=2' 'etc/sdk->/usr/sdk-2'
	fixture oci image v1 arm64=1.tar.gz,2.tar.gz
	layer_box oci 'path = image' 'subdir = usr/sdk'
	pull
	same "$(<"$ROOT/file")" 2
}

@test "oci: config keeps the image's settings, and is not one of its layers" {
	IMAGE_CONFIG='{"WorkingDir": "/there"}' make_image
	layer_box oci 'path = image' 'config = /etc/image.json'
	pull
	is_the_image "$ROOT"
	same "$(jq -r .config.WorkingDir "$ROOT/etc/image.json")" /there
}

@test "oci: an archive that skopeo wrote" {
	make_image
	skopeo --override-arch=arm64 copy --quiet oci:image:v1 oci-archive:image.tar
	layer_box oci 'path = image.tar'
	pull
	is_the_image "$ROOT"
}

@test "oci: a tag chooses among images" {
	make_image
	fixture oci image v2 arm64=other.tar.gz
	layer_box oci 'path = image'
	refused 'one of: v1, v2' crossbox pull
	layer_box oci 'path = image' 'tag = latest'
	refused "no tag 'latest'" crossbox pull
	layer_box oci 'path = image' 'tag = v2'
	pull
	absent "$ROOT/opaque"
}

@test "oci: a damaged layout is refused" {
	make_image
	layer_box oci 'path = image'
	blob=image/blobs/sha256/$(sha256 2.tar.gz)
	cp 1.tar.gz "$blob"
	refused 'wrong checksum' crossbox pull
	ln -sf "$PWD/2.tar.gz" "$blob"
	refused 'it lacks blobs/' crossbox pull
	jq 'del(.layers)' "$(grep -l "$(sha256 2.tar.gz)" image/blobs/sha256/* 2>/dev/null)" >manifest
	cp manifest "image/blobs/sha256/$(sha256 manifest)"
	echo "{\"manifests\": [{\"digest\": \"sha256:$(sha256 manifest)\"}]}" >image/index.json
	refused 'does not follow the OCI image format' crossbox pull
	layer_box oci 'path = 1.tar.gz'
	refused 'it lacks index.json' crossbox pull
	nothing_half_made
}

@test "oci: a whiteout deletes nothing outside the layer" {
	mkdir ../outside
	touch ../outside/file
	fixture tar 1.tar.gz "door->$BATS_TEST_TMPDIR/outside"
	fixture tar 2.tar.gz 'door/.wh.file=' 'door/.wh..wh..opq='
	fixture tar 3.tar.gz '.wh...='
	fixture oci image links arm64=1.tar.gz,2.tar.gz
	fixture oci image dots arm64=1.tar.gz,3.tar.gz
	layer_box oci 'path = image' 'tag = links'
	pull
	[[ -f ../outside/file ]]
	layer_box oci 'path = image' 'tag = dots'
	refused 'names no file' crossbox pull
}

@test "oci: a registry's image stays pinned when its tag moves" {
	make_image
	fixture registry "$WWW" arm/base image
	mkdir -p .config/containers
	printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' "${URL#*//}" >.config/containers/registries.conf
	export HOME=$PWD
	layer_box oci "image = ${URL#*//}/arm/base:v1"
	crossbox lock crossbox.ini
	rm -r "$STORE" image
	fixture oci image v1 arm64=other.tar.gz
	fixture registry "$WWW" arm/base image
	pull crossbox.ini
	is_the_image "$ROOT"
	layer_box oci "image = ${URL#*//}/arm/absent"
	refused 'skopeo cannot resolve' crossbox pull crossbox.ini
}
