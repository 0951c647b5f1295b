"""Asks libsolv for an rpm layer's packages, and prints them in the order of installing.

The arguments are the folder that holds its module, and the request as src/sources/rpm writes it.
"""

import importlib
import json
import os
import sys
from typing import Any

sys.path.insert(0, sys.argv[1])
solv = importlib.import_module("solv")


def open_pool(request: dict[str, Any]) -> Any:
    pool = solv.Pool()
    pool.setdisttype(solv.Pool.DISTTYPE_RPM)
    pool.setarch(request["machine"])
    for number, (path, name) in enumerate(request["lists"]):
        file = solv.xfopen_fd(name, os.open(path, os.O_RDONLY))
        if not pool.add_repo(str(number)).add_rpmmd(file, None):
            sys.exit(f"cannot read {name}: {pool.errstr}")
    pool.addfileprovides()
    pool.createwhatprovides()
    return pool


def select(pool: Any, word: str) -> Any:
    found = pool.select(word, solv.Selection.SELECTION_NAME | solv.Selection.SELECTION_REL)
    if found.isempty():
        sys.exit(f"nothing provides {word}")
    return found


def choose(pool: Any, request: dict[str, Any]) -> list[Any]:
    selections = [select(pool, word) for word in request["packages"]]
    if not request["depends"]:
        return [pool.best_solvables(one.solvables())[0] for one in selections]
    solver = pool.Solver()
    solver.set_flag(solv.Solver.SOLVER_FLAG_IGNORE_RECOMMENDED, 1)
    jobs = [job for one in selections for job in one.jobs(solv.Job.SOLVER_INSTALL)]
    problems = solver.solve(jobs)
    if problems:
        sys.exit("\n".join(str(problem) for problem in problems))
    transaction = solver.transaction()
    transaction.order()
    # The others are unpacked through its links.
    return sorted(transaction.steps(), key=lambda one: one.name != "filesystem")


def describe(package: Any) -> dict[str, Any]:
    return {
        "name": package.name,
        "version": package.evr,
        "repository": int(package.repo.name),
        "location": package.lookup_location()[0],
        "sha256": package.lookup_checksum(solv.SOLVABLE_CHECKSUM).hex(),
        "size": package.lookup_num(solv.SOLVABLE_DOWNLOADSIZE),
    }


def main() -> None:
    request = json.loads(sys.argv[2])
    pool = open_pool(request)  # its packages do not keep it alive
    print(json.dumps([describe(package) for package in choose(pool, request)]))


main()
