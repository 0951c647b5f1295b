#!/usr/bin/env bats
load ../common

teardown() {
	make_removable
}

@test "apt-get installs under --uid 0 --net, also in a root without crossbox's settings for it" {
	enter_work_folder
	crossbox run --uid 0 --persist ../state -- rm /etc/apt/apt.conf.d/50crossbox
	crossbox run --uid 0 --net --persist ../state -- \
		sh -c 'apt-get -o Acquire::Check-Valid-Until=false update && apt-get install -y hello'
	same "$(crossbox run --persist ../state -- hello)" "Hello, world!"
}
