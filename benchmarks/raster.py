"""Measures the micropolygon engines against Tessera's own ray tracers, and their samples against Embree's rays."""
import json
import os
import resource
import statistics
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from bench import Bench, read_image, relative_variance
from dicing import cube_cage
from hair import write_hair_twin
from motion import write_scene
from twins import SHADERS, Array, words

FRAME = ("--res", "640x360")
SMALL_FRAME = ("--res", "320x180")
LAMPS = ((-5, -6, 6), (6, -5, 3), (0, 4, 8), (-2, -7, -4))


def write_flight(folder: Path, shadowed: bool, depths: tuple[float, ...] = (0,)) -> Path:
    """At each depth, 20 displaced boulders that fly and turn, most of them out of focus."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(7)
    ball, faces = cube_cage(4)
    lines = ["LookAt 0 -8 0 0 0 0 0 0 1", 'Camera "perspective" "float fov" 30 "float lensradius" 0.12 '
             '"float focaldistance" 7.5', "WorldBegin"]
    for lamp in LAMPS if shadowed else LAMPS[:1]:
        lines.append(f'LightSource "point" "point3 from" [{words(lamp)}] "rgb I" [110 105 95] '
                     f'"string shadows" "{"raytrace" if shadowed else "none"}"')
    lines.append(f'Displacement "vex" "string filename" "{SHADERS}/crags.vfl"')
    for k in range(20 * len(depths)):
        depth = depths[k // 20]
        spread = (depth + 8) * 0.27
        centre = ((k % 5 - 2 + random.uniform(-0.4, 0.4)) * 0.62 * spread, depth + random.uniform(-1.5, 1.5),
                  (k // 5 % 4 - 1.5 + random.uniform(-0.4, 0.4)) * 0.45 * spread)
        vertices = ball * (1 + 0.15 * np.sin(ball @ random.normal(size=3) * 3))[:, None] * (0.68 + 0.15 * depth)
        lines.append(f'AttributeBegin Material "vex" "string filename" "{SHADERS}/stone.vfl" '
                     f'"rgb colour" [{words(random.uniform(0.3, 0.8, 3))}] Translate {words(centre)} '
                     f"ActiveTransform EndTime Translate {words(random.normal(size=3) * 0.12)} "
                     f"Rotate 10 {words(random.normal(size=3))} ActiveTransform All "
                     f'Shape "subdivision" "point3 P" [{words(vertices.ravel())}] '
                     f'"integer indices" [{words(faces.ravel())}] AttributeEnd')
    (folder / "scene.pbrt").write_text("\n".join(lines) + "\n")
    return folder / "scene.pbrt"


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def in_turns(bench: Bench, jobs: list[tuple[Any, ...]]) -> list[list[dict[str, Any]]]:
    """Each job's stats for every seed, with its picture and its processor time. A first turn fills the caches."""
    results: list[list[dict[str, Any]]] = [[] for _ in jobs]
    for seed in range(max(bench.trials, 2) + 1):
        for job, runs in zip(jobs, results):
            before = processor_seconds()
            stats = bench.render(*job, "--seed", seed, "-o", bench.folder / "out.exr")
            runs.append({**stats, "processor": processor_seconds() - before,
                         "picture": read_image(bench.folder / "out.exr")})
    return [runs[1:] for runs in results]


def median(runs: list[dict[str, Any]], key: str = "wall") -> float:
    return float(statistics.median(run[key] for run in runs))


def relative_error(picture: Array, reference: Array) -> float:
    return float(((picture - reference) ** 2 / (reference ** 2 + 0.01)).mean())


def measure_micropoly(bench: Bench) -> None:
    """Times are of the whole command."""
    lit, plain = (write_flight(bench.folder / name, name == "flight") for name in ("flight", "plain-flight"))
    swarm = write_flight(bench.folder / "swarm", False, (-1, 1.5, 4))
    traced, fine, coarse, sparse, dense = in_turns(bench, [
        (scene, *FRAME, "--engine", engine, "--spp", samples) for scene, engine, samples in (
            (lit, "raytrace", 64), (lit, "micropoly", 64), (lit, "micropoly", 16), (plain, "micropoly", 64),
            (swarm, "micropoly", 64))])
    bench.show("four shadowed lights: micropoly, x raytrace's speed", median(traced) / median(fine),
               f"{median(fine):.2f} and {median(traced):.2f} s", least=3)
    bench.show("four shadowed lights: mean, x raytrace's", fine[0]["picture"].mean() / traced[0]["picture"].mean(), "",
               0.95, 1.05)
    runs = [median(results, "surface_shader_runs") for results in (fine, coarse)]
    bench.show("shader runs at 8 x 8, x those at 4 x 4", runs[0] / runs[1], f"{runs[0]:.0f} and {runs[1]:.0f}",
               most=1.3)
    rays = json.loads(subprocess.check_output([bench.build / "benchmarks/benchmark_rays", bench.scene("room-1m")]))
    embree = rays["embree_rays_per_second"] / len(os.sched_getaffinity(0))
    for name, results, least in (("one unshadowed light", sparse, 1), ("the same, three deep", dense, -np.inf)):
        samples = median(results, "visibility_samples") / median(results, "processor")
        bench.show(f"{name}: samples, x Embree's rays", samples / embree,
                   f"{samples / 1e6:.1f} and {embree / 1e6:.1f} M a processor second", least=least)


def write_blurred_room(folder: Path) -> Path:
    scene = write_scene(folder, 10_000, "instances", True)
    scene.write_text(scene.read_text().replace('Camera "perspective"', 'Camera "perspective" "float lensradius" 0.1 '
                                               '"float focaldistance" 2.5').replace('PixelFilter "box"', ""))
    return scene


def measure_pbrmicropoly(bench: Bench) -> None:
    """The error is against a converged picture of the path tracer's, so what reuse gets wrong counts."""
    scene = write_blurred_room(bench.folder / "blurred-room")
    shared = ("--engine", "pbrmicropoly", "--trace-blur", "--samples-motion", 4, "--shading-samples", 0.25)
    converged = {}
    thorough = (*shared, "--samples-collect", 24, "--ray-samples", bench.reference_samples // 4)
    for name, options in (("traced", ("--spp", 2 * bench.reference_samples)), ("shared", thorough)):
        path = scene.parent / f"{name}-{bench.reference_samples}.exr"
        if not path.exists():
            bench.render(scene, *SMALL_FRAME, *options, "--seed", 1000, "-o", path)
        converged[name] = read_image(path)
    results = in_turns(bench, [(scene, *SMALL_FRAME, "--spp", 64),
                               (scene, *SMALL_FRAME, *shared, "--samples-collect", 4, "--ray-samples", 3)])
    theirs, ours = (statistics.mean(relative_error(run["picture"], converged["traced"]) for run in runs)
                    for runs in results)
    their_seconds, seconds = (median(runs) for runs in results)
    bench.show("pbrmicropoly: error, x that of 64 path-traced samples", ours / theirs, f"{ours:.2g} and {theirs:.2g}",
               most=1)
    bench.show("pbrmicropoly: x sooner", their_seconds / seconds, f"{seconds:.2f} and {their_seconds:.2f} s", least=3)
    left = relative_error(converged["shared"], converged["traced"])
    bench.show("pbrmicropoly: converged error, x the same", left / theirs, f"{left:.2g}")


def write_fur(folder: Path, shadows: str) -> Path:
    write_hair_twin(folder)
    lines = (folder / "scene.pbrt").read_text().replace('PixelFilter "box"', "").splitlines()
    swaps = {"LightSource": 'LightSource "distant" "point3 from" [-0.6 -0.5 0.7] "point3 to" [0 0 0] "rgb L" [9 9 8] '
                            f'"string shadows" "{shadows}"',
             'Material "hair"': f'Material "vex" "string filename" "{SHADERS}/fur.vfl"'}
    (folder / "scene.pbrt").write_text("\n".join(
        next((new for start, new in swaps.items() if line.startswith(start)), line) for line in lines) + "\n")
    return folder / "scene.pbrt"


def seconds_to_equal_noise(bench: Bench, name: str, traced: list[dict[str, Any]], diced: list[dict[str, Any]]) -> None:
    """Only the time of its samples grows as the path tracer's noise falls."""
    theirs, ours = ([run["picture"] for run in runs] for runs in (traced, diced))
    factor = relative_variance(theirs) / relative_variance(ours)
    their_seconds = median(traced) + statistics.median(run["seconds"]["render"] for run in traced) * (factor - 1)
    bench.show(f"{name}: x sooner to equal noise", their_seconds / median(diced),
               f"{median(diced):.1f} and {their_seconds:.1f} s, which is {traced[0]['spp'] * factor:.0f} samples",
               least=5)
    bench.show(f"{name}: mean, x path-traced", float(np.mean(ours) / np.mean(theirs)), "", 0.95, 1.05)


def measure_fur(bench: Bench) -> None:
    """Both have direct light only."""
    common = (*FRAME, "--max-depth", 1)
    traced, diced = in_turns(bench, [
        (write_fur(bench.folder / "traced-fur", "raytrace"), *common, "--spp", 16),
        (write_fur(bench.folder / "mapped-fur", "detailmap"), *common, "--engine", "micropoly")])
    seconds_to_equal_noise(bench, "100,000 see-through hairs", traced, diced)
