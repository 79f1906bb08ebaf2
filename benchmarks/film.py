"""Measures what clamps and the light passes add to the time of a render."""
from bench import SAMPLES, Bench, tessera_renderer
from shading import take_turns

EXTRAS = (("clamping", ("--clamp-direct", 2, "--clamp-indirect", 1), 1.02),
          ("light passes", ("--passes", "light"), 1.15))


def measure_film(bench: Bench) -> None:
    """Paths are short outdoors, so that the film's share of the work is at its largest."""
    for name in ("room-10k", "outdoors"):
        renderers = [tessera_renderer(bench, bench.scene(name), *options) for options in ((), *(e[1] for e in EXTRAS))]
        (plain, *others), _ = take_turns(bench, renderers, 2 * SAMPLES)
        for (label, _, most), seconds in zip(EXTRAS, others):
            bench.show(f"{name}: {label}, x time", seconds / plain, f"{seconds:.2f} and {plain:.2f} s", most=most)
