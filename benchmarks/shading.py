"""Measures shaders: against the built-in materials, against Cycles' nodes, and how long they take to compile."""
import itertools
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Callable

import numpy as np

from bench import SAMPLES, Bench, Renderer, cycles_renderer, read_image, tessera_renderer
from twins import SHADERS, TWINS, Surface, pbrt_material, words, write_twin


def vex_material(surface: Surface) -> str:
    if surface.kind == "lamp":
        return pbrt_material(surface)
    colour = f'"rgb colour" [{words(surface.colour)}]'
    values = {"diffuse": colour, "glossy": f'{colour} "float roughness" {surface.alpha ** 0.5}', "glass": ""}
    return f'Material "vex" "string filename" "{SHADERS}/{surface.kind}.vfl" {values[surface.kind]}'


def take_turns(bench: Bench, renderers: list[Renderer], samples: int) -> tuple[list[float], list[float]]:
    """The median seconds of each, and the mean of its last picture."""
    outputs = [bench.folder / f"turn{k}.exr" for k in range(len(renderers))]
    turns = [[render(samples, seed, output) for render, output in zip(renderers, outputs)]
             for seed in range(bench.trials)]
    return [statistics.median(times) for times in zip(*turns)], [read_image(path).mean() for path in outputs]


def textured(statements: str) -> Callable[[Surface], str]:
    """Gives each surface that is no lamp these statements, with a number of its own for {0}."""
    numbers = itertools.count()
    return lambda surface: pbrt_material(surface) if surface.kind == "lamp" else statements.format(next(numbers))


def measure_shaders(bench: Bench) -> None:
    """A shader that is the same everywhere runs once, so the textured one shows what a run at each hit costs."""
    texels = np.random.default_rng(4).uniform(0.3, 0.8, (256, 256, 3)).astype("<f4")
    (bench.folder / "map.pfm").write_bytes(b"PF\n256 256\n-1\n" + texels.tobytes())
    by_shader = textured(f'Material "vex" "string filename" "{SHADERS}/textured.vfl" "string map" "../map.pfm"')
    by_texture = textured('Texture "t{0}" "spectrum" "imagemap" "string filename" "../map.pfm" "string filter" "ewa" '
                          'Material "diffuse" "texture reflectance" "t{0}"')
    plain = (vex_material, pbrt_material)
    for label, name, engine, materials in (
            ("room-10k", "room-10k", "pbrraytrace", plain), ("room-1m", "room-1m", "pbrraytrace", plain),
            ("outdoors", "outdoors", "pbrraytrace", plain), ("room-10k, classic", "room-10k", "raytrace", plain),
            ("room-10k, textured", "room-10k", "pbrraytrace", (by_shader, by_texture))):
        folders = [bench.folder / "by-shaders", bench.folder / "built-in"]
        for folder, material in zip(folders, materials):
            write_twin(TWINS[name](), folder, material)
        renderers = [tessera_renderer(bench, folder / "scene.pbrt", "--engine", engine) for folder in folders]
        (own, built_in), means = take_turns(bench, renderers, SAMPLES)
        bench.show(f"{label}: VEX, x built-in time", own / built_in, f"{own:.2f} and {built_in:.2f} s", most=1.1)
        bench.show(f"{label}: mean, x built-in", means[0] / means[1], "", 0.98, 1.02)


def measure_noise(bench: Bench) -> None:
    """Shading time is what the pattern adds to a render with its mean colour."""
    room = TWINS["room-10k"]()
    folders = [bench.folder / "clouds", bench.folder / "no-clouds"]
    for folder, kind, scale in zip(folders, ("clouds", "diffuse"), (1, 0.5)):
        surfaces = [replace(s, kind=kind, colour=(s.colour[0] * scale, s.colour[1] * scale, s.colour[2] * scale))
                    if s.kind == "diffuse" else s for s in room.surfaces]
        write_twin(replace(room, surfaces=surfaces, depth=2), folder)
    with cycles_renderer(folders[0]) as cloudy, cycles_renderer(folders[1]) as clear:
        ours = [tessera_renderer(bench, folder / "scene.pbrt") for folder in folders]
        seconds, means = take_turns(bench, [*ours, cloudy, clear], SAMPLES)
    own, theirs = seconds[0] - seconds[1], seconds[2] - seconds[3]
    bench.show("32 noises a point: shading, x Cycles", theirs / own, f"{own:.2f} and {theirs:.2f} s", least=2)
    bench.show("32 noises a point: whole render, x Cycles", seconds[2] / seconds[0], "", least=2)
    bench.show("32 noises a point: mean, x Cycles'", means[0] / means[2], "", 0.97, 1.03)


def write_shader(path: Path, number: int, edits: int) -> None:
    """Shaders of the kinds that people write, no two alike."""
    pattern = (f"noise(p * {number + 2})", f"smooth(0.4, 0.6, sin(p.x * {number} + 4 * onoise(p, 4, 0.5, 1)))",
               f"filterstep(0.5, frac(length(p.xy) * {number} + noise(p)))", f"anoise(p * {number})")[number % 4]
    path.write_text(f"""surface shader{number}(vector light = 0.8, dark = 0.2; float gloss = 0.2, roughness = 0.1)
{{
    vector p = ptransform("space:object", P), nn = normalize(frontface(N, I));
    vector colour = lerp(dark, light, float({pattern})) * {1 - edits / 100};
    Cf = colour * diffuse(nn) + gloss * specular(nn, -normalize(I), roughness) + gloss * reflectlight(-1, gloss);
    F = 1.6 * colour * diffuse(nn) + gloss * blinn(nn, 1 / roughness);
}}
""")


def measure_compiler(bench: Bench) -> None:
    for engine in ("pbrraytrace", "raytrace"):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            numbers = iter(range(1000))
            write_twin(TWINS["room-10k"](), folder, lambda surface: pbrt_material(surface) if surface.kind == "lamp"
                       else f'Material "vex" "string filename" "{next(numbers) % 20}.vfl"')
            seconds = []
            for edits in range(4):
                for number in range(20):
                    write_shader(folder / f"{number}.vfl", number, edits if number == 1 else 0)
                seconds.append(bench.render(folder / "scene.pbrt", "--engine", engine, "--res", "16x16", "--spp", 1,
                                            "-o", folder / "out.exr", TESSERA_CACHE=f"{folder}/own",
                                            POCL_CACHE_DIR=f"{folder}/pocl")["wall"])
            bench.show(f"20 shaders, {engine}: first render, seconds", seconds[0], "with empty caches", most=20)
            bench.show(f"20 shaders, {engine}: after an edit, seconds", statistics.median(seconds[1:]), "", most=3)
