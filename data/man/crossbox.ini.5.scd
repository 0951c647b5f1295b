crossbox.ini(5)

# NAME

crossbox.ini - a box file: the layers and the environment of a box

# DESCRIPTION

*crossbox*(1) uses the box that *--box* or *CROSSBOX_BOX* names, else the
nearest _crossbox.ini_ upward, else the default box. A file that was found
rather than named reaches only paths under its own folder. Its lock,
_crossbox.lock_, lies beside it.

```
[box]
format = 1
from = cuda13.0
with = zlib1g-dev libgsl-dev

[env]
CUDAARCHS = 90
```

# SYNTAX

A line is a section's header or _key_ = _value_. A comment begins with # or ;
at the start of a line or after a space. A value continues after a backslash
and on lines that are indented deeper. Spaces or commas separate the words of a
list, and quotes join them. Letter case counts only in paths, in names of
packages and boxes, and in *[env]*. The file is UTF-8.

# SECTIONS

## [box]

*format*
	Always 1. Required.

*from*
	A shipped box, *default*, or a box file, to inherit from.

*with*
	Packages to add, as by *--with*.

*description*
	Shown by *crossbox list*.

*arch*
	The target's architecture. Default: the inherited one, else aarch64.

*under*
	Moves all inherited layers below this folder.

*policy*
	The manylinux or musllinux tag that *crossbox audit* judges against.

*wine*
	The program in the box that runs Windows programs.

## [layer NAME]

Later layers lie above earlier ones. With an inherited name the section
replaces that layer if it has a *source*, and otherwise changes single keys.

*source*
	apt, wheel, conda, redist, apk, rpm, oci, tar, dir, text or build.

*packages*, *path*, *url*, *image*
	What to take from the source. A path begins at the box file's folder.

*subdir*, *include*, *exclude*
	Which of its files to keep.

*mount*
	Where the layer lies in the box.

*twins*
	Native programs in this layer that stand in for the target's.

*emulate-if*
	Shell patterns, in a layer of twins. A run with an argument that matches one
	is emulated.

## [env]

Variables, taken as they are written: nothing is expanded. _NAME_ += _ITEM_
appends to the inherited value, and _NAME_ ^= _ITEM_ prepends.

## [run]

Options of a run, without their dashes, as in *net = yes*. In a file that was
found, those that reach the host count only after *crossbox allow*.

# SEE ALSO

*crossbox*(1). In _share/doc/crossbox_ of the installation,
_reference/box-files.md_ and _reference/sources.md_ have every key and limit.
