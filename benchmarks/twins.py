"""Generates scenes that Tessera and Cycles can both render, and that mean the same to both. Z is up."""
import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Optional

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Triple = tuple[float, float, float]
SHADERS = Path(__file__).resolve().parent / "shaders"


@dataclass
class Surface:
    vertices: Array
    faces: Array
    kind: str  # diffuse, glossy, glass, lamp or clouds
    colour: Triple
    alpha: float = 0.0
    normals: Optional[Array] = None


@dataclass
class Twin:
    eye: Triple
    target: Triple
    field_of_view: float  # across the image's height, in degrees
    depth: int  # as pbrt counts it
    surfaces: list[Surface] = field(default_factory=list)
    sky: Optional[Array] = None  # latitude-longitude, from +x toward +y


def quads(corners: Any) -> tuple[Array, Array]:
    vertices = np.array(corners, float).reshape(-1, 3)
    first = np.arange(0, len(vertices), 4)[:, None]
    return vertices, (first + np.array([0, 1, 2, 0, 2, 3])).reshape(-1, 3)


def ball(triangles: int) -> tuple[Array, Array]:
    """A unit sphere of about this many triangles, from a cube's six grids."""
    n = max(2, round(math.sqrt(triangles / 12)))
    steps = np.tan(np.linspace(-1, 1, n + 1) * math.pi / 4)
    u, v = (a.ravel() for a in np.meshgrid(steps, steps))
    corner = (np.arange(n)[:, None] * (n + 1) + np.arange(n)).reshape(-1, 1)
    grid = (corner + np.array([0, 1, n + 2, 0, n + 2, n + 1])).reshape(-1, 3)
    sides = [np.roll(np.stack([sign * u, v, np.full_like(u, sign)], 1), axis, 1)
             for axis in range(3) for sign in (1, -1)]
    vertices, welded = np.unique(np.concatenate(sides).round(9), axis=0, return_inverse=True)
    faces = welded.ravel()[np.concatenate([grid + k * (n + 1) ** 2 for k in range(6)])]
    return vertices / np.linalg.norm(vertices, axis=1, keepdims=True), faces


def rock(random: np.random.Generator, triangles: int, centre: Triple, radius: float) -> tuple[Array, Array]:
    vertices, faces = ball(triangles)
    bumps = sum(np.sin(vertices @ random.normal(size=3) * 2 * 1.8 ** k + k) * 0.1 / 1.8 ** k for k in range(6))
    return vertices * (radius * (1 + bumps))[:, None] + centre, faces


def colour(random: np.random.Generator, low: float, high: float) -> Triple:
    red, green, blue = random.uniform(low, high, 3).round(3)
    return float(red), float(green), float(blue)


def unlit_room(triangles: int) -> Twin:
    """A closed room of 8 x 8 x 4 with rocks on its floor and in its air."""
    random = np.random.default_rng(1)
    twin = Twin((0, -3.8, 1.9), (0, 0, 0.9), 50, 6)
    p = [(x, y, z) for z in (0, 4) for y in (-4, 4) for x in (-4, 4)]
    walls: list[tuple[Triple, list[tuple[int, ...]]]] = [
        ((0.7, 0.7, 0.7), [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6)]),
        ((0.65, 0.2, 0.15), [(0, 2, 6, 4)]), ((0.2, 0.55, 0.25), [(1, 5, 7, 3)])]
    for tint, sides in walls:
        twin.surfaces.append(Surface(*quads([[p[i] for i in side] for side in sides]), "diffuse", tint))
    for k in range(32):
        radius = random.uniform(0.25, 0.55)
        height = radius * 0.8 if k < 22 else random.uniform(1.2, 2.6)
        centre = (random.uniform(-3.3, 3.3), random.uniform(-1.8, 3.3), height)
        twin.surfaces.append(Surface(*rock(random, triangles // 32, centre, radius), "diffuse",
                                     colour(random, 0.3, 0.8)))
    return twin


def panel(x: float, y: float, z: float, half: float) -> list[Triple]:
    return [(x - half, y - half, z), (x - half, y + half, z), (x + half, y + half, z), (x + half, y - half, z)]


def room(triangles: int) -> Twin:
    twin = unlit_room(triangles)
    twin.surfaces.append(Surface(*quads(panel(0, -0.5, 3.99, 0.8)), "lamp", (20, 19, 17)))
    return twin


def lamps() -> Twin:
    """The room under 400 small lamps of many colours and strengths, which the camera does not see."""
    random = np.random.default_rng(2)
    twin = unlit_room(100_000)
    twin.target = (0, 0, 0.3)
    for _ in range(400):
        strength = 10 ** random.uniform(1, 2.3)
        corners = panel(random.uniform(-3.8, 3.8), random.uniform(-3.8, 3.8), random.uniform(2.8, 3.6), 0.03)
        twin.surfaces.append(Surface(*quads(corners), "lamp", colour(random, 0.3 * strength, strength)))
    return twin


def sun_map() -> Array:
    polar, around = np.meshgrid((np.arange(256) + 0.5) * math.pi / 256, (np.arange(512) + 0.5) * math.pi / 256,
                                indexing="ij")
    direction = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], 2)
    height = np.clip(direction[..., 2:], 0, 1)
    sky: Array = (1 - height) * np.array([0.45, 0.5, 0.55]) + height * np.array([0.15, 0.25, 0.5])
    sun = np.array([-0.6, -0.35, 0.72])
    sky[direction @ sun / np.linalg.norm(sun) > math.cos(math.radians(2))] = (700, 650, 560)
    return sky


def outdoors() -> Twin:
    """Glass, metal and matte balls on a plain, under a sky with a sun."""
    random = np.random.default_rng(3)
    twin = Twin((0, -7, 3), (0, 0, 0.2), 35, 8, sky=sun_map())
    twin.surfaces.append(Surface(*quads(panel(0, 0, 0, 30)), "diffuse", (0.5, 0.47, 0.42)))
    normals, faces = ball(8000)
    for k in range(25):
        radius = random.uniform(0.3, 0.5)
        centre = (k % 5 * 1.3 - 2.6 + random.uniform(-0.1, 0.1), k // 5 * 1.3 - 2, radius + 0.001)
        kind = ("glass", "glossy", "diffuse")[k % 3]
        # Cycles' glossy closure has no Fresnel term, which hardly matters for a metal this bright.
        tint = colour(random, 0.85, 0.95) if kind == "glossy" else colour(random, 0.1, 0.8)
        twin.surfaces.append(Surface(normals * radius + centre, faces, kind, tint, random.uniform(0.05, 0.3), normals))
    return twin


TWINS: dict[str, Callable[[], Twin]] = {
    "room-10k": lambda: room(10_000), "room-1m": lambda: room(1_000_000), "lamps": lamps, "outdoors": outdoors}


def words(values: Any) -> str:
    return " ".join(str(value) for value in values)


def write_ply(path: Path, surface: Surface) -> None:
    names = ["x", "y", "z"] + ([] if surface.normals is None else ["nx", "ny", "nz"])
    columns = surface.vertices if surface.normals is None else np.hstack([surface.vertices, surface.normals])
    faces = np.zeros(len(surface.faces), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, surface.faces
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(columns)}",
              *(f"property float {name}" for name in names), f"element face {len(faces)}",
              "property list uchar int vertex_indices", "end_header", ""]
    path.write_bytes("\n".join(header).encode() + columns.astype("<f4").tobytes() + faces.tobytes())


def pbrt_material(surface: Surface) -> str:
    tint = words(surface.colour)
    return {"diffuse": f'Material "diffuse" "rgb reflectance" [{tint}]',
            "glossy": f'Material "conductor" "rgb reflectance" [{tint}] "float roughness" {surface.alpha} '
                      '"bool remaproughness" false',
            "glass": 'Material "dielectric" "float eta" 1.5',
            "clouds": f'Material "vex" "string filename" "{SHADERS}/clouds.vfl" "rgb colour" [{tint}]',
            "lamp": 'Material "diffuse" "rgb reflectance" [0 0 0] '
                    f'AreaLightSource "diffuse" "rgb L" [{tint}] "bool twosided" true'}[surface.kind]


def write_twin(twin: Twin, folder: Path, material: Callable[[Surface], str] = pbrt_material) -> None:
    """Writes scene.pbrt for Tessera, and scene.json with scene.npz for cycles.py."""
    folder.mkdir(parents=True, exist_ok=True)
    lines = ["Scale -1 1 1", f"LookAt {words(twin.eye)} {words(twin.target)} 0 0 1",
             f'Camera "perspective" "float fov" {twin.field_of_view}', 'PixelFilter "box"',
             f'Integrator "path" "integer maxdepth" {twin.depth}', "WorldBegin"]
    arrays = {}
    if twin.sky is not None:
        height, width, _ = twin.sky.shape
        (folder / "sky.pfm").write_bytes(f"PF\n{width} {height}\n-1\n".encode()
                                         + twin.sky[::-1].astype("<f4").tobytes())
        lines.append('LightSource "infinite" "string filename" "sky.pfm"')
        arrays["sky"] = twin.sky
    for k, surface in enumerate(twin.surfaces):
        write_ply(folder / f"{k}.ply", surface)
        lines.append(f'AttributeBegin {material(surface)} Shape "plymesh" "string filename" "{k}.ply" '
                     "AttributeEnd")
        arrays[f"vertices{k}"], arrays[f"faces{k}"] = surface.vertices, surface.faces
    (folder / "scene.pbrt").write_text("\n".join(lines) + "\n")
    np.savez(folder / "scene.npz", **arrays)
    surfaces = [{"kind": s.kind, "colour": s.colour, "alpha": s.alpha, "smooth": s.normals is not None}
                for s in twin.surfaces]
    (folder / "scene.json").write_text(json.dumps(
        {"eye": twin.eye, "target": twin.target, "field_of_view": twin.field_of_view, "depth": twin.depth,
         "surfaces": surfaces}))
