"""Measures Tessera beside Embree and Cycles, prints a table, and fails if a target is missed."""
import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from batch import measure_batch
from bench import HEIGHT, HERE, SAMPLES, WIDTH, Bench, cycles_renderer, read_image, tessera_renderer
from cloud import measure_cloud
from dicing import measure_cache, measure_dicing, measure_grid_rays, measure_huge
from film import measure_film
from hair import measure_hair
from loading import measure_growth, measure_loading
from motion import measure_motion
from preview import measure_preview
from raster import measure_fur, measure_micropoly, measure_pbrmicropoly
from shading import measure_compiler, measure_noise, measure_shaders
from twins import TWINS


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


def measure_twin(bench: Bench, name: str) -> None:
    scene = bench.scene(name)
    trial = scene.parent / "trial.exr"
    with cycles_renderer(scene.parent) as cycles:
        renderers = {"tessera": tessera_renderer(bench, scene), "cycles": cycles}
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
    speed = statistics.median(seconds["cycles"]) / statistics.median(seconds["tessera"])
    quiet = statistics.mean(errors["cycles"]) / statistics.mean(errors["tessera"])
    rate = WIDTH * HEIGHT * SAMPLES / statistics.median(seconds["tessera"]) / 1e6
    bench.show(f"{name}: time to equal error, x Cycles", speed * quiet,
               f"{speed:.2f} x the paths a second ({rate:.2f} M), 1 / {quiet:.2f} of the error", least=1.5)
    bench.show(f"{name}: mean, x Cycles'", references["tessera"].mean() / references["cycles"].mean(), "", 0.98, 1.02)


def main() -> int:
    others = {"rays": measure_rays, "start": measure_start, "shaders": measure_shaders, "noise": measure_noise,
              "compiler": measure_compiler, "dicing": measure_dicing, "huge": measure_huge,
              "grid-rays": measure_grid_rays, "cache": measure_cache, "hair": measure_hair, "motion": measure_motion,
              "film": measure_film, "micropoly": measure_micropoly, "pbrmicropoly": measure_pbrmicropoly,
              "fur": measure_fur, "cloud": measure_cloud, "loading": measure_loading, "growth": measure_growth,
              "preview": measure_preview, "batch": measure_batch}
    parts = [*others, *TWINS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {' '.join(parts)} (default: all)")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--keep", type=Path, help="a folder that keeps scenes and converged pictures between runs")
    parser.add_argument("--cloud", type=Path, help="wdas_cloud_sixteenth.vdb, from Walt Disney Animation Studios")
    parser.add_argument("--classroom", type=Path, help="the pbrt-v4 scene, from Benedikt Bitterli's collection")
    parser.add_argument("--trials", type=int, default=8)
    parser.add_argument("--reference-samples", type=int, default=2048)
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are: {' '.join(parts)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        bench = Bench(options.build.resolve(), folder, options.trials, options.reference_samples,
                      options.cloud and options.cloud.resolve(), options.classroom and options.classroom.resolve())
        for part in options.parts or parts:
            if part in TWINS:
                measure_twin(bench, part)
            else:
                others[part](bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
