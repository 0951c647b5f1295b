# busybox_for ARCH FILE: Debian's static build.
busybox_for() {
	local box=$BATS_FILE_TMPDIR/busybox-$1.ini
	printf '%s\n' '[box]' 'format = 1' 'from = emulator' "arch = $1" '[layer busybox]' 'source = apt' 'suite = bookworm' \
		'packages = busybox-static' 'depends = no' >"$box"
	crossbox run --box "$box" -- busybox cat /usr/bin/busybox >"$2"
	chmod +x "$2"
}
