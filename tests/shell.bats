#!/usr/bin/env bats
# The shell, through a real terminal.
# shellcheck disable=SC2016
load common

terminal() {
	tmux -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

enter() {
	terminal send-keys -l "$1"
	terminal send-keys Enter
}

is_shown() {
	terminal capture-pane -pJ | grep -q -- "$1"
}

is_last() {
	terminal capture-pane -pJ | grep . | tail -n 1 | grep -q -- "$1"
}

at_box_prompt() {
	eventually is_last '^\[cuda13.0\] .* [$#] *$'
}

at_own_prompt() {
	eventually is_last '^outside> *$'
}

has_size() {
	enter 'stty size'
	sleep 0.3
	is_shown "^$1"
}

setup() {
	enter_work_folder
	export XDG_STATE_HOME=$BATS_TEST_TMPDIR/state
	terminal new-session -d -x 150 -y 50 env PATH="$PATH" HISTFILE= PS1='outside> ' bash --norc 3>&-
	at_own_prompt
}

teardown() {
	terminal capture-pane -pJ
	terminal kill-server
}

@test "suspend, resume, interrupt and resize" {
	enter 'crossbox shell'
	at_box_prompt
	enter "sh -c 'trap \"echo resumed-\$?\" CONT; echo began-\$?; while :; do sleep 0.1; done'"
	eventually is_shown began-0
	terminal send-keys C-z
	eventually is_shown Stopped
	enter fg
	eventually is_shown 'resumed-[0-9]'
	terminal send-keys C-c
	at_box_prompt
	enter 'echo status-$?'
	eventually is_shown status-130
	terminal resize-window -x 121 -y 43
	eventually has_size '43 121'
}

@test "history lasts, and the status is the shell's" {
	enter 'crossbox shell'
	at_box_prompt
	enter 'exit 42'
	at_own_prompt
	enter 'echo status-$?; crossbox shell'
	at_box_prompt
	is_shown status-42
	terminal send-keys Up
	eventually is_last 'exit 42'
}

@test "the terminal is restored however the shell ends" {
	for end in 'kill -KILL $$' 'exit'; do
		rm -f after
		enter 'stty -g >before; crossbox shell; stty -g >after'
		at_box_prompt
		enter "stty -echo intr ^A; $end"
		eventually test -s after
		same "$(<after)" "$(<before)"
		at_own_prompt
	done
}

@test "the shell holds a terminal of its own, and never the caller's" {
	enter 'stat -Lc %d:%i /dev/stdin >outer; crossbox shell 7<&0'
	at_box_prompt
	enter 'stat -Lc %d:%i /proc/$$/fd/* >inner; echo listed-$((6 * 7))'
	eventually is_shown listed-42
	test -s inner -a -s outer
	run -1 grep -xFf outer inner
}

@test "--shell-on-failure opens in the state of the failure, and keeps its status" {
	enter "crossbox run --shell-on-failure -- sh -c 'echo left-\$? >/tmp/state; exit 9'; echo status-\$?"
	at_box_prompt
	enter 'cat /tmp/state; exit'
	eventually is_shown status-9
	is_shown left-0
}
