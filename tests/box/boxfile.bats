#!/usr/bin/env bats
# Box files as people save them, broken ones, found ones, and the limits.
# shellcheck disable=SC2016 # the box's shell expands these
load ../common

setup() {
	enter_work_folder
}

# write FILE LINE...: a box file that begins with its format.
write() {
	printf '%s\n' '[box]' 'format = 1' "${@:2}" >"$1"
}

# broken PART LINE...: the lines follow those of `write`, so the first is line 3.
broken() {
	write box.ini "${@:2}"
	refused "$1" crossbox run --offline --box box.ini -- true
	same "$(crossbox run --offline --box box.ini -- true 2>&1 | grep -c '^crossbox: ')" 1
}

# found_refuses PART LINE...
found_refuses() {
	write crossbox.ini "${@:2}"
	refused "$1" crossbox run --offline -- true
}

# reads_alike FILTER...: the clean file, passed through the filter, gives the same box.
reads_alike() {
	"$@" <clean.ini >box.ini
	same "$(crossbox run --box box.ini -- sh -c 'echo "$WORDS"; cat /opt/sdk/file')" \
		$'é one two\ninside'
}

write_clean() {
	mkdir sdk && echo inside >sdk/file
	write clean.ini 'from = default' '[layer sdk]' 'source = dir' 'path = sdk' \
		'mount = /opt/sdk' '[env]' 'WORDS = é one two'
}

@test "a box file reads the same however it was saved or typed" {
	write_clean
	reads_alike cat
	reads_alike sed 's/$/\r/'
	reads_alike tr '\n' '\r'
	reads_alike head -c -1
	reads_alike sed '1s/^/\xef\xbb\xbf/'
	reads_alike iconv -f utf-8 -t utf-16
	reads_alike sh -c 'printf "\376\377"; iconv -f utf-8 -t utf-16be'
	reads_alike sed -E 's/^(\[.*|[a-z]+ )/\U&/; s/= dir/= Dir/'
	reads_alike sed 's/^/\t/; s/ = /\t=\t/; s/$/\t/'
	reads_alike sed -E 's/= (.*)/= "\1"/'
	reads_alike sed 's/ = /: /; s/$/ ; a comment/'
	reads_alike sed 's/ one/ \\\n/; s/ two/one\n\t# between\n\ttwo/'
}

@test "a box file that could be read in two ways gets a message with the cause" {
	write_clean
	iconv -f utf-8 -t utf-16be clean.ini >box.ini
	refused 'it may be UTF-16' crossbox run --box box.ini -- true
	iconv -f utf-8 -t latin1 clean.ini >box.ini
	refused 'box.ini:9: this line is not UTF-8' crossbox run --box box.ini -- true
	broken 'box.ini:3: this line has a curly quote' 'from = “default”'
	broken 'box.ini:3: this line has a curly quote, a no-break space' $'from\xc2\xa0= default'
	write box.ini 'from = default # “as ever”' 'description = the “usual” box'
	crossbox run --box box.ini -- true
}

@test "a found box file cannot pass another file off as a shipped box" {
	write ../other.ini '[layer home]' 'source = dir' "path = $BATS_TEST_TMPDIR"
	found_refuses 'leads out of' "from = with/$(printf '../%.0s' {1..20})$BATS_TEST_TMPDIR/other"
}

@test "a long line is not cut" {
	local long
	long=$(printf '%0100000d' 7)
	write box.ini 'from = default' '[env]' "LONG = $long"
	[[ $(crossbox run --box box.ini -- sh -c 'echo "$LONG"') == "$long" ]]
}

@test "a misspelt word gets a suggestion" {
	broken $'box.ini:3: unknown key \'form\'\n  did you mean' 'form = default'
	broken "did you mean 'packages'?" '[layer a]' 'pakages = x'
	broken "did you mean 'wheel'?" '[layer a]' 'source = whel'
	broken "did you mean 'layer'?" '[layers a]'
	broken "box.ini:3: unknown box 'cuda13'" 'from = cuda13'
	broken "did you mean 'PATH'?" 'from = default' '[env]' 'path = /bin'
}

@test "a broken file gets one message that names the line" {
	broken "box.ini:6: layer 'a' has no twins" '[layer a]' 'source = dir' 'path = .' 'emulate-if = -x'
	broken 'box.ini:4: this line is neither' '[env]' '"a ;b" = 1'
	broken box.ini:3: 'just words'
	broken box.ini:3: '[layer a'
	broken box.ini:3: '[layer ../a]'
	broken box.ini:3: 'from ='
	broken "box.ini:3: 'format' is already set on line 2" 'format = 1'
	broken "box.ini:3: this line is not UTF-8" $'description = caf\xe9'
	broken "box.ini:3: layer 'a' lacks 'packages'" '[layer a]' 'source = apt'
	broken box.ini:4: '[layer a]' '[layer a]'
	broken box.ini:4: '[layer a]' 'mount = relative'
	broken box.ini:4: '[layer a]' 'packages = --option'
	broken box.ini:4: '[env]' '1A = b'
	broken "has no layers"
}

@test "what is no box file at all is refused" {
	touch empty.ini
	mkfifo fifo.ini
	printf '[box]\nformat = 2\nfuture = yes\n' >later.ini
	refused "does not say its format" crossbox pull empty.ini
	refused "does not say its format" crossbox pull fifo.ini
	refused "upgrade crossbox" crossbox pull later.ini
	refused "or no text" crossbox pull /bin/true
	refused "Is a directory" crossbox pull ./
	refused "No such file" crossbox pull missing.ini
}

@test "the nearest box file upward is found; a variable and then --box come before it" {
	local name
	for name in crossbox variable option; do
		write $name.ini 'from = default' '[env]' "WHICH = $name"
	done
	mkdir -p a/b && cd a/b
	same "$(crossbox run -- sh -c 'echo $WHICH')" crossbox
	export CROSSBOX_BOX=../../variable.ini
	same "$(crossbox run -- sh -c 'echo $WHICH')" variable
	same "$(crossbox run --box ../../option.ini -- sh -c 'echo $WHICH')" option
}

@test "a box file that was found stays in its folder" {
	mkdir ../outside
	ln -s ../outside link
	write ../outside/other.ini 'from = emulator'
	write inner.ini '[layer a]' 'source = dir' 'path = ../outside'
	found_refuses "leads out" '[layer a]' 'source = dir' 'path = ../outside'
	found_refuses "leads out" '[layer a]' 'source = dir' "path = $BATS_TEST_TMPDIR/outside"
	found_refuses "leads out" '[layer a]' 'source = dir' 'path = link'
	found_refuses "leads out" 'from = link/other.ini'
	found_refuses "inner.ini:5:" 'from = inner.ini'
	found_refuses "not a URL" '[layer a]' 'source = tar' "url = file://$BATS_TEST_TMPDIR/a.tar"
	found_refuses "may not use 'run'" '[layer a]' 'source = build' 'run = true'
	ln -sf ../outside/other.ini crossbox.ini
	refused "leads out" crossbox run --offline -- true
	crossbox pull inner.ini
}

@test "size, layers, variables and depth have limits" {
	local depth many
	yes '# filler' | head -c $((1024 * 1024 + 1)) >large.ini
	refused "larger than 1.0 MiB" crossbox pull large.ini
	mapfile -t many < <(printf '[layer l%d]\n' {1..501})
	broken "box.ini:503: more than 500 layers" "${many[@]}"
	mapfile -t many < <(printf 'V%d = 1\n' {1..5001})
	broken "more than 5000 variables" '[env]' "${many[@]}"
	broken "in a circle" 'from = box.ini'
	mkdir files
	write 0.ini '[layer a]' 'source = dir' 'path = files'
	for depth in {1..17}; do write "$depth.ini" "from = $((depth - 1)).ini"; done
	crossbox pull 16.ini
	refused "more than 16 boxes deep" crossbox pull 17.ini
}
