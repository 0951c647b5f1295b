# Images that mmdebstrap makes, in a real registry on loopback; and environments with compilers.
# All lies in the working folder. CROSSBOX names the program, if it is not on PATH.
IMAGES_SUPPORT=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
CUDA_WHEELS='nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85'

# Sets REGISTRY to its address, and REGISTRY_PID for stop_registry.
start_registry() {
	local port
	port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	export REGISTRY=127.0.0.1:$port
	printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' "$REGISTRY" >registries.conf
	mkdir insecure
	printf '#!/bin/bash\nexec %q --registries-conf %q "$@"\n' "$(type -P skopeo)" "$PWD/registries.conf" >insecure/skopeo
	chmod +x insecure/skopeo
	export PATH=$PWD/insecure:$PATH
	printf '%s\n' 'version: 0.1' "storage: {filesystem: {rootdirectory: '$PWD/registry'}}" "http: {addr: '$REGISTRY'}" >registry.yml
	printf '%s\n' '[box]' 'format = 1' 'arch = x86_64' '[layer system]' 'source = apt' 'packages = docker-registry' >registry.ini
	"${CROSSBOX:-crossbox}" run --box ./registry.ini --net -- docker-registry serve registry.yml &>registry.log 3>&- &
	export REGISTRY_PID=$!
	until (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do
		kill -0 "$REGISTRY_PID" && sleep 0.1 || return
	done
}

stop_registry() {
	[[ ! ${REGISTRY_PID-} ]] || kill "$REGISTRY_PID"
}

# push_image NAME SUITE [PACKAGE...]: with a copy of the CUDA toolkit on top, as `COPY --from` leaves it.
push_image() {
	# mmdebstrap names a descriptor to dash, which reads one digit; bats has taken two.
	"$IMAGES_SUPPORT/make-image" "$2" system.tar "${@:3}" 3>&- 4>&- &>mmdebstrap.log || { cat mmdebstrap.log >&2 && return 1; }
	[[ -e cuda.tar ]] || "${CROSSBOX:-crossbox}" run --box cuda13.0 -- tar -C / -cf cuda.tar usr/local/cuda
	umoci init --layout layout && umoci new --image layout:one
	umoci raw add-layer --image layout:one system.tar && umoci raw add-layer --image layout:one cuda.tar
	umoci config --image layout:one --architecture arm64 --config.env PATH=/usr/local/cuda/bin:/usr/sbin:/usr/bin
	skopeo copy --quiet oci:layout:one "docker://$REGISTRY/$1"
	rm -r layout system.tar
}

# make_venv FOLDER
make_venv() {
	"${CROSSBOX:-crossbox}" run --box debian12 --net --env 'PIP_*' -- sh -ec \
		"python3 -m venv $1; $1/bin/pip install --quiet $CUDA_WHEELS cmake ninja"
}

make_micromamba_box() {
	printf '%s\n' '[box]' 'format = 1' 'from = python-host' '[layer micromamba]' 'source = conda' 'channels = conda-forge' \
		'packages = micromamba' '[layer certificates]' 'source = apt' 'packages = ca-certificates' >micromamba.ini
}

# make_conda_env FOLDER PLATFORM: conda-forge's compilers for aarch64, which run on that platform.
make_conda_env() {
	make_micromamba_box
	"${CROSSBOX:-crossbox}" run --box ./micromamba.ini --net -- micromamba create --quiet --yes --root-prefix "$PWD/mamba" \
		--prefix "$PWD/$1" --platform "$2" --channel conda-forge gxx_impl_linux-aarch64=15.2.0 \
		binutils_impl_linux-aarch64=2.45.1 sysroot_linux-aarch64=2.28
}

# fetch_sdist NAME VERSION: prints PyPI's source archive. `pip download` would build it first.
fetch_sdist() {
	# shellcheck disable=SC2016 # for the box's shell
	"${CROSSBOX:-crossbox}" run --box manylinux_2_28 --net -- sh -ec 'curl -fsSL "$(echo "$0" |
		uv pip compile --python python3.13 --no-deps --format pylock.toml - 2>/dev/null |
		sed -n "s/^sdist = { url = \"\([^\"]*\).*/\1/p")"' "$1==$2"
}
