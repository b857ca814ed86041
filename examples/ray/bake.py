"""Bakes a world in shards on a Ray cluster, and merges them.

    python bake.py SCENE FOLDER --shards 8 [-- BAKE FLAGS]

Every node needs the same `dunebake`, and must see SCENE and FOLDER under the same paths.
Without RAY_ADDRESS or a running cluster, Ray starts one on this machine.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import ray


class BakeFailed(Exception):
    """dunebake refused the job. Another try would end the same way."""


def run(command: list[str]) -> str:
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode > 0:
        raise BakeFailed(done.stderr.strip())
    # What is left is a signal, such as that of a node which ran out of memory.
    done.check_returncode()
    return done.stderr.strip()


# A shard that is tried again goes on where it stopped.
bake_shard = ray.remote(max_retries=3, retry_exceptions=[subprocess.CalledProcessError])(run)


def main() -> None:
    parser = argparse.ArgumentParser(description="Bake a world in shards on a Ray cluster. Flags after -- go to the bake.")
    parser.add_argument("scene", type=Path)
    parser.add_argument("folder", type=Path, help="for the merged tiles; the shards stay in FOLDER.shards")
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--cpus", type=int, default=1, help="cores for each shard")
    parser.add_argument("--gpus", type=float, default=0, help="GPUs for each shard; without any it bakes on the CPU")
    parser.add_argument("--dunebake", default="dunebake", help="the command")
    ours = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:ours])

    scene, folder = args.scene.resolve(), args.folder.resolve()
    shards = [f"{folder}.shards/{number}/" for number in range(1, args.shards + 1)]
    # One backend for all, because `auto` could differ from node to node, and their shards would not merge.
    bake = [args.dunebake, "bake", str(scene), "--backend", "gpu" if args.gpus else "cpu", "--threads", str(args.cpus)]
    task = bake_shard.options(num_cpus=args.cpus, num_gpus=args.gpus)
    ray.init()
    tasks = [
        task.remote([*bake, "--shard", f"{number}/{args.shards}", "-o", shard, *sys.argv[ours + 1 :]])
        for number, shard in enumerate(shards, start=1)
    ]
    try:
        print(*ray.get(tasks), sep="\n")
        print(run([args.dunebake, "merge", *shards, "-o", str(folder)]))
    except BakeFailed as failure:
        sys.exit(str(getattr(failure, "cause", failure)))


if __name__ == "__main__":
    main()
