"""Measures how fast scenes load, and how their time and memory grow."""
import json
import os
import resource
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Iterable

import numpy as np
import OpenImageIO

from bench import Bench
from twins import Array

START = 'LookAt 0 0 4  0 0 0  0 1 0\nCamera "perspective"\nWorldBegin\nLightSource "infinite"\n'
TRIANGLE = 'Shape "trianglemesh" "point3 P" [0 0 0  0.01 0 0  0 0.01 0.01]'


def terrain(triangles: int) -> tuple[Array, Array]:
    """Its points and its quads."""
    side = round((triangles / 2) ** 0.5) + 1
    x, y = np.meshgrid(*2 * [np.linspace(-1, 1, side)])
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    return (np.stack([x, y, 0.1 * np.sin(20 * x) * np.cos(17 * y)], -1).reshape(-1, 3),
            np.stack([corner, corner + 1, corner + side + 1, corner + side], -1))


def halve(quads: Array) -> Array:
    return np.array(quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def rows(form: str, values: Array) -> str:
    return "".join(form % tuple(row) for row in values.tolist())


def write_scene(folder: Path, world: Iterable[str]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scene.pbrt").write_text(START + "".join(world))
    return folder / "scene.pbrt"


def ply_shape(path: Path, points: Array, faces: Array, order: str = "<", names: str = "x y z") -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    records = np.zeros(len(faces), [("count", "u1"), ("corners", order + "i4", faces.shape[1])])
    records["count"], records["corners"] = faces.shape[1], faces
    header = ["ply", f"format binary_{'little' if order == '<' else 'big'}_endian 1.0", f"element vertex {len(points)}",
              *(f"property float {name}" for name in names.split()), f"element face {len(faces)}",
              "property list uchar int vertex_indices", "end_header", ""]
    values = np.tile(points, 3)[:, :len(names.split())]
    path.write_bytes("\n".join(header).encode() + values.astype(order + "f4").tobytes() + records.tobytes())
    return f'Shape "plymesh" "string filename" "{path.name}"\n'


def text_mesh(folder: Path, number: str) -> Path:
    points, quads = terrain(3_000_000)
    return write_scene(folder, ['Shape "trianglemesh" "point3 P" [\n', rows(f"{number} {number} {number}\n", points),
                                '] "integer indices" [\n', rows("%d %d %d\n", halve(quads)), "]\n"])


def instances(folder: Path, count: int) -> Path:
    places = np.random.default_rng(1).uniform(-1, 1, (count, 4)) * [1, 1, 1, 180]
    return write_scene(folder, [f'ObjectBegin "leaf" {TRIANGLE} ObjectEnd\n', rows(
        'AttributeBegin\n  Translate %f %f %f\n  Rotate %f 0 1 0\n  ObjectInstance "leaf"\nAttributeEnd\n', places)])


def curves(folder: Path) -> Path:
    return write_scene(folder, [rows(
        f'Shape "curve" "string type" "cylinder" "point3 P" [{" %f" * 12} ] '
        '"float width0" 0.002 "float width1" 0.001\n', np.random.default_rng(1).uniform(-1, 1, (400_000, 12)))])


def spheres(folder: Path) -> Path:
    return write_scene(folder, [rows(
        'AttributeBegin\n  Material "diffuse" "rgb reflectance" [ %f %f %f ]\n  Translate %f %f %f\n'
        '  Shape "sphere" "float radius" [ %f ]\nAttributeEnd\n',
        np.random.default_rng(1).uniform(0.1, 1, (300_000, 7)))])


def one_ply(folder: Path, triangles: int) -> Path:
    points, quads = terrain(triangles)
    return write_scene(folder, [ply_shape(folder / "mesh.ply", points, halve(quads))])


def many_plys(folder: Path, images: int) -> Path:
    points, quads = terrain(200_000)
    world = [ply_shape(folder / f"{k}.ply", points, halve(quads), names="x y z nx ny nz u v") for k in range(48)]
    for k in range(images):
        noise = np.random.default_rng(k).integers(0, 32, (1024, 1024, 3), np.uint8)
        OpenImageIO.ImageBuf(noise).write(str(folder / f"{k}.png"))
        world.append(f'Texture "{k}" "spectrum" "imagemap" "string filename" "{k}.png"\n')
    return write_scene(folder, world)


def least_seconds(bench: Bench, *arguments: Any) -> Array:
    """The least wall, processor and user time of a command. Threads that wait sleep, so that they do not count."""
    def once() -> tuple[float, float, float]:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run([bench.build / "tessera", *arguments, "--quiet", "--strict"], check=True,
                       env={**os.environ, "OMP_WAIT_POLICY": "passive"})
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        user = after.ru_utime - before.ru_utime
        return wall, user + after.ru_stime - before.ru_stime, user
    return np.array(np.min([once() for _ in range(bench.trials)], axis=0))


def show_rate(bench: Bench, name: str, scene: Path, least: float) -> None:
    megabytes = sum(path.stat().st_size for path in scene.parent.iterdir()) / 1e6
    wall, processor, _ = least_seconds(bench, "check", scene)
    bench.show(f"{name}, MB/s", megabytes / wall, f"{megabytes:.0f} MB; {megabytes / processor:.0f} a processor second",
               least=least)


def measure_loading(bench: Bench) -> None:
    """Times are of the whole command, with the files in the system's cache."""
    folder = bench.folder / "loading"
    show_rate(bench, "text: a mesh with 6 decimals", text_mesh(folder / "short", "%f"), 200)
    show_rate(bench, "text: a mesh with 17 digits", text_mesh(folder / "long", "%r"), 200)
    show_rate(bench, "text: 1M instances", instances(folder / "instances", 1_000_000), 200)
    show_rate(bench, "text: 400k curves", curves(folder / "curves"), 200)
    show_rate(bench, "text: 300k spheres, each with a material", spheres(folder / "spheres"), 200)
    show_rate(bench, "PLY: 10M triangles", one_ply(folder / "one", 10_000_000), 500)
    points, quads = terrain(10_000_000)
    show_rate(bench, "PLY: 5M quads, big-endian",
              write_scene(folder / "quads", [ply_shape(folder / "quads/mesh.ply", points, quads, ">")]), 500)
    show_rate(bench, "PLY: 48 files with normals and uvs", many_plys(folder / "many", 0), 500)
    textured = many_plys(folder / "textured", 8)
    show_rate(bench, "PLY: the same with 8 PNG textures", textured, 500)
    wall, processor, _ = least_seconds(bench, "check", textured)
    bench.show("its share of the cores kept busy", processor / wall / len(os.sched_getaffinity(0)), "", least=0.7)


def show_growth(bench: Bench, name: str, make: Callable[[Path, int], Path], counts: list[int]) -> None:
    """What one more adds to a render of 16 paths, which loads the scene and builds its BVH: in the upper span of
    counts, over that in the lower. The target is for user time, since what fresh pages cost is the system's affair."""
    def cost(count: int) -> list[float]:
        scene, stats = make(bench.folder / "growth" / f"{name}-{count}", count), bench.folder / "stats.json"
        _, processor, user = least_seconds(bench, "render", scene, "--res", "4x4", "--spp", "1", "--stats", stats,
                                           "-o", bench.folder / "out.exr")
        return [user * 1e9, processor * 1e9, json.loads(stats.read_text())["memory"]["host_peak_bytes"]]
    low, high = np.diff([cost(count) for count in counts], axis=0) / np.diff(counts)[:, None]
    span = f"{name}, {counts[0]:,} to {counts[-1]:,}"
    bench.show(f"{span}: growth of time", high[0] / low[0],
               f"{low[0]:.0f} then {high[0]:.0f} ns each; with the system's, {low[1]:.0f} then {high[1]:.0f}", most=1.3)
    bench.show(f"{span}: growth of memory", high[2] / low[2], f"{low[2]:.0f} then {high[2]:.0f} bytes each", most=1.2)


def measure_growth(bench: Bench) -> None:
    show_growth(bench, "triangles", one_ply, [1_000_000, 3_000_000, 10_000_000])
    show_growth(bench, "instances", instances, [10_000, 200_000, 1_000_000])
