"""Puts the mostnet binary in the wheel, and tags the wheel for its platform.

It builds with Go, for the platform that GOOS and GOARCH name. A release passes
MOSTNET_VERSION, and in MOSTNET_RELEASE a folder that already has the binary.
"""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent.parent

# The binary is static, so it suits any C library. Go needs macOS 12.
PLATFORM_TAGS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


def version() -> str:
    """The release being built, or else the checkout's last tag and what has followed it."""
    described = os.environ.get("MOSTNET_VERSION", "")
    if not described and (ROOT / ".git").exists():
        command = ["git", "describe", "--tags", "--match", "v[0-9]*"]
        described = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout.strip()
    release, _, suffix = (described or "v0.0.0").removeprefix("v").partition("-")
    if not suffix or re.fullmatch(r"(a|alpha|b|beta|rc|dev)\.?\d*", suffix):
        return release + suffix
    return f"{release}+{suffix}"


def go(*arguments: str) -> str:
    if not shutil.which("go"):
        raise RuntimeError("building mostnet from source needs Go (https://go.dev/dl); a released wheel does not")
    environment = {**os.environ, "CGO_ENABLED": "0"}
    return subprocess.run(["go", *arguments], cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


class BinaryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        system, processor = go("env", "GOOS", "GOARCH").split()
        name = "mostnet.exe" if system == "windows" else "mostnet"
        self.scratch = tempfile.TemporaryDirectory()
        if release := os.environ.get("MOSTNET_RELEASE"):
            folder = Path(release)
            build_data["extra_metadata"][str(folder / "THIRD-PARTY-LICENSES")] = "THIRD-PARTY-LICENSES"
        else:
            folder = ROOT / "python/mostnet/bin" if version == "editable" else Path(self.scratch.name)
            go("build", "-trimpath", "-ldflags=-s -w", "-o", str(folder / name), "./cmd/mostnet")
        if version != "editable":
            build_data["force_include"][str(folder / name)] = f"mostnet/bin/{name}"
        build_data["pure_python"] = False
        if tag := PLATFORM_TAGS.get((system, processor)):
            build_data["tag"] = f"py3-none-{tag}"
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
