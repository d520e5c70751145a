"""Writes constraints.txt: the installed version of everything that the Docker image needs."""

import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

CHECKOUT = Path(__file__).parents[1]
CONSTRAINTS = CHECKOUT / "constraints.txt"
_CUDA_PACKAGES = ("nvidia-", "cuda-", "triton")  # torch's CUDA build brings its own


def image_requirements() -> list[Requirement]:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    return [
        Requirement(line) for line in project["dependencies"] + project["optional-dependencies"]["cluster"]
    ]


def installed_versions() -> dict[str, str]:
    versions, seen, waiting = {}, set(), image_requirements()
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        if requirement in seen or name.startswith(_CUDA_PACKAGES):
            continue
        seen.add(requirement)
        installed = distribution(name)
        versions[str(name)] = Version(installed.version).public
        for needed in map(Requirement, installed.requires or []):
            extras = ("", *requirement.extras)
            if needed.marker is None or any(needed.marker.evaluate({"extra": extra}) for extra in extras):
                waiting.append(needed)
    return versions


if __name__ == "__main__":
    pins = [f"{name}=={version}\n" for name, version in sorted(installed_versions().items())]
    CONSTRAINTS.write_text(
        "# For Python 3.11 on Linux. Written by `python -m scripts.pin`.\n" + "".join(pins)
    )
