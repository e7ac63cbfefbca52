"""Print the installed versions of all that crowdveil[dev] needs, as requirements.txt."""

import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version


def main() -> None:
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = [line for extra in project["optional-dependencies"].values() for line in extra]
    queue = [Requirement(line) for line in [*project["dependencies"], *lines]]
    pins, seen = {}, set()
    while queue:
        requirement = queue.pop()
        name, extras = canonicalize_name(requirement.name), frozenset({"", *requirement.extras})
        if name == project["name"] or (name, extras) in seen:
            continue
        seen.add((name, extras))
        installed = distribution(name)
        pins[name] = Version(installed.version).public  # any build of torch will do
        for needed in map(Requirement, installed.requires or []):
            if not needed.marker or any(needed.marker.evaluate({"extra": e}) for e in extras):
                queue.append(needed)
    print("# Written by `make lock`, for Python 3.11.")
    print("\n".join(f"{name}=={version}" for name, version in sorted(pins.items())))


if __name__ == "__main__":
    main()
