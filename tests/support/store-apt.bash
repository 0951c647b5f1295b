# For the suites that serve a signed apt archive. The public key is the file $KEYRING.

setup_file() {
	make_signing_key
}

make_signing_key() {
	export GNUPGHOME=$BATS_FILE_TMPDIR/gnupg KEYRING=$BATS_FILE_TMPDIR/keyring.gpg
	mkdir -m 700 "$GNUPGHOME"
	gpg --batch --quiet --passphrase '' --quick-generate-key fixture ed25519 sign never 3>&-
	gpg --export >"$KEYRING"
}

teardown_file() {
	gpgconf --kill gpg-agent
}

# Makes host.conf all of this machine's apt configuration, and $URL/debian the mirror.
isolate_apt() {
	echo 'Dir::Etc::parts "/dev/null"; Dir::Etc::main "/dev/null";' >host.conf
	export APT_CONFIG=$PWD/host.conf CROSSBOX_DEBIAN_MIRROR=$URL/debian
}
