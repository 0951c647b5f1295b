#!/usr/bin/env bats
# The command line, the manual and completion.
# shellcheck disable=SC2016 # other shells expand these
load ../common

setup() {
	enter_work_folder
}

verbs() {
	crossbox --complete | cut -f1 | grep -v '^-'
}

complete_bash() {
	COMP_LINE=$1 COMP_POINT=${#1} bash -c '. "$0"; COMP_WORDBREAKS=" ="
		_crossbox crossbox; printf "%s\n" "${COMPREPLY[@]}"' "$PROJECT/data/completions/crossbox.bash"
}

complete_fish() {
	HOME=$BATS_TEST_TMPDIR fish --no-config -c 'source $argv[1]; complete -C $argv[2]' \
		"$PROJECT/data/completions/crossbox.fish" "$1" | cut -f1
}

# zsh completes only on a terminal, so this stands in for the two functions that show the result.
complete_zsh() {
	zsh -fc 'words=("${(@s: :)1}") CURRENT=$#words
		_describe() { print -l -- ${${(P)2}%%:*}; }; _files() { :; }
		. "$0"' "$PROJECT/data/completions/_crossbox" "$1"
}

@test "--version and --help" {
	local verb
	contains "$(verbs)" run
	[[ $(crossbox --version) =~ ^crossbox\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	for verb in $(verbs); do
		contains "$(crossbox --help)" "  $verb "
		contains "$(crossbox "$verb" --help)" "Usage: crossbox $verb "
	done
	contains "$(crossbox help pull)" 'Usage: crossbox pull '
	same "$(crossbox help pull)" "$(crossbox pull -h)"
	run -125 sh -c 'crossbox run --help >/dev/full'
}

@test "an unknown verb, option, value or box gets a suggestion" {
	refused "no verb given" crossbox
	refused "did you mean 'shell'?" crossbox shel
	refused "options follow the verb" crossbox --box cuda13.0 run true
	refused "did you mean '--emulate'?" crossbox run --emulat true
	refused "crossbox list --help" crossbox list --nothing-like-it
	refused "did you mean 'trace'?" crossbox run --exec=trac true
	refused "did you mean 'musl-host'?" crossbox run --box muslhost true
}

@test "missing, surplus and malformed arguments are refused" {
	refused "lacks an argument" crossbox run
	refused "unexpected argument 'more'" crossbox list more
	refused "--bind HOST GUEST" crossbox run --bind a -- true
	refused "takes no value" crossbox run --net=yes true
	refused "whole number" crossbox run --uid -1 true
	refused "give a size" crossbox run --memory lots true
}

@test "options end at the command" {
	same "$(crossbox run --env=A=b sh -c 'echo "$A" "$@"' sh --help --net)" "b --help --net"
}

@test "the manual has every verb and option" {
	local manual verb option options
	contains "$(verbs)" run
	manual=$(sed 's/\\&//g; s/\\-/-/g' "$BUILD/data/man/crossbox.1")
	for verb in $(verbs); do
		contains "$manual" "crossbox $verb [OPTION"
		options=$(crossbox "$verb" --complete - | cut -f1)
		contains "$options" --
		for option in $options; do
			contains "$manual" "\\fB$option"
		done
	done
}

@test "bash, zsh and fish complete verbs, options and boxes" {
	local shell
	for shell in bash zsh fish; do
		same "$("complete_$shell" 'crossbox mat')" matrix
		same "$("complete_$shell" 'crossbox run --bind a b --emu')" --emulate
		same "$("complete_$shell" 'crossbox matrix --box cuda11')" cuda11.8
		same "$("complete_$shell" 'crossbox pull musl-h')" musl-host
		contains "$("complete_$shell" 'crossbox run --exec ')" binfmt
		contains "$("complete_$shell" 'crossbox run --exec=tr')" trace
		lacks "$("complete_$shell" 'crossbox run make --emu')" --emulate
	done
}
