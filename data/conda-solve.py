"""Asks rattler's solver for a conda layer's packages, and prints them in the order of installing.

The argument is the folder that holds rattler. CROSSBOX_SOLVE holds the request, as
src/sources/conda/conda.c writes it.
"""

import asyncio
import importlib
import json
import os
import re
import sys
from typing import Any

sys.path.insert(0, sys.argv[1])
rattler = importlib.import_module("rattler")


def match_spec(text: str) -> Any:
    """conda reads NAME=VERSION=BUILD, and rattler wants spaces there."""
    three = re.fullmatch(r"([^=<>!~ ]+)=([^=]+)=([^=]+)", text)
    return rattler.MatchSpec(" ".join(three.groups()) if three else text)


def machine(request: dict[str, Any]) -> list[Any]:
    facts = [
        ("__glibc", request["glibc"], "0"),
        ("__linux", "4.18", "0"),
        ("__unix", "0", "0"),
        ("__archspec", "1", request["machine"]),
        ("__cuda", request["cuda"], "0"),
    ]
    return [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString(build)
        )
        for name, version, build in facts
        if version
    ]


async def preferred(
    gateway: Any, channels: list[Any], platforms: list[str], followed: dict[str, str]
) -> list[Any]:
    """For each package of the followed layer, the build of the same version that is nearest."""
    specs = [match_spec(f"{name} =={pin.rpartition('-')[0]}") for name, pin in followed.items()]
    found = await gateway.query(channels, platforms, specs, recursive=False) if specs else []
    records = sorted(
        (record for part in found for record in part),
        key=lambda one: (pinned_version(one) == followed[one.name.normalized], one.build_number),
    )
    return list({record.name.normalized: record for record in records}.values())


async def choose(request: dict[str, Any]) -> list[Any]:
    gateway = rattler.Gateway(cache_dir=request["cache"])
    channels = [rattler.Channel(channel) for channel in request["channels"]]
    platforms = [request["platform"], "noarch"]
    specs = [match_spec(text) for text in request["specs"]]
    if not request["depends"]:
        return [
            await newest(gateway, channels, platforms, spec, request["followed"]) for spec in specs
        ]
    records = await rattler.solve(
        channels,
        specs + [match_spec(text) for text in request["installed"]],
        gateway=gateway,
        platforms=platforms,
        virtual_packages=machine(request),
        locked_packages=await preferred(gateway, channels, platforms, request["followed"]),
    )
    by_name = {record.name.normalized: record for record in records}
    ordered = rattler.PackageRecord.sort_topologically(records)
    return [by_name[record.name.normalized] for record in ordered]


async def newest(
    gateway: Any, channels: list[Any], platforms: list[str], spec: Any, followed: dict[str, str]
) -> Any:
    def rank(one: Any) -> tuple[Any, ...]:
        is_followed = pinned_version(one) == followed.get(one.name.normalized)
        return (is_followed, one.version, one.build_number, one.file_name)

    for channel in channels:
        found = await gateway.query([channel], platforms, [spec], recursive=False)
        records = [record for part in found for record in part]
        if records:
            return max(records, key=rank)
    raise LookupError(f"No candidates were found for {spec}.")


def pinned_version(record: Any) -> str:
    return f"{record.version}-{record.build_number}"


def describe(record: Any) -> dict[str, Any]:
    return {
        "name": record.name.normalized,
        "version": pinned_version(record),
        "url": record.url,
        "sha256": record.sha256.hex() if record.sha256 else None,
        "size": record.size,
    }


def main() -> int:
    try:
        records = asyncio.run(choose(json.loads(os.environ["CROSSBOX_SOLVE"])))
    except Exception as error:  # noqa: BLE001 - rattler's have no common base
        print(error, file=sys.stderr)
        return 1
    print(json.dumps([describe(record) for record in records]))
    return 0


status = main()
# rattler's threads can crash an interpreter that is shutting down.
sys.stdout.flush()
os._exit(status)
