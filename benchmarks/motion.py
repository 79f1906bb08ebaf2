"""Measures motion blur against the still frame, in the room with all of its 32 rocks moving."""
from pathlib import Path

import numpy as np

from bench import SAMPLES, Bench, tessera_renderer
from shading import take_turns
from twins import Array, Surface, pbrt_material, room, words, write_twin

TRAVEL = 0.3  # while the shutter is open; a rock's radius is about 0.4


def inline_mesh(surface: Surface, keys: list[Array]) -> str:
    return (f'Shape "trianglemesh" "integer motionkeys" {len(keys)} "integer indices" [{words(surface.faces.ravel())}] '
            f'"point3 P" [{words(np.concatenate(keys).round(5).ravel())}]')


def rock_text(kind: str, number: int, rock: Surface, moves: bool) -> str:
    """Instances fly and turn by 30 degrees. Meshes fly and wobble: straight, or with five keys along a bend."""
    random = np.random.default_rng(number)
    way, aside = np.linalg.qr(random.normal(size=(3, 2)))[0].T * TRAVEL
    centre = rock.vertices.mean(axis=0)
    if kind == "instances":
        end = f"ActiveTransform EndTime Translate {words(way)} Rotate 30 {words(aside)} ActiveTransform All"
        return (f'ObjectBegin "{number}" Translate {words(-centre)} Shape "plymesh" "string filename" "{number}.ply" '
                f'ObjectEnd Translate {words(centre)} {end if moves else ""} ObjectInstance "{number}"')
    wobble = 0.2 * TRAVEL * np.sin(8 * (rock.vertices - centre)[:, [1, 2, 0]])
    times = np.linspace(0, 1, 2 if kind == "2 keys" else 5) if moves else np.array([0.5])
    bend = 0 if kind == "2 keys" else 0.5
    return inline_mesh(rock, [rock.vertices + (way + wobble) * t + aside * bend * t * (1 - t) for t in times])


def write_scene(folder: Path, triangles: int, kind: str, moves: bool) -> Path:
    twin = room(triangles)
    write_twin(twin, folder)
    lines = (folder / "scene.pbrt").read_text().splitlines()
    first = len(lines) - len(twin.surfaces)
    for number, surface in enumerate(twin.surfaces):
        if len(surface.faces) > 8:
            lines[first + number] = (f"AttributeBegin {pbrt_material(surface)} "
                                     f"{rock_text(kind, number, surface, moves)} AttributeEnd")
    (folder / "scene.pbrt").write_text("\n".join(lines) + "\n")
    return folder / "scene.pbrt"


def measure_motion(bench: Bench) -> None:
    """The rocks travel about 3 triangles' widths in the small room, and 25 in the large one."""
    for name, triangles in (("room-10k", 10_000), ("room-1m", 1_000_000)):
        for kind in ("instances", "2 keys", "5 keys"):
            scenes = [write_scene(bench.folder / folder, triangles, kind, folder == "moving")
                      for folder in ("moving", "still")]
            (moving, still), _ = take_turns(bench, [tessera_renderer(bench, scene) for scene in scenes], SAMPLES)
            bench.show(f"{name}, {kind}: blur, x still time", moving / still, f"{moving:.2f} and {still:.2f} s",
                       most=1.5)
