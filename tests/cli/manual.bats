#!/usr/bin/env bats
# The manual's recipes do what it says. Those that download much are in tests/slow/manual.bats.
load ../common
load ../support/manual

setup() {
	enter_work_folder
}

@test "the tutorial's build is verified and audited, and its library is found" {
	cp -R "$PROJECT/examples/." .
	contains "$(crossbox run --chdir generator -- make)" 'generator: correct'
	recipe tutorial.md 'Build and run' sh | sh -e
	recipe_box tutorial.md 'Add a library'
	contains "$(crossbox run -- pkg-config --libs gsl)" -lgsl
}

@test "the twin of bison is used, and not with --trace" {
	recipe_box how-to/twins.md 'Add a twin of your own'
	printf '%s\n' %% 'all: ;' >g.y
	ran_as twin bison "$(crossbox run --stats -- bison g.y 2>&1)"
	ran_as qemu bison "$(crossbox run --stats -- bison --trace=none g.y 2>&1)"
}

@test "variables are appended to and prepended to" {
	# shellcheck disable=SC2016 # Markdown
	recipe_box reference/box-files.md '`[env]`'
	contains "$(crossbox run -- printenv PATH CFLAGS | xargs)" '/opt/sdk/bin:/'
	same "$(crossbox run -- printenv CFLAGS)" -O3
}
