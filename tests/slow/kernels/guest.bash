# Shared by the suites that run only in a guest, because they use sudo on the kernel's settings.
if [[ ! -e /etc/run-command ]]; then
	echo 'this suite is for a guest of tests/slow/kernels/boot' >&2
	return 1
fi
load ../../common

# shellcheck disable=SC2034 # for the suites
KERNEL=$(uname -r | cut -d. -f1,2)
