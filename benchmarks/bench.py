"""What the benchmarks share: running Tessera and Cycles, and the table of results."""
import json
import os
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterator, Optional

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
    cloud: Optional[Path]
    classroom: Optional[Path]
    missed: list[str] = field(default_factory=list)

    def scene(self, name: str) -> Path:
        path = self.folder / name / "scene.pbrt"
        if not path.exists():
            write_twin(TWINS[name](), path.parent)
        return path

    def show(self, name: str, value: float, detail: str, least: float = -np.inf, most: float = np.inf) -> None:
        target = " ".join(f"{sign} {bound}" for sign, bound in ((">=", least), ("<=", most)) if np.isfinite(bound))
        holds = least <= value <= most
        print(f"{name:52} {value:7.3g}  {target:16} {'ok    ' if holds else 'MISSED'} {detail}", flush=True)
        if not holds:
            self.missed.append(name)

    def render(self, scene: Path, *options: Any, **environment: str) -> dict[str, Any]:
        stats = self.folder / "stats.json"
        command = [self.build / "tessera", "render", scene, "--quiet", "--stats", stats, *options]
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, env={**os.environ, **environment})
        return {"wall": time.perf_counter() - start, **json.loads(stats.read_text())}


def read_image(path: Path) -> Array:
    return np.array(OpenImageIO.ImageBuf(str(path)).get_pixels(OpenImageIO.FLOAT)[..., :3], float)


def relative_variance(pictures: list[Array]) -> float:
    stack = np.array(pictures)
    return float((stack.var(axis=0, ddof=1) / (stack.mean(axis=0) ** 2 + 0.01)).mean())


def tessera_renderer(bench: Bench, scene: Path, *options: Any) -> Renderer:
    def render(samples: int, seed: int, output: Path) -> float:
        stats = bench.render(scene, "--res", f"{WIDTH}x{HEIGHT}", "--spp", samples, "--seed", seed, "-o", output,
                             *options)
        return float(stats["seconds"]["render"])
    return render


@contextmanager
def cycles_renderer(folder: Path, script: str = "cycles.py") -> Iterator[Renderer]:
    command = ["blender", "-b", "--factory-startup", "-P", str(HERE / script), "--", str(folder), str(WIDTH),
               str(HEIGHT)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as blender:
        def whole_render(samples: int, seed: int, output: Path) -> float:
            assert blender.stdin and blender.stdout
            print(samples, seed, output, file=blender.stdin, flush=True)
            return next(float(line.split()[1]) for line in blender.stdout if line.startswith("seconds "))

        # What one sample takes is nearly all Blender's overhead, which does not count against Cycles.
        overhead = [whole_render(1, seed, folder / "trial.exr") for seed in range(4)][-1]
        yield lambda samples, seed, output: (whole_render(samples, seed, output) - overhead) * samples / (samples - 1)
        blender.communicate()
