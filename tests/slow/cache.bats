#!/usr/bin/env bats
# --cache, through many edits and two toolkits.
load ../common

@test "after each of 200 seeded edits, a build with the cache equals one without" {
	enter_work_folder
	crossbox pull cuda13.0 cuda13.1
	"$PROJECT/tests/support/cache-edits" 200 "${CROSSBOX_TEST_SEED:-1}" cuda13.0 cuda13.1 >&3
}
