# The Dockerfiles of tests/dockerfiles, their base images, and the builder under plain qemu. All lies in
# the working folder, and needs images.bash and its registry.
DOCKERFILES=$(cd "${BASH_SOURCE[0]%/*}/../dockerfiles" && pwd)

push_bases() {
	local arch image crossbox=${CROSSBOX:-crossbox}
	cp -R "$DOCKERFILES/bases" .
	(
		cd bases || exit
		cp "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" trusted.pem
		for arch in arm64 amd64; do
			ARCH=$arch "$IMAGES_SUPPORT/make-image" trixie slim-$arch.tar passwd 3>&- 4>&- || exit
			sed s/@ARCH@/$arch/ tools.ini >$arch.ini
			mkdir tools-$arch && "$crossbox" run --box ./$arch.ini -- cp -R --parents /opt /usr/local/cuda tools-$arch || exit
		done
		for image in debian gcc cuda uv micromamba; do
			"$crossbox" build -q --platform linux/arm64,linux/amd64 --target $image -t "$REGISTRY/$image" --push . || exit
		done
	) >bases.log 2>&1 || { tail -n 30 bases.log >&2 && return 1; }
	rm -rf bases
}

# Each in a folder of its name.
make_contexts() {
	mkdir contexts
	cp -R "$DOCKERFILES"/{cuda,extension,uv,conda,autotools} contexts
	cp -R "$DOCKERFILES/../bench/cmake" contexts/cuda/parts
	cp "$DOCKERFILES/../bench/sort.cu" contexts/cuda
	cp -R "$DOCKERFILES/../bench/small/." contexts/extension
	mkdir contexts/autotools/source
	fetch_sdist jq 1.13.0 | tar -xzO --wildcards '*/deps/jq-*.tar.gz' |
		tar -xz -C contexts/autotools/source --strip-components=3 --wildcards '*/vendor/oniguruma'
}

# conda-forge's buildah, podman and runc, in ./builders, and Debian's static qemu.
install_builders() {
	make_micromamba_box
	"${CROSSBOX:-crossbox}" run --box ./micromamba.ini --net -- micromamba create --quiet --yes --root-prefix "$PWD/mamba" \
		--prefix "$PWD/builders" --channel conda-forge buildah podman runc
	"${CROSSBOX:-crossbox}" run --box debian12 -- cp /.crossbox/layers/qemu/qemu-aarch64 builders/bin
	printf '[storage]\ndriver = "overlay"\ngraphroot = "%s"\nrootless_storage_path = "%s"\nrunroot = "%s"\n' \
		"$PWD"/builders/{storage,storage,run} >builders/storage.conf
	printf '[engine]\ncgroup_manager = "cgroupfs"\nevents_logger = "none"\nhelper_binaries_dir = ["%s"]\n' \
		"$PWD/builders/lib/podman" >builders/containers.conf
	mkdir -p builders/{home/.config/containers,session,tmp}
	cp builders/etc/containers/policy.json registries.conf builders/home/.config/containers
}
