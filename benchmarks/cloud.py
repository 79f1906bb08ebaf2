"""Measures Disney's cloud at a sixteenth of its resolution: against Cycles, and as micro-volumes."""
import json
import statistics
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pyopenvdb

from bench import Bench, cycles_renderer, relative_variance
from hair import compare_noise
from raster import in_turns, median
from twins import Twin, words, write_twin

SCALE, DENSITY, G = 0.01, 30, 0.5  # which makes a full voxel one free path deep
SUN, SUN_STRENGTH, SKY = (-0.6, -0.4, 0.7), 3, (0.15, 0.25, 0.5)


def write_cloud(folder: Path, file: Path, shadows: str = "raytrace", sky: bool = True) -> Path:
    write_twin(Twin((0, -9, 0.7), (-0.1, 0, 0.7), 25, 64), folder)
    with (folder / "scene.pbrt").open("a") as scene:
        print(f'LightSource "distant" "point3 from" [{words(SUN)}] "point3 to" [0 0 0] "float scale" {SUN_STRENGTH} '
              f'"string shadows" "{shadows}"', file=scene)
        if sky:
            print(f'LightSource "infinite" "rgb L" [{words(SKY)}]', file=scene)
        print(f'Rotate 90 1 0 0 Scale {SCALE} {SCALE} {SCALE} MakeNamedMedium "cloud" "string type" "openvdb" '
              f'"string filename" {json.dumps(str(file), ensure_ascii=False)} "float sigma_a" 0 '
              f'"float sigma_s" {DENSITY} "float g" {G}\n'
              'Material "interface" MediumInterface "cloud" "" Shape "sphere" "float radius" 420', file=scene)
    (folder / "cloud.json").write_text(json.dumps({"file": str(file), "scale": SCALE, "density": DENSITY, "g": G,
                                                   "sun": SUN, "sun_strength": SUN_STRENGTH, "sky": SKY}))
    return folder / "scene.pbrt"


def compare_errors(bench: Bench, traced: list[dict[str, Any]], diced: list[dict[str, Any]]) -> None:
    """Micro-volumes have more bias than noise. Two traced pictures' noises are independent, so a product drops them."""
    theirs, ours = [run["picture"] for run in traced], diced[0]["picture"]
    weights = 1 / (np.mean(theirs, axis=0) ** 2 + 0.01)
    error = statistics.mean(float(((ours - a) * (ours - b) * weights).mean()) for a, b in combinations(theirs, 2))
    factor = relative_variance(theirs) / error
    seconds = median(traced) + statistics.median(run["seconds"]["render"] for run in traced) * (factor - 1)
    bench.show("cloud, scattering once: x sooner to equal error", seconds / median(diced),
               f"{median(diced):.1f} and {seconds:.1f} s, which is {traced[0]['spp'] * factor:.0f} samples", least=5)
    bench.show("cloud, scattering once: mean, x path-traced", float(ours.mean() / np.mean(theirs)), "", 0.95, 1.05)


def measure_cloud(bench: Bench) -> None:
    if not bench.cloud:
        print("cloud: left out, since --cloud does not name wdas_cloud_sixteenth.vdb")
        return
    scene = write_cloud(bench.folder / "cloud", bench.cloud)
    with cycles_renderer(scene.parent, "cycles_cloud.py") as cycles:
        compare_noise(bench, "cloud, 64 bounces", scene, cycles, samples=16, least=2)
    common = ("--res", "480x320", "--max-depth", 1, "--filter", "gaussian")
    traced, diced = in_turns(bench, [
        (write_cloud(bench.folder / "traced-cloud", bench.cloud, sky=False), *common, "--spp", 64),
        (write_cloud(bench.folder / "diced-cloud", bench.cloud, "detailmap", False), *common, "--engine", "micropoly",
         "--samples-collect", 1, "--no-jitter")])
    compare_errors(bench, traced, diced)
    leaf_bytes = pyopenvdb.read(str(bench.cloud), "density").leafCount() * 8 ** 3 * 4
    bench.show("cloud: voxels and majorants, x the leaves", traced[0]["memory"]["geometry_peak_bytes"] / leaf_bytes,
               f"of {leaf_bytes / 1e6:.1f} MB", most=1.3)
