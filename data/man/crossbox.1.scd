crossbox(1)

# NAME

crossbox - run a foreign toolchain as if this machine were an Arm server

# SYNOPSIS

*crossbox* _VERB_ [_OPTION_...] [_ARGUMENT_...]

*crossbox* *--help* | *--version*

# DESCRIPTION

crossbox runs unchanged builds for aarch64, CUDA included, on x86_64 and
without root. The build sees an Arm machine. The programs that take the time
run as _twins_: native builds of the same version. The rest runs under qemu.

A _box_ is a list of read-only layers and an environment, described by a box
file and pinned by a lock; see *crossbox.ini*(5). Boxes are pulled into the
_store_ on first use. In a box the working folder is writable at its own path,
nothing else of the host is visible, and the network is off.

# VERBS

@VERBS@

# EXIT STATUS

The command's own, or 128+N after signal N. 1 when *verify*, *matrix* or
*audit* finds something, or a step of *build* fails. 124 after *--timeout*, 125 when crossbox itself fails,
126 when the command cannot be run, 127 when it is not found.

# ENVIRONMENT

*CROSSBOX_BOX*
	The box to use without *--box*.

*CROSSBOX_EXEC*
	The exec mode to use without *--exec*.

*CROSSBOX_GPU_DRIVER*
	The folder of the driver's libraries for *--gpu*, or *none*.

*CROSSBOX_IGNORE_ENV*
	Patterns, as for *--ignore-env*.

*CROSSBOX_ISOLATION*
	The isolation to use without *--isolation*.

*CROSSBOX_RUNTIME*
	The runtime behind *crossbox-runtime*. Default: runc, else crun.

*CROSSBOX_STORE*
	The store. Default: _crossbox_ in the XDG cache folder.

*TMPDIR*
	Where temporary folders are made.

Those for retries and limits are in _reference/store.md_, and those for mirrors
in _reference/sources.md_.

# SEE ALSO

*crossbox.ini*(5), and the pages in _share/doc/crossbox_ of the installation,
beginning with _tutorial.md_.
