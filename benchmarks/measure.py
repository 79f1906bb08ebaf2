"""Measures Tessera beside Embree and Cycles, prints a table, and fails if a target is missed."""
import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable

import numpy as np
import OpenImageIO

from twins import TWINS, Array, write_twin

HERE = Path(__file__).resolve().parent
WIDTH, HEIGHT, SAMPLES = 192, 128, 64

# Takes samples, a seed and an output, and returns the seconds that the samples took.
Renderer = Callable[[int, int, Path], float]


@dataclass
class Bench:
    build: Path
    folder: Path
    trials: int
    reference_samples: int
    missed: list[str] = field(default_factory=list)

    def scene(self, name: str) -> Path:
        path = self.folder / name / "scene.pbrt"
        if not path.exists():
            write_twin(TWINS[name](), path.parent)
        return path

    def show(self, name: str, value: float, detail: str, least: float = -np.inf, most: float = np.inf) -> None:
        target = " ".join(f"{sign} {bound}" for sign, bound in ((">=", least), ("<=", most)) if np.isfinite(bound))
        holds = least <= value <= most
        print(f"{name:44} {value:7.3g}  {target:16} {'ok    ' if holds else 'MISSED'} {detail}", flush=True)
        if not holds:
            self.missed.append(name)

    def render(self, scene: Path, *options: Any, **environment: str) -> dict[str, Any]:
        stats = self.folder / "stats.json"
        command = [self.build / "tessera", "render", scene, "--quiet", "--stats", stats, *options]
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, env={**os.environ, **environment})
        return {"wall": time.perf_counter() - start, **json.loads(stats.read_text())}


def measure_rays(bench: Bench) -> None:
    for name in ("room-10k", "room-1m"):
        output = subprocess.check_output([bench.build / "benchmarks/benchmark_rays", bench.scene(name)])
        got = json.loads(output)
        ours, theirs = got["rays_per_second"], got["embree_rays_per_second"]
        bench.show(f"{name}: rays, x Embree", ours / theirs, f"{ours / 1e6:.1f} and {theirs / 1e6:.1f} M/s", least=1)
        bench.show(f"{name}: share of hits that differ", got["disagreement"], "", most=1e-4)
        ours, theirs = got["build_seconds"], got["embree_build_seconds"]
        bench.show(f"{name}: BVH build, x Embree's time", ours / theirs,
                   f"{ours * 1e3:.1f} and {theirs * 1e3:.1f} ms", most=2)
        bench.show(f"{name}: geometry bytes a triangle", got["bytes_per_triangle"], "", most=100)
    stats = bench.render(bench.scene("room-1m"), "--res", f"{WIDTH}x{HEIGHT}", "-o", bench.folder / "out.exr")
    bench.show("room-1m: all device bytes a triangle", stats["memory"]["device_peak_bytes"] / got["triangles"],
               f"with the wave and a film of {WIDTH} x {HEIGHT}", most=100)


def measure_start(bench: Bench) -> None:
    scenes = {"plain scene": bench.scene("room-10k"), "every feature": HERE.parent / "tests/scenes/everything.pbrt"}
    for name, scene in scenes.items():
        with tempfile.TemporaryDirectory() as empty:
            runs = [bench.render(scene, "--res", "16x16", "--spp", 1, "-o", bench.folder / "out.exr",
                                 TESSERA_CACHE=f"{empty}/own", POCL_CACHE_DIR=f"{empty}/pocl") for _ in range(6)]
        bench.show(f"{name}: first render, seconds", runs[0]["wall"], "with empty caches", most=15)
        bench.show(f"{name}: later ones, seconds", statistics.median(run["wall"] for run in runs[1:]), "", most=0.5)


def read_image(path: Path) -> Array:
    return np.array(OpenImageIO.ImageBuf(str(path)).get_pixels(OpenImageIO.FLOAT)[..., :3], float)


def start_cycles(blender: "subprocess.Popen[str]", scratch: Path) -> Renderer:
    def whole_render(samples: int, seed: int, output: Path) -> float:
        assert blender.stdin and blender.stdout
        print(samples, seed, output, file=blender.stdin, flush=True)
        return next(float(line.split()[1]) for line in blender.stdout if line.startswith("seconds "))

    # What one sample takes is nearly all Blender's overhead, which does not count against Cycles.
    overhead = [whole_render(1, seed, scratch) for seed in range(4)][-1]
    return lambda samples, seed, output: (whole_render(samples, seed, output) - overhead) * samples / (samples - 1)


def measure_twin(bench: Bench, name: str) -> None:
    scene = bench.scene(name)

    def tessera(samples: int, seed: int, output: Path) -> float:
        stats = bench.render(scene, "--res", f"{WIDTH}x{HEIGHT}", "--spp", samples, "--seed", seed, "-o", output)
        return float(stats["seconds"]["render"])

    command = ["blender", "-b", "--factory-startup", "-P", str(HERE / "cycles.py"), "--", str(scene.parent),
               str(WIDTH), str(HEIGHT)]
    trial = scene.parent / "trial.exr"
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as blender:
        renderers = {"tessera": tessera, "cycles": start_cycles(blender, trial)}
        references = {}
        for who, render in renderers.items():
            path = scene.parent / f"{who}-{bench.reference_samples}.exr"
            if not path.exists():
                render(bench.reference_samples, 1000, path)
            references[who] = read_image(path)
        seconds: dict[str, list[float]] = {who: [] for who in renderers}
        errors: dict[str, list[float]] = {who: [] for who in renderers}
        for seed in range(1, bench.trials + 1):
            for who, render in renderers.items():
                seconds[who].append(render(SAMPLES, seed, trial))
                relative = (read_image(trial) - references[who]) ** 2 / (references[who] ** 2 + 0.01)
                errors[who].append(float(relative.mean()))
        blender.communicate()
    speed = statistics.median(seconds["cycles"]) / statistics.median(seconds["tessera"])
    quiet = statistics.mean(errors["cycles"]) / statistics.mean(errors["tessera"])
    rate = WIDTH * HEIGHT * SAMPLES / statistics.median(seconds["tessera"]) / 1e6
    bench.show(f"{name}: time to equal error, x Cycles", speed * quiet,
               f"{speed:.2f} x the paths a second ({rate:.2f} M), 1 / {quiet:.2f} of the error", least=1.5)
    bench.show(f"{name}: mean, x Cycles'", references["tessera"].mean() / references["cycles"].mean(), "", 0.98, 1.02)


def main() -> int:
    parts = ["rays", "start", *TWINS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {' '.join(parts)} (default: all)")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--keep", type=Path, help="a folder that keeps scenes and converged pictures between runs")
    parser.add_argument("--trials", type=int, default=8)
    parser.add_argument("--reference-samples", type=int, default=2048)
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are: {' '.join(parts)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        bench = Bench(options.build.resolve(), folder, options.trials, options.reference_samples)
        for part in options.parts or parts:
            if part in TWINS:
                measure_twin(bench, part)
            else:
                (measure_rays if part == "rays" else measure_start)(bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
