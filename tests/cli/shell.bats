#!/usr/bin/env bats
# The shell, through a real terminal.
# shellcheck disable=SC2016
load ../common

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

@test "Ctrl-C stops the calling script, unless the command deals with it" {
	for isolation in namespace none; do
		rm -f ready
		enter "bash -c 'crossbox run --isolation=$isolation -- sh -c \"touch ready; exec sleep 600\"; touch went-on'"
		eventually test -e ready
		terminal send-keys C-c
		at_own_prompt
		test ! -e went-on
	done
	echo 'trap "exit 130" INT; touch trapped; while :; do sleep 0.1; done' >script
	enter "bash -c 'crossbox run -- sh script; touch went-on'"
	eventually test -e trapped
	terminal send-keys C-c
	eventually test -e went-on
}

# takes_only_its_turn: the job that writes `got` leaves the shell its lines, and reads after fg.
takes_only_its_turn() {
	enter 'touch for-the-shell'
	eventually rm for-the-shell
	enter 'clear; fg'
	eventually is_last 'crossbox '
	enter for-the-job
	eventually test -s got
	terminal send-keys C-d
	# Keys that come before the runner has noticed fg are echoed, perhaps without their line's end.
	eventually is_last 'outside> *$'
	same "$(<got)" for-the-job
	rm got
}

is_stopped() {
	enter 'clear; jobs'
	sleep 0.2
	is_shown Stopped
}

@test "a run in the background stops when it reads, and reads after fg" {
	for isolation in namespace none; do
		enter "bash -c 'crossbox run --isolation=$isolation -- sh -c \"cat >got\"; true' &"
		eventually is_stopped
		takes_only_its_turn
	done
}

@test "so does a run that was sent there later" {
	enter "crossbox run -- sh -c 'cat >got'"
	eventually test -e got
	terminal send-keys C-z
	at_own_prompt
	# Until the runner has seen it read, the command would get the keys.
	enter 'bg; wait %1; touch has-stopped'
	eventually rm has-stopped
	eventually is_stopped
	takes_only_its_turn
}

@test "a run in the background that polls gets no key, and its settings hold after fg" {
	echo 'touch got; read -r -s -t 600 line; echo "$line" >got; cat' >script
	enter 'stty -g >before; crossbox run -- bash script &'
	eventually test -e got
	takes_only_its_turn
	enter 'stty -g >after'
	eventually test -s after
	same "$(<after)" "$(<before)"
}

@test "a shell in the background waits for fg" {
	enter 'crossbox shell &'
	eventually is_shown 'cuda13.0. '
	enter 'touch for-the-shell; fg'
	eventually test -e for-the-shell
	enter 'uname -m >got; exit'
	eventually test -s got
	same "$(<got)" aarch64
}
