#!/usr/bin/env bats
# Go, Rust and Debian's packaging: whole jobs give the files that emulation gives.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

setup() {
	enter_work_folder
	export CROSSBOX_BOX=debian12
}

@test "a Go program with cgo is the same, and knows its machine" {
	cp "$PROJECT"/tests/bench/go/* .
	alike --with golang-go 'go build -o /tmp/words; /tmp/words; go env GOARCH GOHOSTARCH; cksum /tmp/words'
	same "${lines[*]:0:3}" '{"arm64":4} arm64 arm64'
	same "$(grep -E '^(compile|link|cgo) ' stats | awk '{ print $2 }' | xargs)" 'twin twin twin'
}

@test "Go's compiler folds a conversion that does not fit as Arm does" {
	echo 'package main; func main() { x := 1e30; println(int64(x), int32(x)) }' >main.go
	echo 'package main; func main() { x := 1e30; println(int64(x)) }' >wide.go
	alike --with golang-go 'go run main.go 2>&1; go run wide.go 2>&1'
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
	alike --with rustc-web --with cargo-web 'cd top; cargo run -q --release --offline --target-dir /tmp/target; cd /tmp/target/release; cksum top deps/*.*'
	same "${lines[0]}" 'aarch64 aarch64-unknown-linux-gnu aarch64'
	grep -E '^cargo +twin' stats
	grep -E '^rustc +twin' stats
	grep -E '^rustc:macros +qemu' stats
	fails grep -E '^rustc +qemu' stats
}

# macro BODY: the library of the macro m::m!, whose BODY has the tokens as `input`, and gives a string.
macro() {
	echo "use proc_macro::TokenStream;
		#[proc_macro] pub fn m(input: TokenStream) -> TokenStream { let _ = &input; { $1 }.parse().unwrap() }" >m.rs
	crossbox run --with rustc-web -- rustc --edition=2021 --crate-type=proc-macro --extern proc_macro m.rs
}

USE_MACRO='rustc --edition=2021 --extern m=libm.so a.rs -o /tmp/a 2>&1 && /tmp/a'

@test "a macro sees rustc's own process, and may write and take any number of tokens" {
	macro 'eprintln!("expanding"); format!("{:?}", format!("{:?} {:?} {} {} {}", std::env::current_exe().unwrap(), std::env::args().nth(1).unwrap(),
		std::env::vars().filter(|(name, _)| name.contains("CROSSBOX") || name.starts_with("LD_")).count(),
		input.to_string().len(), input.into_iter().count()))'
	echo "fn main() { println!(m::m!($(seq 50000))); }" >a.rs
	for mode in "${MODES[@]}"; do
		read -ra options <<<"$mode"
		run -0 crossbox run "${options[@]}" --with rustc-web --stats -- sh -c "$USE_MACRO"
		same "${lines[*]:0:2}" "$(crossbox run "${options[@]}" --with rustc-web --emulate -- sh -c "$USE_MACRO" | xargs -d '\n')"
		contains "${lines[1]}" '"/usr/bin/rustc" "--edition=2021" '
		lacks "$output" 'emulated: rustc'
	done
}

@test "a macro that sets a variable, panics or ends the process does so as under qemu" {
	echo 'fn main() { println!("{}{}", m::m!(), env!("LATE")); }' >a.rs
	macro 'std::env::set_var("LATE", "set"); "1"'
	alike --with rustc-web --env LATE=unset "$USE_MACRO"
	same "$output" 1set
	contains "$(cat stats)" 'a procedural macro needs rustc in its own process'
	for body in 'if true { panic!("no") }; ""' 'if true { std::process::exit(7) }; ""'; do
		macro "$body"
		alike --with rustc-web --env LATE= "$USE_MACRO || echo \$?"
	done
	same "$output" 7
}

@test "maturin makes the same wheel of a project with PyO3" {
	cp -R "$PROJECT/tests/bench/rust" source
	crossbox run --net -- pip install --quiet --target tools maturin==1.7.8
	alike --with={rustc-web,cargo-web,librust-pyo3-dev,librust-regex+default-dev,librust-serde-json-dev} --env SOURCE_DATE_EPOCH=1000000000 \
		'cd source; ../tools/bin/maturin build --release --offline --auditwheel skip -i python3 --target-dir /tmp/target -o /tmp/out
		cd /tmp/out; cksum *.whl; unzip -q *.whl; python3 -c "import words; print(words.find(\"a b\"))"'
	same "${lines[1]}" '["a","b"]'
	lacks "$(cat stats)" 'emulated: rustc'
}

@test "dpkg-buildpackage makes the same package of hello" {
	crossbox run --uid 0 --net -- sh -ec 'sed -i "s/^deb /deb-src /" /etc/apt/sources.list; apt-get -qq update; apt-get -qq source --download-only hello'
	alike --with debhelper --with help2man --with texinfo 'dpkg-source -x hello_*.dsc /tmp/hello >&2; cd /tmp/hello; dpkg-buildpackage -d -us -uc -b >&2; cksum ../*.deb'
	lacks "$(grep -E '^(m4|dpkg|file|perl:(dh|dpkg|auto|makeinfo))' stats)" qemu
}

@test "Debian 13's apt, dpkg and Perl are twins too, and its mawk converts as on Arm" {
	sed 's/bookworm/trixie/; s/ usr-is-merged/ autoconf/' "$PROJECT/tests/bench/base.ini" >crossbox.ini
	unset CROSSBOX_BOX
	echo 'AC_INIT(a, 1) AC_OUTPUT' >configure.ac
	alike 'apt-config dump | grep -m1 Architecture; dpkg --print-architecture; autoconf -f -o - | cksum; mawk "BEGIN { srand(-1); print rand(), 1 % 0 }"'
	same "${lines[*]:0:2}" 'APT::Architecture "arm64"; arm64'
	lacks "$(grep -E '^(apt|dpkg|perl|m4)' stats)" qemu
}

@test "apt-get installs the same files" {
	local apt="apt-get -qq -o Dir::State::lists=$PWD/lists -o Dir::Cache::archives=$PWD/archives -o APT::Sandbox::User=root"
	mkdir -p {lists,archives}/partial
	cp "$PROJECT/tests/bench/base.ini" crossbox.ini
	unset CROSSBOX_BOX
	crossbox run --uid 0 --net -- sh -ec "$apt update; $apt install -d --no-install-recommends build-essential"
	alike "DEBIAN_FRONTEND=noninteractive $apt install --no-download --no-install-recommends build-essential"'
		find /etc /usr /var/lib -ls | awk "{ print \$3, \$5, \$6, \$11, \$13 }" | sort | cksum
		find /etc /usr /var/lib -type f | sort | xargs -d "\n" cat | cksum'
	lacks "$(grep -E '^(apt|dpkg)' stats)" qemu
}
