"""Measures 100,000 hairs on a ball, under a sky with a sun, against Cycles' ribbons and its Principled Hair."""
import json
import statistics
import struct
from pathlib import Path

import numpy as np

from bench import (HEIGHT, SAMPLES, WIDTH, Bench, Renderer, cycles_renderer, read_image, relative_variance,
                   tessera_renderer)
from twins import Array, Surface, Twin, ball, panel, quads, sun_map, words, write_twin

HAIRS, VERTICES = 100_000, 6
ROOT_WIDTH, TIP_WIDTH = 0.003, 0.001
ABSORPTION, ROUGHNESS = (0.25, 0.45, 0.9), 0.3


def grow_hairs() -> Array:
    """Position and width by hair and vertex. The hairs leave a unit ball, droop, and wave together in locks."""
    random = np.random.default_rng(5)
    roots = random.normal(size=(HAIRS, 1, 3))
    roots /= np.linalg.norm(roots, axis=2, keepdims=True)
    along = np.linspace(0, 1, VERTICES)[None, :, None]
    length = random.uniform(0.45, 0.6, (HAIRS, 1, 1))
    sway = 0.25 * np.sin(5 * np.roll(roots, 1, 2) + 2 * along) + 0.08 * random.normal(size=(HAIRS, 1, 3))
    positions = roots + length * along * (roots + sway + along * np.array([0, 0, -0.5]))
    widths = np.broadcast_to(ROOT_WIDTH + (TIP_WIDTH - ROOT_WIDTH) * along, (HAIRS, VERTICES, 1))
    hairs: Array = np.concatenate([positions, widths], 2).astype("<f4")
    return hairs


def write_hair_twin(folder: Path) -> None:
    """Adds hair.hair for Tessera, and hair.json with hair.npy for cycles_hair.py, to a bald twin."""
    twin = Twin((0, -6, 1.2), (0, 0, -0.1), 32, 8, sky=sun_map())
    twin.surfaces.append(Surface(*quads(panel(0, 0, -2, 30)), "diffuse", (0.5, 0.47, 0.42)))
    twin.surfaces.append(Surface(*ball(8000), "diffuse", (0.3, 0.2, 0.15)))
    write_twin(twin, folder)
    hairs = grow_hairs()
    points_and_thicknesses = 2 | 4
    header = struct.pack("<4s4I5f88x", b"HAIR", HAIRS, HAIRS * VERTICES, points_and_thicknesses, VERTICES - 1,
                         0, 0, 1, 1, 1)
    (folder / "hair.hair").write_bytes(header + hairs[..., :3].tobytes() + hairs[..., 3].tobytes())
    with (folder / "scene.pbrt").open("a") as scene:
        print(f'Material "hair" "rgb sigma_a" [{words(ABSORPTION)}] "float beta_m" {ROUGHNESS} '
              f'"float beta_n" {ROUGHNESS}\nShape "curves" "string filename" "hair.hair"', file=scene)
    np.save(folder / "hair.npy", hairs)
    (folder / "hair.json").write_text(json.dumps({"absorption": ABSORPTION, "roughness": ROUGHNESS}))


def compare_noise(bench: Bench, name: str, scene: Path, cycles: Renderer, samples: int, least: float) -> None:
    """The error is the relative variance among the seeds' pictures, which needs no converged reference."""
    renderers = {"tessera": tessera_renderer(bench, scene), "cycles": cycles}
    seconds: dict[str, list[float]] = {who: [] for who in renderers}
    pictures: dict[str, list[Array]] = {who: [] for who in renderers}
    for seed in range(1, max(bench.trials, 2) + 1):
        for who, render in renderers.items():
            seconds[who].append(render(samples, seed, scene.parent / f"{who}.exr"))
            pictures[who].append(read_image(scene.parent / f"{who}.exr"))
    speed = statistics.median(seconds["cycles"]) / statistics.median(seconds["tessera"])
    quiet = relative_variance(pictures["cycles"]) / relative_variance(pictures["tessera"])
    rate = WIDTH * HEIGHT * samples / statistics.median(seconds["tessera"]) / 1e6
    bench.show(f"{name}: time to equal error, x Cycles", speed * quiet,
               f"{speed:.2f} x the paths a second ({rate:.2f} M), 1 / {quiet:.2f} of the error", least=least)
    bench.show(f"{name}: mean, x Cycles'", float(np.mean(pictures["tessera"]) / np.mean(pictures["cycles"])), "",
               0.97, 1.03)


def measure_hair(bench: Bench) -> None:
    folder = bench.folder / "hair"
    write_hair_twin(folder)
    with cycles_renderer(folder, "cycles_hair.py") as cycles:
        compare_noise(bench, f"{HAIRS:,} hairs", folder / "scene.pbrt", cycles, SAMPLES, least=1.5)
