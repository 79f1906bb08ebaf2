"""Measures grids: their making beside Cycles' adaptive subdivision, their rays beside Embree's, and their cache."""
import json
import math
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from bench import HERE, Bench, read_image
from twins import SHADERS, Array, room, words, write_twin

FRAME = (1920, 1080)
ONLY_A_CORNER = ("--spp", 1, "--crop", "0,0,32,32")


def cube_cage(side: int) -> tuple[Array, Array]:
    """A unit ball of 6 x side x side quads."""
    steps = np.linspace(-1, 1, side + 1)
    u, v = (a.ravel() for a in np.meshgrid(steps, steps))
    quads = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1) + [0, 1, side + 2, side + 1]
    sides = [np.roll(np.stack([sign * u, v, np.full_like(u, sign)], 1), axis, 1)
             for axis in range(3) for sign in (1, -1)]
    vertices, welded = np.unique(np.concatenate(sides).round(9), axis=0, return_inverse=True)
    faces = welded.ravel()[np.concatenate([quads + k * (side + 1) ** 2 for k in range(6)])]
    return vertices / np.linalg.norm(vertices, axis=1, keepdims=True), faces


def write_boulders(folder: Path, count: int = 32, side: int = 4) -> Path:
    """The room with displaced Catmull-Clark boulders in place of its rocks, all of them in view."""
    twin = room(0)
    twin.surfaces = [surface for surface in twin.surfaces if len(surface.faces) <= 8]
    write_twin(twin, folder)
    random = np.random.default_rng(6)
    ball, faces = cube_cage(side)
    cages = []
    with (folder / "scene.pbrt").open("a") as scene:
        print(f'Displacement "vex" "string filename" "{SHADERS}/crags.vfl"', file=scene)
        for _ in range(count):
            depth = random.uniform(-0.8, 3.2)
            centre = (random.uniform(-1, 1) * min(0.55 * (depth + 3.8), 3.3), depth, random.uniform(0.5, 1.8))
            bulges = 1 + 0.15 * np.sin(ball @ random.normal(size=3) * 3)
            vertices = (ball * bulges[:, None] * random.uniform(0.3, 0.55) + centre).round(5)
            cages.append({"vertices": vertices.tolist(), "faces": faces.tolist()})
            print(f'Shape "subdivision" "point3 P" [{words(vertices.ravel())}] '
                  f'"integer indices" [{words(faces.ravel())}]', file=scene)
    (folder / "cages.json").write_text(json.dumps(cages))
    return folder / "scene.pbrt"


def tessera_first_ray(bench: Bench, scene: Path, *options: Any) -> dict[str, Any]:
    return bench.render(scene, "--res", "x".join(map(str, FRAME)), *ONLY_A_CORNER, "-o", bench.folder / "out.exr",
                        *options)


def cycles_first_ray(scene: Path) -> tuple[float, float]:
    """The seconds of its render, and the most bytes that it held."""
    command = ["blender", "-b", "--factory-startup", "-P", HERE / "cycles_dicing.py", "--", scene.parent, *FRAME]
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as blender:
        assert blender.stdin and blender.stdout
        print(1, 0, scene.parent / "trial.exr", file=blender.stdin)
        blender.stdin.close()
        seconds = [float(line.split()[1]) for line in blender.stdout if line.startswith("seconds ")]
        return seconds[0], os.wait4(blender.pid, 0)[2].ru_maxrss * 1024.0


def measure_dicing(bench: Bench) -> None:
    """Time is what the boulders add to a run without them. Memory is the whole process's."""
    empty = write_boulders(bench.folder / "no-boulders", 0)
    for name, side in (("96 faces", 4), ("1,536 faces", 16)):
        scenes = [write_boulders(bench.folder / "boulders", side=side), empty]
        tessera_first_ray(bench, scenes[0])  # fills the kernel cache
        turns = []
        for _ in range(min(bench.trials, 3)):
            ours = [tessera_first_ray(bench, scene) for scene in scenes]
            theirs = [cycles_first_ray(scene) for scene in scenes]
            turns.append((ours[0]["wall"] - ours[1]["wall"], theirs[0][0] - theirs[1][0],
                          ours[0]["memory"]["host_peak_bytes"], theirs[0][1]))
        seconds, their_seconds, memory, their_memory = (statistics.median(column) for column in zip(*turns))
        count = ours[0]["micropolygons"]
        bench.show(f"cages of {name}: to first ray, x sooner than Cycles", their_seconds / seconds,
                   f"{seconds:.2f} and {their_seconds:.2f} s; {count / 1e6:.1f} M micropolygons", least=5)
        bench.show(f"cages of {name}: memory, x Cycles'", memory / their_memory,
                   f"{memory / 1e6:.0f} and {their_memory / 1e6:.0f} MB", most=0.25)
        bench.show(f"cages of {name}: bytes a micropolygon", ours[0]["memory"]["geometry_peak_bytes"] / count,
                   "with normals and the BVH", most=24)


def measure_huge(bench: Bench) -> None:
    scene = write_boulders(bench.folder / "boulders")
    rate = math.ceil(1e8 / tessera_first_ray(bench, scene)["micropolygons"] * 1.1)
    stats = bench.render(scene, "--res", "x".join(map(str, FRAME)), "--spp", 1, "--shading-samples", rate, "-o",
                         bench.folder / "out.exr")
    bench.show("millions of micropolygons", stats["micropolygons"] / 1e6,
               f"made in {stats['seconds']['geometry']:.1f} s", least=100)
    bench.show("... and the GB that they render in", stats["memory"]["host_peak_bytes"] / 1e9, "", most=4)


def measure_grid_rays(bench: Bench) -> None:
    """The scene's frame is 1280 x 720."""
    scene = write_boulders(bench.folder / "boulders")
    text = scene.read_text()
    for rate in (0.05, 2):
        scene.write_text(text.replace('Integrator "path"', f'Integrator "path" "float shadingsamples" {rate}'))
        got = json.loads(subprocess.check_output([bench.build / "benchmarks/benchmark_rays", scene]))
        ours, theirs = got["rays_per_second"], got["embree_rays_per_second"]
        name = f"grids of {got['triangles'] / 1e6:.1f} M triangles"
        bench.show(f"{name}: rays, x Embree", ours / theirs, f"{ours / 1e6:.1f} and {theirs / 1e6:.1f} M/s", least=1)
        bench.show(f"{name}: share of hits that differ", got["disagreement"], "", most=1e-4)


def measure_cache(bench: Bench) -> None:
    """The times are of dicing and rendering together."""
    scene = write_boulders(bench.folder / "boulders")
    for name, depth, most in (("direct light", 1, 3), ("6 bounces", 6, math.inf)):
        options = ("--res", "640x360", "--spp", 16, "--max-depth", depth, "--shading-samples", 4)
        outputs = [bench.folder / "whole.exr", bench.folder / "paged.exr"]
        turns = []
        for _ in range(min(bench.trials, 3)):
            whole = bench.render(scene, *options, "-o", outputs[0])
            paged = bench.render(scene, *options, "-o", outputs[1], "--geometry-cache",
                                 whole["memory"]["geometry_peak_bytes"] // 4)
            turns.append([run["seconds"]["geometry"] + run["seconds"]["render"] for run in (whole, paged)])
        seconds = [statistics.median(column) for column in zip(*turns)]
        bench.show(f"a quarter in the cache, {name}: x time", seconds[1] / seconds[0],
                   f"{seconds[1]:.1f} and {seconds[0]:.1f} s; each grid is made again "
                   f"{paged['rediced_micropolygons'] / paged['micropolygons']:.1f} times", most=most)
        differences = np.abs(read_image(outputs[0]) - read_image(outputs[1]))
        bench.show(f"a quarter in the cache, {name}: share that differs", float((differences > 0).mean()), "",
                   most=1e-4)
