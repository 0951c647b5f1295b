#!/usr/bin/env bats
# Archives that try to leave their tree. $OUTSIDE stands for the rest of the machine.
load ../common
load ../support/store-helpers

setup() {
	enter_own_store
	OUTSIDE=$BATS_TEST_TMPDIR/outside
	UP=../../../../../../../../../../../../../../../..
	mkdir "$OUTSIDE"
	echo secret >"$OUTSIDE/file"
	layer_box tar 'path = a.tar.gz'
}

outside_is_untouched() {
	same "$(ls -A "$OUTSIDE") $(<"$OUTSIDE/file") $(stat -c %h "$OUTSIDE/file")" 'file secret 1'
}

@test "a name with .. is refused" {
	fixture tar a.tar.gz "x/$UP$OUTSIDE/new=x"
	refused 'leads out of the archive' crossbox pull
	outside_is_untouched
	nothing_half_made
}

@test "an absolute name lands inside" {
	fixture tar a.tar.gz "$OUTSIDE/new=x"
	pull
	[[ -f $ROOT$OUTSIDE/new ]]
	outside_is_untouched
}

@test "nothing is written through a link to a folder outside" {
	fixture tar a.tar.gz "abs->$OUTSIDE" 'abs/new=x' "rel->$UP$OUTSIDE" 'rel/file=x' 'rel/folder/'
	pull
	outside_is_untouched
	[[ -f $ROOT$OUTSIDE/new ]]
}

@test "nothing is written through a link to a file outside" {
	fixture tar a.tar.gz "link->$OUTSIDE/file" 'link=x'
	pull
	outside_is_untouched
	same "$(<"$ROOT/link")" x
}

@test "a hard link reaches no file outside" {
	for members in "h=>$UP$OUTSIDE/file" "h=>$OUTSIDE/file" "d->$OUTSIDE h=>d/file"; do
		read -ra members <<<"$members"
		fixture tar a.tar.gz "${members[@]}"
		rm -f crossbox.lock
		refused 'a.tar.gz' crossbox pull
		outside_is_untouched
	done
	fixture tar a.tar.gz "s->$OUTSIDE/file" 'h=>s'
	rm crossbox.lock
	pull
	outside_is_untouched
}

@test "hard links are kept, also to a file that is left out" {
	fixture tar a.tar.gz 'doc/first=text' 'bin/a=>doc/first' 'bin/b=>doc/first' 'bin/c=own' 'bin/d=>bin/c'
	echo 'exclude = doc' >>crossbox.ini
	pull
	[[ $ROOT/bin/a -ef $ROOT/bin/b && $ROOT/bin/c -ef $ROOT/bin/d ]]
	same "$(<"$ROOT/bin/b")" text
}

@test "no link in a view leads out of it" {
	fixture tar a.tar.gz "abs->$OUTSIDE/file" "rel->$UP$OUTSIDE/file" 'self->.' 'chain->self/self/../..' \
		'deep/top->/' 'deep/top/moved->../../x'
	echo "links = made=$UP$OUTSIDE/file $UP$OUTSIDE/new=x" >>crossbox.ini
	pull
	[[ -L $ROOT/abs && -L $ROOT/rel && -L $ROOT/chain && -L $ROOT/made ]]
	while read -r link; do
		contains "$(realpath -m "$link")/" "$ROOT/"
	done < <(find "$ROOT" -type l)
	outside_is_untouched
}

@test "an upper layer writes nothing through a lower layer's link" {
	fixture tar a.tar.gz "door->$OUTSIDE" "etc->$UP$OUTSIDE"
	fixture tar b.tar.gz 'door/new=x' 'door/file=x' 'etc/file=x'
	printf '%s\n' '[layer two]' 'source = tar' 'path = b.tar.gz' >>crossbox.ini
	pull
	outside_is_untouched
}

@test "a folder layer's links are copied, not followed" {
	mkdir sdk
	ln -s "$OUTSIDE" sdk/folder
	ln -s "$OUTSIDE/file" sdk/file
	mkfifo sdk/pipe
	layer_box dir 'path = sdk'
	pull
	[[ -L $ROOT/folder && -L $ROOT/file ]]
	run -1 grep -r -x secret "$STORE/layers"
	absent "$ROOT/pipe"
}

@test "setuid bits, devices and overlay attributes are dropped" {
	fixture tar a.tar.gz 'suid@6777=x' 'whiteout!device' 'pipe!fifo' 'hider!opaque'
	pull
	same "$(stat -c %a "$ROOT/suid")" 755
	absent "$ROOT/whiteout" "$ROOT/pipe"
	python3 -c 'import os, sys; sys.exit("user.overlay.opaque" in os.listxattr(sys.argv[1]))' \
		"$STORE"/layers/*/tree/hider
}

@test "only private layers reach /.crossbox, and only their own part" {
	fixture tar a.tar.gz '.crossbox/dispatch=x'
	refused 'where only crossbox may write' crossbox pull
	fixture tar door.tar.gz 'door->.crossbox/layers'
	fixture tar b.tar.gz 'door/qemu/qemu-aarch64=x'
	layer_box tar 'path = door.tar.gz' '[layer two]' 'source = tar' 'path = b.tar.gz'
	refused 'where only crossbox may write' crossbox pull
	fixture tar up.tar.gz 'up->../..'
	layer_box tar 'path = up.tar.gz' 'role = runtime' 'links = up/dispatch=x'
	refused 'where only crossbox may write' crossbox pull
	same "$(count views)" 0
}

@test "a layer past the limit on size is refused" {
	head -c 3M /dev/zero >big
	fixture tar a.tar.gz 'big<big'
	CROSSBOX_LAYER_BYTES=2M refused 'raise CROSSBOX_LAYER_BYTES' crossbox pull
	CROSSBOX_LAYER_BYTES=lots refused 'not a number' crossbox pull
	nothing_half_made
}

@test "a layer past the limit on entries is refused" {
	fixture tar a.tar.gz {1..20}=x
	CROSSBOX_LAYER_ENTRIES=19 refused 'past 19 entries' crossbox pull
	nothing_half_made
	CROSSBOX_LAYER_ENTRIES=20 pull
}

@test "a tree past the limit on depth is refused" {
	fixture tar a.tar.gz "$(printf 'd/%.0s' {1..200})file=x"
	refused 'name too long' crossbox pull
	nothing_half_made
}

@test "a circle of links is refused" {
	fixture tar a.tar.gz 'a->b' 'b->a' 'a/file=x'
	refused 'Too many levels' crossbox pull
	nothing_half_made
}

@test "names keep their bytes in any locale" {
	fixture tar a.tar.gz 'a b,c:d/ünï cödé=x'
	LC_ALL=C pull
	[[ -f "$ROOT/a b,c:d/ünï cödé" ]]
}

@test "subdir may be a link or lie below one, in an archive and in a folder" {
	fixture tar a.tar.gz 'top/v[1]/lib/file=right' 'top/v1/lib/file=wrong' 'top/now->../stable' \
		'stable->/top/v[1]' 'self->.' 'out->../top' 'circle->circle' 'lost->absent'
	mkdir folder && tar -C folder -xf a.tar.gz
	ln -sfn "$PWD/folder/top/v[1]" folder/stable
	for source in 'tar a.tar.gz' 'dir folder'; do
		subdir_box() { layer_box "${source% *}" "path = ${source#* }" "subdir = $1" 'mount = /opt'; }
		for case in top/now=lib/file 't*/now/lib=file' 'self=top/v[1]/lib/file'; do
			subdir_box "${case%=*}"
			pull
			same "$(<"$ROOT/opt/${case#*=}")" right
		done
		for link in out circle; do
			subdir_box "$link"
			refused "nothing in layer 'one' matches" crossbox pull
		done
		subdir_box lost
		refused 'is a link to absent' crossbox pull
	done
}
