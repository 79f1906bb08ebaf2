"""Measures sequences, checkpoints, several devices, and the parts of a 4K frame."""
import json
import math
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from bench import Bench
from raster import median

FRAMES = 40


def run_at_once(bench: Bench, *commands: tuple[Any, ...]) -> float:
    start = time.perf_counter()
    programs = [subprocess.Popen([str(word) for word in (bench.build / "tessera", *command, "--quiet")])
                for command in commands]
    if any([program.wait() for program in programs]):
        raise RuntimeError(f"one of {commands} failed")
    return time.perf_counter() - start


def measure_sequence(bench: Bench, scene: Path) -> None:
    job = ("render", scene, "--res", "64x64", "--spp", 1, "-o", bench.folder / "frame.#.exr",
           "--stats", bench.folder / "frame.#.json", "--frames")
    run_at_once(bench, (*job, "0"))
    seconds = run_at_once(bench, (*job, f"0-{FRAMES}")) - run_at_once(bench, (*job, "0"))
    for frame in range(1, FRAMES + 1):
        own = json.loads((bench.folder / f"frame.{frame}.json").read_text())["seconds"]
        seconds -= own["load"] + own["geometry"] + own["render"]
    bench.show("a frame in a sequence: ms beyond its own work", 1e3 * seconds / FRAMES, "", most=50)


def measure_checkpoints(bench: Bench, scene: Path) -> None:
    checkpoint = bench.folder / "job.checkpoint"
    job = (scene, "--res", "640x360", "--spp", 96, "-o", bench.folder / "out.exr")
    for name, passes, most in (("colour", (), 1.02), ("light passes", ("--passes", "light"), math.inf)):
        ratios = []
        for _ in range(bench.trials):
            checkpoint.unlink(missing_ok=True)
            saving = bench.render(*job, *passes, "--checkpoint", checkpoint, "--checkpoint-every", 5)["wall"]
            ratios.append(saving / bench.render(*job, *passes)["wall"])
        bench.show(f"a checkpoint of {name} every 5 s: x the time", statistics.median(ratios),
                   f"{checkpoint.stat().st_size / 1e6:.0f} MB; {min(ratios):.3f} to {max(ratios):.3f}", most=most)


def measure_pairs(bench: Bench, scene: Path) -> None:
    """Each of PoCL's basic devices is one core. A node is a process with one thread."""
    job = ("--res", "320x240", "--spp", 96)
    two = {"POCL_DEVICES": "basic basic", "OCL_ICD_VENDORS": "pocl.icd"}
    out, parts = bench.folder / "out.exr", [bench.folder / f"part{k}.exr" for k in (1, 2)]
    bench.render(scene, "--res", "8x8", "--device", "all", "-o", out, **two)
    devices, nodes = [], []
    for _ in range(bench.trials):
        one, both = (bench.render(scene, *job, "--device", wish, "-o", out, **two)["wall"] for wish in ("0", "all"))
        devices.append(one / both)
        node = ("render", scene, *job, "--threads", 1)
        split = run_at_once(bench, *((*node, "--part", f"{k + 1}/2", "-o", part) for k, part in enumerate(parts)))
        split += run_at_once(bench, ("merge", *parts, "-o", out))
        nodes.append(run_at_once(bench, (*node, "-o", out)) / split)
    bench.show("two devices, x one", statistics.median(devices), "whole commands", least=1.8)
    bench.show("two nodes and their merge, x one", statistics.median(nodes), "whole commands", least=1.8)


def measure_4k_parts(bench: Bench, scene: Path) -> None:
    for split, count in (("rows", 8), ("samples", 2), ("samples", 4)):
        parts = [bench.folder / f"4k.{k}.exr" for k in range(count)]
        runs = [bench.render(scene, "--res", "3840x2160", "--spp", 1 if split == "rows" else count, "--split", split,
                             "--part", f"{k + 1}/{count}", "-o", part) for k, part in enumerate(parts)]
        renders = [run["seconds"]["render"] for run in runs]
        fixed = median(runs) - statistics.median(renders)
        merge = run_at_once(bench, ("merge", *parts, "-o", bench.folder / "out.exr"))
        bench.show(f"4K in {count} parts by {split}: seconds to merge", merge,
                   f"a part starts and saves in {fixed:.1f} s; the slowest takes "
                   f"{max(renders) / statistics.mean(renders):.2f} x the mean")


def measure_batch(bench: Bench) -> None:
    scene = bench.scene("room-10k")
    measure_sequence(bench, scene)
    measure_checkpoints(bench, scene)
    measure_pairs(bench, scene)
    measure_4k_parts(bench, bench.scene("room-1m"))
