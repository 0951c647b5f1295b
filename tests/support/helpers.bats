#!/usr/bin/env bats
# The suites' own helpers refuse a check that could not fail.
load ../common

@test "what a failed crossbox printed neither lacks anything nor counts as empty" {
	if lacks "$(crossbox run --box none -- true)" word; then false; fi
	if same "$(crossbox run --box none -- true)" ''; then false; fi
	lacks "$(crossbox --version)" word
}

@test "a refusal has to end with a line break" {
	refused cause sh -c 'printf "cause\n  remedy\n" >&2; exit 125'
	fails refused cause sh -c 'printf "cause\n  remedy" >&2; exit 125'
}
