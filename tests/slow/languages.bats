#!/usr/bin/env bats
# Go, Rust and Debian's packaging: whole jobs give the files that emulation gives.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

setup() {
	enter_work_folder
	export CROSSBOX_BOX=debian12
}

# alike PACKAGES SCRIPT: it prints the same with twins as without. Leaves that in $output, and --stats in `stats`.
alike() {
	local options
	read -ra options <<<"--uid 0 --with ${1// / --with }"
	run -0 --separate-stderr crossbox run "${options[@]}" --emulate -- sh -ec "$2"
	same "$(crossbox run "${options[@]}" --stats -- sh -ec "$2" 2>stats)" "$output"
}

@test "a Go program with cgo is the same, and knows its machine" {
	cp "$PROJECT"/tests/bench/go/* .
	alike golang-go 'go build -o /tmp/words; /tmp/words; go env GOARCH GOHOSTARCH; cksum /tmp/words'
	same "${lines[*]:0:3}" '{"arm64":4} arm64 arm64'
	same "$(grep -E '^(compile|link|cgo) ' stats | awk '{ print $2 }' | xargs)" 'twin twin twin'
}

@test "Go's compiler folds a conversion that does not fit as Arm does" {
	echo 'package main; func main() { x := 1e30; println(int64(x), int32(x)) }' >main.go
	echo 'package main; func main() { x := 1e30; println(int64(x)) }' >wide.go
	alike golang-go 'go run main.go 2>&1; go run wide.go 2>&1'
	same "${lines[*]}" '9223372036854775807 2147483647 9223372036854775807'
}

@test "cargo builds for aarch64, with a build script and a macro that run as aarch64 code" {
	mkdir -p {plain,machine,middle,top}/src
	crate() { printf '[package]\nname = "%s"\nversion = "1.0.0"\nedition = "2021"\n%b\n' "$1" "$2" >"$1/Cargo.toml"; }
	crate plain ''
	echo 'fn main() { println!("cargo:rustc-env=SEEN={} {}", std::env::consts::ARCH, std::env::var("HOST").unwrap()); }' >plain/build.rs
	echo 'pub const SEEN: &str = env!("SEEN");' >plain/src/lib.rs
	crate machine '[lib]\nproc-macro = true'
	echo '#[proc_macro] pub fn name(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
		format!("{:?}", std::env::consts::ARCH).parse().unwrap() }' >machine/src/lib.rs
	crate middle '[dependencies]\nmachine.path = "../machine"'
	echo 'pub use machine::name;' >middle/src/lib.rs
	crate top '[dependencies]\nmiddle.path = "../middle"\nplain.path = "../plain"'
	echo 'fn main() { println!("{} {}", plain::SEEN, middle::name!()); }' >top/src/main.rs
	alike 'rustc-web cargo-web' 'cd top; cargo run -q --release --offline --target-dir /tmp/target; cd /tmp/target/release; cksum top deps/*.*'
	same "${lines[0]}" 'aarch64 aarch64-unknown-linux-gnu aarch64'
	grep -E '^cargo +twin' stats
	grep -E '^rustc +twin' stats
}

@test "dpkg-buildpackage makes the same package of hello" {
	crossbox run --uid 0 --net -- sh -ec 'sed -i "s/^deb /deb-src /" /etc/apt/sources.list; apt-get -qq update; apt-get -qq source --download-only hello'
	alike 'debhelper help2man texinfo' 'dpkg-source -x hello_*.dsc /tmp/hello >&2; cd /tmp/hello; dpkg-buildpackage -d -us -uc -b >&2; cksum ../*.deb'
	lacks "$(grep -E '^(m4|dpkg|perl:(dh|dpkg|auto))' stats)" qemu
}

@test "Debian 13's apt, dpkg and Perl are twins too, and its mawk converts as on Arm" {
	sed 's/bookworm/trixie/; s/ usr-is-merged/ autoconf/' "$PROJECT/tests/bench/base.ini" >crossbox.ini
	unset CROSSBOX_BOX
	echo 'AC_INIT(a, 1) AC_OUTPUT' >configure.ac
	alike dash 'apt-config dump | grep -m1 Architecture; dpkg --print-architecture; autoconf -f -o - | cksum; mawk "BEGIN { srand(-1); print rand(), 1 % 0 }"'
	same "${lines[*]:0:2}" 'APT::Architecture "arm64"; arm64'
	lacks "$(grep -E '^(apt|dpkg|perl|m4)' stats)" qemu
}

@test "apt-get installs the same files" {
	local apt="apt-get -qq -o Dir::State::lists=$PWD/lists -o Dir::Cache::archives=$PWD/archives -o APT::Sandbox::User=root"
	mkdir -p {lists,archives}/partial
	cp "$PROJECT/tests/bench/base.ini" crossbox.ini
	unset CROSSBOX_BOX
	crossbox run --uid 0 --net -- sh -ec "$apt update; $apt install -d --no-install-recommends build-essential"
	alike dash "DEBIAN_FRONTEND=noninteractive $apt install --no-download --no-install-recommends build-essential"'
		find /etc /usr /var/lib -ls | awk "{ print \$3, \$5, \$6, \$11, \$13 }" | sort | cksum
		find /etc /usr /var/lib -type f | sort | xargs -d "\n" cat | cksum'
	lacks "$(grep -E '^(apt|dpkg)' stats)" qemu
}
