#!/usr/bin/env bats
# What --net brings of the caller's trust, against a server on loopback.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

make_certificate() {
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$1" \
		-addext subjectAltName=IP:127.0.0.1 -keyout "$1.key" -out "$1.crt" 2>/dev/null
	cat "$1.key" "$1.crt" >"$1.pem"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	make_certificate site
	mkdir -p served/simple/greet hashed
	cp site.crt "hashed/$(openssl x509 -hash -noout -in site.crt).0"
	echo served >served/file
	touch served/simple/greet/greet-4.2-py3-none-any.whl
	git init -q --bare served/repository
	git -C served/repository update-server-info
	python3 "$PROJECT/tests/support/tls-server.py" served site.pem port >log 2>&1 3>&- &
	echo $! >server
	eventually test -e port
}

teardown_file() {
	kill "$(<"$BATS_FILE_TMPDIR/server")"
}

setup() {
	enter_work_folder
	unset SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO
	unset https_proxy HTTPS_PROXY
	site=$BATS_FILE_TMPDIR/site
	url=https://127.0.0.1:$(<"$BATS_FILE_TMPDIR/port")
}

# is_trusted COMMAND...: a run under it has the server's certificate.
is_trusted() {
	contains "$("$@" crossbox run --net -- sh -c 'cat "$SSL_CERT_FILE"')" "$(<"$site.crt")"
}

@test "curl, git, apt and pip trust what the caller trusts, and nothing else" {
	run -60 crossbox run --net --exec=trace -- curl -sS "$url/file"
	for isolation in namespace none; do
		rm -f file
		run -0 env SSL_CERT_FILE="$site.crt" crossbox run --net --exec=trace --isolation=$isolation -- sh -ec '
			curl -sS "$1/file"
			git ls-remote "$1/repository"
			"$(dirname "$(command -v apt-get)")/../lib/apt/apt-helper" -o Dir::Bin::Methods="$(dirname "$(command -v apt-get)")/../lib/apt/methods" download-file "$1/file" file
			pip index versions --disable-pip-version-check --retries 0 --index-url "$1/simple" greet' - "$url"
		contains "$output" served
		contains "$output" 'greet (4.2)'
		same "$(<file)" served
	done
}

@test "each of the caller's variables counts, as a file or a folder" {
	for name in SSL_CERT_FILE REQUESTS_CA_BUNDLE PIP_CERT CURL_CA_BUNDLE GIT_SSL_CAINFO; do
		is_trusted env "$name=$site.crt"
	done
	is_trusted env SSL_CERT_DIR="/etc/ssl/certs:$BATS_FILE_TMPDIR/hashed"
	is_trusted env PIP_CERT="$BATS_FILE_TMPDIR/hashed"
	fails is_trusted env 2>/dev/null
}

@test "the places of Debian, RHEL, Fedora, SUSE and Alpine count" {
	for place in ssl/certs/ca-certificates.crt pki/tls/certs/ca-bundle.crt ssl/ca-bundle.pem ssl/cert.pem \
		pki/ca-trust/extracted/pem/tls-ca-bundle.pem; do
		is_trusted unshare -Urm sh -ec 'mount -t tmpfs none /etc; install -D "$1" "/etc/$2"; shift 2; exec "$@"' - "$site.crt" $place
	done
}

@test "a program with an empty environment trusts them too, and --persist keeps none" {
	same "$(SSL_CERT_FILE=$site.crt crossbox run --net --exec=trace -- env -i curl -sS "$url/file")" served
	needs_overlay
	SSL_CERT_FILE=$site.crt crossbox run --net --persist ../state -- true
	chmod -R u+rwx ../state
	run -1 grep -rF "$(sed -n 2p "$site.crt")" ../state
}

@test "a variable that is passed on leads to the bundle, and one that is given stays" {
	export PIP_CERT=$site.crt REQUESTS_CA_BUNDLE=$site.crt
	run -0 --separate-stderr crossbox run --net --env PIP_CERT -- sh -c 'cat "$PIP_CERT" "$REQUESTS_CA_BUNDLE"'
	contains "$output" "$(<"$site.crt")"
	same "$(crossbox run --net --env PIP_CERT=mine -- sh -c 'echo "$PIP_CERT,$REQUESTS_CA_BUNDLE"')" mine,
}

@test "no private key comes along, and nothing without --net" {
	run -0 env SSL_CERT_FILE="$site.pem" crossbox run --net -- sh -c 'cat "$SSL_CERT_FILE"'
	contains "$output" "$(<"$site.crt")"
	lacks "$output" PRIVATE
	lacks "$(SSL_CERT_FILE=$site.crt crossbox run -- env)" CERT
}

@test "a variable that names no certificate is reported" {
	run -0 env SSL_CERT_FILE=/no/such PIP_CERT="$site.key" crossbox run --net -- true
	contains "$output" 'SSL_CERT_FILE names /no/such, which cannot be read'
	contains "$output" "PIP_CERT names $site.key, which holds no certificate"
}
