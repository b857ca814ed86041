#!/usr/bin/env python3
"""Has real importers load bakes, and holds their pictures against the preview's.

    run.py DUNEBAKE [blender] [three] [stream] [godot3] [godot4] [bevy] [unity] [unreal] [--keep FOLDER]

docs/engines/README.md says what to install. With no importer named, those that are missing are skipped.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bevy
import blender
import godot
import stream
import three
import unity
import unreal
from bakery import Bakery, Checks

# What each needs, and its checks. Unity and Unreal are not run: their shaders are compiled, and their files are read.
IMPORTERS: dict[str, tuple[Callable[[], object], Callable[[Bakery], Checks]]] = {
    "blender": (blender.is_installed, blender.checks),
    "three": (three.is_installed, three.checks),
    "stream": (stream.is_installed, stream.checks),
    "godot3": (godot.has_godot3, godot.godot3),
    "godot4": (godot.find_godot4, godot.godot4),
    "bevy": (lambda: shutil.which("cargo"), lambda it: bevy.checks(it.dunebake, it.folder)),
    "unity": (lambda: shutil.which("glslangValidator"), lambda it: unity.checks(it.dunebake, it.folder)),
    "unreal": (lambda: shutil.which("glslangValidator"), lambda it: unreal.checks(it.dunebake, it.folder)),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dunebake", type=Path)
    parser.add_argument("importers", nargs="*")
    parser.add_argument("--keep", type=Path, help="a new folder for the bakes, and for the pictures")
    arguments = parser.parse_args()
    if unknown := set(arguments.importers) - IMPORTERS.keys():
        parser.error(f"there is no importer {unknown.pop()}")

    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        if arguments.keep:
            arguments.keep.mkdir()
        bakery = Bakery(arguments.dunebake.resolve(), (arguments.keep or Path(temporary)).resolve())
        for name in arguments.importers or IMPORTERS:
            is_installed, checks = IMPORTERS[name]
            if not is_installed():
                print(f"skipped {name}: it is not installed")
                failures += bool(arguments.importers)
                continue
            for check, has_held in checks(bakery):
                print("ok     " if has_held else "FAILED ", f"{name}: {check}", flush=True)
                failures += not has_held
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
