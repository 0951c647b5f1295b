"""Makes archives and repositories in their published formats: store-fixture.py KIND ARGUMENT...

A MEMBER is one of: DIR/  FILE=TEXT  FILE@MODE=TEXT  LINK->TARGET  HARDLINK=>FILE  FILE<HOSTFILE
                    NAME!fifo  NAME!device  DIR!opaque
A PACKAGE is words with ';' between them: its name, its version, then FIELD:VALUE or a MEMBER.
"""

import base64
import bz2
import gzip
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

TIME = 1600000000
MEDIA = "application/vnd.oci.image."
KINDS = {"->": tarfile.SYMTYPE, "=>": tarfile.LNKTYPE}
SPECIALS = {"fifo": tarfile.FIFOTYPE, "device": tarfile.CHRTYPE, "opaque": tarfile.DIRTYPE}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def write(path, data):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data.encode() if isinstance(data, str) else data)


def member(spec):
    name, mode, sign, rest = re.fullmatch(
        r"(.*?)(?:@(\d+))?(?:(->|=>|=|<|!)(.*))?", spec, re.DOTALL
    ).groups()
    info, data = tarfile.TarInfo(name), b""
    info.mtime, info.mode = TIME, int(mode or "644", 8)
    if sign in KINDS:
        info.type, info.linkname = KINDS[sign], rest
    elif sign == "!":
        info.type = SPECIALS[rest]
        info.pax_headers = {"SCHILY.xattr.user.overlay.opaque": "y"}
    elif sign:
        data = Path(rest).read_bytes() if sign == "<" else rest.encode()
    else:
        info.type = tarfile.DIRTYPE
    info.size = len(data)
    return info, data


def tar_of(members, end=True):
    blocks = [info.tobuf() + data + bytes(-len(data) % 512) for info, data in members]
    return b"".join(blocks) + bytes(1024 if end else 0)


def packed(specs, end=True):
    return gzip.compress(tar_of(map(member, specs), end), mtime=0)


def package(spec):
    name, version, *words = spec.split(";")
    fields = [word for word in words if re.match(r"[\w-]+:", word)]
    return (
        name,
        version,
        dict(f.split(":", 1) for f in fields),
        [w for w in words if w not in fields],
    )


def make_tar(path, *specs):
    """FILE MEMBER..."""
    write(path, packed(specs))


def deb_of(control, postinst, specs):
    parts = {
        "debian-binary": b"2.0\n",
        "control.tar.gz": packed([f"./control={control}", f"./postinst@755={postinst}"]),
        "data.tar.gz": packed(f"./{spec}" for spec in specs),
    }
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}0     0     100644  {len(data):<10}`\n".encode()
        + data
        + b"\n" * (len(data) % 2)
        for name, data in parts.items()
    )


def make_apt(folder, *specs):
    """FOLDER PACKAGE...: the suite $SUITE or 'stable', each with a source; signed by gpg's key."""
    suite = os.environ.get("SUITE", "stable")
    packages, sources = {"arm64": "", "amd64": ""}, ""
    for name, version, fields, members in map(package, specs):
        postinst = fields.pop("postinst", "")
        fields = {"Package": name, "Version": version, "Architecture": "arm64", **fields}
        control = "".join(f"{key}: {value}\n" for key, value in fields.items())
        control += "Maintainer: none\nDescription: a fixture\n"
        arch = fields["Architecture"]
        deb, path = deb_of(control, postinst, members), f"pool/{name}_{version}_{arch}.deb"
        write(f"{folder}/{path}", deb)
        packages[arch] += f"{control}Filename: {path}\nSize: {len(deb)}\nSHA256: {sha256(deb)}\n\n"
        files = {f"{name}_1.orig.tar.gz": packed(f"{name}-1/{spec}" for spec in members)}
        files |= {f"{name}_1-1.dsc": b"none", f"{name}_1-1.debian.tar.xz": b"none"}
        sources += (
            f"Package: {name}\nBinary: {name}\nVersion: 1-1\nDirectory: pool\nChecksums-Sha256:\n"
        )
        for file, data in files.items():
            write(f"{folder}/pool/{file}", data)
            sources += f" {sha256(data)} {len(data)} {file}\n"
        sources += "\n"
    release = f"Origin: Debian\nLabel: Debian\nSuite: {suite}\n"
    release += "Date: Sun, 13 Sep 2020 12:00:00 UTC\nComponents: main universe\nSHA256:\n"
    lists = {f"main/binary-{arch}/Packages": text for arch, text in packages.items()}
    lists |= {f"universe/binary-{arch}/Packages": "" for arch in packages}
    lists["main/source/Sources"] = sources
    top = f"{folder}/dists/{suite}"
    if suite == "flat":
        top, lists = folder, {"Packages": "".join(packages.values())}
    for path, text in lists.items():
        write(f"{top}/{path}", text)
        release += f" {sha256(text.encode())} {len(text)} {path}\n"
    signed = subprocess.check_output(["gpg", "--batch", "--clearsign"], input=release.encode())
    write(f"{top}/InRelease", signed)


def make_wheels(folder, *specs):
    """FOLDER PACKAGE...: a simple index. The field 'tag' is the wheel's.
    In a field, '|' repeats it and '@' stands for ';'."""
    for name, version, fields, members in map(package, specs):
        tag = fields.pop("tag", "py3-none-manylinux_2_28_aarch64")
        stem = f"{name.replace('-', '_')}-{version}"
        fields = {"Metadata-Version": "2.1", "Name": name, "Version": version, **fields}
        members += [
            f"{stem}.dist-info/METADATA="
            + "".join(
                f"{key}: {value.replace('@', ';')}\n"
                for key, values in fields.items()
                for value in values.split("|")
            ),
            f"{stem}.dist-info/WHEEL=Wheel-Version: 1.0\nTag: {tag}\n",
        ]
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as wheel:
            for info, data in map(member, members):
                entry = zipfile.ZipInfo(info.name, (2020, 9, 13, 12, 26, 40))
                entry.external_attr = (0o100000 | info.mode) << 16
                wheel.writestr(entry, data)
        file = f"{stem}-{tag}.whl"
        write(f"{folder}/{name}/{file}", buffer.getvalue())
        with Path(f"{folder}/{name}/index.html").open("a") as index:
            print(f'<a href="{file}#sha256={sha256(buffer.getvalue())}">{file}</a>', file=index)


def make_redist(folder, release, *specs):
    """FOLDER RELEASE PACKAGE...: the fields are 'platform' and 'variant'."""
    manifest = {"release_date": "2020-09-13", "release_label": release}
    for name, version, fields, members in map(package, specs):
        platform, variant = fields.get("platform", "linux-sbsa"), fields.get("variant")
        top = f"{name}-{platform}-{version}{variant or ''}-archive"
        data, path = packed(f"{top}/{spec}" for spec in members), f"{name}/{platform}/{top}.tar.gz"
        write(f"{folder}/{path}", data)
        build = {"relative_path": path, "sha256": sha256(data), "size": str(len(data))}
        component = manifest.setdefault(name, {"name": name, "version": version})
        component.setdefault(platform, {}).update({variant: build} if variant else build)
    write(f"{folder}/redistrib_{release}.json", json.dumps(manifest))


def conda_archive(file, members):
    """A .conda file holds two tars in zstd; crossbox takes them in any compression."""
    if file.endswith(".tar.bz2"):
        return bz2.compress(tar_of(map(member, members)))
    buffer, stem = io.BytesIO(), file.removesuffix(".conda")
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        for part in "pkg", "info":
            chosen = [spec for spec in members if spec.startswith("info/") == (part == "info")]
            archive.writestr(f"{part}-{stem}.tar.zst", packed(chosen))
    return buffer.getvalue()


def make_conda(folder, *specs):
    """FOLDER PACKAGE...: a channel. The fields are subdir, number, depends, ending, entry, and
    text and binary, which name files that hold the prefix /built/in/a/long/placeholder."""
    subdirs = ("noarch", "linux-aarch64", "linux-64")
    indexes = {subdir: {"packages": {}, "packages.conda": {}} for subdir in subdirs}
    for name, version, fields, members in map(package, specs):
        subdir, number = fields.get("subdir", "linux-aarch64"), int(fields.get("number", "0"))
        index = {"name": name, "version": version, "subdir": subdir, "build_number": number}
        index["build"] = f"{subdir.replace('-', '')}_{number}"
        index["depends"] = [spec for spec in fields.get("depends", "").split("|") if spec]
        paths = [
            {"_path": path, "file_mode": mode, "prefix_placeholder": "/built/in/a/long/placeholder"}
            for mode in ("text", "binary")
            for path in fields.get(mode, "").split()
        ]
        if "entry" in fields:
            index["noarch"] = "python"
            link = {"noarch": {"type": "python", "entry_points": [fields["entry"]]}}
            members.append(f"info/link.json={json.dumps(link)}")
        members.append(f"info/index.json={json.dumps(index)}")
        if paths:
            members.append(f"info/paths.json={json.dumps({'paths': paths})}")
        file = f"{name}-{version}-{index['build']}{fields.get('ending', '.conda')}"
        data = conda_archive(file, members)
        write(f"{folder}/{subdir}/{file}", data)
        kind = "packages.conda" if file.endswith(".conda") else "packages"
        indexes[subdir][kind][file] = {**index, "sha256": sha256(data), "size": len(data)}
    for subdir, index in indexes.items():
        write(f"{folder}/{subdir}/repodata.json", json.dumps({"info": {"subdir": subdir}, **index}))


def signature_of(data, key, scheme, *more):
    digest = {"RSA": "-sha1", "RSA256": "-sha256"}[scheme]
    signature = subprocess.check_output(["openssl", "dgst", digest, "-sign", key], input=data)
    info, _ = member(f".SIGN.{scheme}.test.rsa.pub=")
    info.size = len(signature)
    return gzip.compress(tar_of([(info, signature), *map(member, more)], end=False), mtime=0)


def make_apk(folder, key, scheme, *specs):
    """FOLDER PRIVATE_KEY RSA|RSA256 PACKAGE...: the fields are APKINDEX's."""
    index = ""
    for name, version, fields, members in map(package, specs):
        data = packed(members)
        control = packed([f".PKGINFO=pkgname = {name}\ndatahash = {sha256(data)}\n"], end=False)
        signature = signature_of(control, key, scheme, "unsigned=nothing vouches for this")
        write(f"{folder}/{name}-{version}.apk", signature + control + data)
        checksum = "Q1" + base64.b64encode(hashlib.sha1(control).digest()).decode()
        fields = {"C": checksum, "P": name, "V": version, **fields}
        index += "".join(f"{field}:{value}\n" for field, value in fields.items()) + "\n"
    body = packed(["DESCRIPTION=a fixture", f"APKINDEX={index}"])
    write(f"{folder}/APKINDEX.tar.gz", signature_of(body, key, scheme) + body)


def blob(folder, media_type, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    write(f"{folder}/blobs/sha256/{sha256(data)}", data)
    return {"mediaType": MEDIA + media_type, "digest": f"sha256:{sha256(data)}", "size": len(data)}


def listing(media_type, **fields):
    return {"schemaVersion": 2, "mediaType": MEDIA + media_type, **fields}


def make_oci(folder, tag, *specs):
    """FOLDER TAG ARCH=LAYER,LAYER...: adds a multi-platform image, whose layers are tar files.
    IMAGE_CONFIG may hold its settings, in JSON."""
    manifests = []
    for arch, _, files in (spec.partition("=") for spec in specs):
        layers = [Path(file).read_bytes() for file in files.split(",")]
        platform = {"os": "linux", "architecture": arch}
        ids = [f"sha256:{sha256(gzip.decompress(layer))}" for layer in layers]
        config = {**platform, "rootfs": {"type": "layers", "diff_ids": ids}}
        if "IMAGE_CONFIG" in os.environ:
            config["config"] = json.loads(os.environ["IMAGE_CONFIG"])
        manifest = listing(
            "manifest.v1+json",
            config=blob(folder, "config.v1+json", config),
            layers=[blob(folder, "layer.v1.tar+gzip", layer) for layer in layers],
        )
        manifests.append({**blob(folder, "manifest.v1+json", manifest), "platform": platform})
    image = blob(folder, "index.v1+json", listing("index.v1+json", manifests=manifests))
    image["annotations"] = {"org.opencontainers.image.ref.name": tag}
    top = Path(f"{folder}/index.json")
    others = json.loads(top.read_text())["manifests"] if top.exists() else []
    write(top, json.dumps(listing("index.v1+json", manifests=[*others, image])))
    write(f"{folder}/oci-layout", '{"imageLayoutVersion": "1.0.0"}')


def make_registry(folder, name, layout):
    """FOLDER NAME LAYOUT: the layout's images, as files where a registry has them."""
    write(f"{folder}/v2/index.html", "{}")
    for file in Path(f"{layout}/blobs/sha256").iterdir():
        for kind in "blobs", "manifests":
            write(f"{folder}/v2/{name}/{kind}/sha256:{file.name}", file.read_bytes())
    for image in json.loads(Path(f"{layout}/index.json").read_text())["manifests"]:
        manifests = Path(f"{folder}/v2/{name}/manifests")
        (tag,) = image["annotations"].values()
        write(manifests / tag, (manifests / image["digest"]).read_bytes())


globals()[f"make_{sys.argv[1]}"](*sys.argv[2:])
