"""Fills FOLDER with a target's seeds and dictionary, and with the files that its inputs may name."""
import argparse
import gzip
import re
import shutil
import struct
import zlib
from pathlib import Path
from typing import Callable, Iterable, Iterator

import numpy as np
import OpenImageIO

ROOT = Path(__file__).resolve().parents[2]
Seeds = Iterator[bytes]


def files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file())


def ply_seeds(_: Path) -> Seeds:
    corners = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]
    layouts = [[[0, 1, 2], [3, 4, 5]], [[0, 1, 2, 3], [2, 3, 4, 5]], [[0, 1, 2, 3, 4, 5], [0, 1, 2]]]
    for form, order in (("ascii", ""), ("binary_little_endian", "<"), ("binary_big_endian", ">")):
        for kind, code, names in (("float", "f", "x y z"), ("double", "d", "x y z nx ny nz u v red green blue")):
            extras = names.split()[3:]
            for faces in layouts:
                header = ["ply", f"format {form} 1.0", "comment a", "element vertex 6",
                          *(f"property {kind} {name}" for name in names.split()), "element face 2",
                          "property list uchar int vertex_indices", "element edge 1", "property short a", "end_header"]
                rows = [(code * (3 + len(extras)), [*corner, *range(len(extras))]) for corner in corners]
                rows += [("B" + "i" * len(face), [len(face), *face]) for face in faces] + [("h", [7])]
                yield "\n".join([*header, ""]).encode() + b"".join(
                    struct.pack(order + codes, *row) if order else " ".join(map(str, row)).encode() + b"\n"
                    for codes, row in rows)
    yield (b"ply\nformat ascii 1.0\nelement vertex 3\nproperty int x\nproperty int y\nproperty int z\n"
           b"element face 1\nproperty list uchar float texcoord\nproperty list uchar int vertex_index\n"
           b"element tristrips 0\nend_header\n0 0 0 1 0 0 0 1 0\n6 0 0 1 0 0 1 3 0 1 2\n")
    yield (b"ply\nformat ascii 1.0\nelement tristrips 1\nproperty list int int vertex_indices\nelement vertex 3\n"
           b"property int x\nproperty int y\nproperty int z\nend_header\n7 0 1 2 0 -1 1 2\n0 0 0 1 0 0 0 1 0\n")


def hair_seeds(_: Path) -> Seeds:
    arrays = [struct.pack("<2H", 1, 1), struct.pack("<12f", *range(12)), struct.pack("<4f", 1, 1, 1, 1), bytes(16),
              bytes(48)]
    for flags in (2, 3, 7, 31):
        seed = struct.pack("<4s4If", b"HAIR", 2, 4, flags, 1, 0.1).ljust(128, b"\0")
        seed += b"".join(array for bit, array in enumerate(arrays) if flags >> bit & 1)
        yield from (seed, gzip.compress(seed))


def nanovdb_seeds(_: Path) -> Seeds:
    """Nodes overlap where they are empty, and the target supplies the zeros at the end."""
    root, leaf, size = 736, 1024, 390_000
    lower, upper = leaf + 2144, leaf + 4096
    for kind in (1, 13, 14, 15, 16):  # floats, then the quantised types
        grid = bytearray(upper + 8265)
        for offset, codes, values in (
                (32, "Q", [size]), (384, "9d", [1, 0, 0, 0, 1, 0, 0, 0, 1]), (636, "I", [kind]), (696, "Q", [64]),
                (root + 24, "I", [1]), (root + 72, "Q", [upper - root]), (upper + 4128, "B", [1]),
                (upper + 8256, "q", [lower - upper]), (lower + 544, "B", [1]),
                (lower + 1088, "qf", [leaf - lower, 7]), (leaf + 84, "7f", [1, 0, 0, 1, 2, 3, 4])):
            struct.pack_into("<" + codes, grid, offset, *values)
        packed = zlib.compress(grid.ljust(size, b"\0"))
        for codec, stored, body in ((0, size, bytes(grid)), (1, len(packed) + 8, bytes(8) + packed)):
            yield (struct.pack("<8sIHH", b"NanoVDB0", 32 << 21, 1, codec) +
                   struct.pack("<4Q2I96xI36x8s", size, stored, 0, 512, kind, 0, 8, b"density") + body)


def image_seeds(folder: Path) -> Seeds:
    forms = [("png", kind, channels, "") for kind in ("uint8", "uint16") for channels in (1, 2, 3, 4)]
    forms += [("jpg", "uint8", 1, ""), ("jpg", "uint8", 3, ""), ("tga", "uint8", 3, "rle"), ("tga", "uint8", 4, "none"),
              ("bmp", "uint8", 3, ""), ("ppm", "uint8", 3, ""), ("hdr", "float", 3, ""),
              ("exr", "float", 1, "zip"), ("exr", "half", 4, "tiled")]
    forms += [("exr", "half", 3, name) for name in "none rle zips zip piz pxr24 b44 dwaa".split()]
    for extension, kind, channels, compression in forms:
        path = folder / f"seed.{extension}"
        image = OpenImageIO.ImageBuf(np.linspace(0, 1, 45 * channels, dtype=np.float32).reshape(5, 9, channels))
        if compression == "tiled":
            image.set_write_tiles(4, 4)
        elif compression:
            image.specmod().attribute("compression", compression)
        if not image.write(str(path), kind):
            raise OSError(image.geterror())
        yield path.read_bytes()
        path.unlink()
    yield (ROOT / "tests/samples/chroma.exr").read_bytes()
    yield from (b"PF\n1 2\n-1.0\n" + bytes(24), b"P5 #\n1 1 999\n\1\2", b"Pf 2 1 2\r\n" + bytes(8))


def scene_seeds(_: Path) -> Seeds:
    yield from (ROOT / "tests/fuzz/statements.pbrt").read_bytes().split(b"\n\n")
    yield from (path.read_bytes() for path in files("tests/scenes/*.pbrt") if path.stem != "shaders")  # it is slow
    yield b'WorldBegin Material "vex" "string filename" "busy.vfl" "float steps" [0 1] Shape "disk" "float colour" 1'
    yield b'WorldBegin Shape "plymesh" "string filename" "a.ply" Shape "curves" "string filename" "a.hair"'
    yield b'WorldBegin Import "a.ply" Shape "mesh" "string filename" "a.ply"'
    yield b'WorldBegin Import "part.pbrt" MakeNamedMedium "m" "string type" "metaballs" "point3 P" [0 0 0 1 0 0]'


def shader_seeds(_: Path) -> Seeds:
    yield from (path.read_bytes() for path in files("**/shaders/*.vf?", "tests/scenes/*.vfl"))
    yield from re.findall(rb"```\w*\n(.*?)```", (ROOT / "docs/shading-language.md").read_bytes(), re.DOTALL)
    for path in files("tests/test_shader_*.c"):
        for strings in re.findall(rb'(?:"(?:[^"\\\n]|\\.)*"\s*)+', path.read_bytes()):
            text = b"".join(re.findall(rb'"((?:[^"\\]|\\.)*)"', strings)).replace(b"\\n", b"\n").replace(b'\\"', b'"')
            if b";" in text:
                is_whole = re.search(rb"(surface|light|fog|shadow|displace) \w+\(", text)
                yield text if is_whole else b"surface s(){%s}" % text


def fourier_seeds(_: Path) -> Seeds:
    for nodes, channels in ((4, 1), (7, 3)):
        header = struct.pack("<8s6I3If4I", b"SCATFUN\1", 1, nodes, nodes * channels, 1, channels, 1, 0, 0, 0, 1.5,
                             0, 0, 0, 0)
        series = [(pair % nodes * channels, 1) for pair in range(nodes * nodes)]
        floats = np.concatenate([np.linspace(-1, 1, nodes), np.zeros(nodes * nodes)])
        yield (header + floats.astype("<f4").tobytes() + np.array(series, "<u4").tobytes()
               + np.full(nodes * channels, 0.1, "<f4").tobytes())


def stored(pattern: str) -> Callable[[Path], Seeds]:
    return lambda _: (path.read_bytes() for path in files(f"tests/samples/{pattern}"))


# Each target's seeds, and the sources whose words make its dictionary.
TARGETS: dict[str, tuple[Callable[[Path], Seeds], list[str]]] = {
    "fourier": (fourier_seeds, []),
    "hair": (hair_seeds, []),
    "image": (image_seeds, []),
    "nanovdb": (nanovdb_seeds, []),
    "ply": (ply_seeds, ["host/formats/ply*.c"]),
    "part": (stored("part-*.exr"), ["host/render/part_format.c"]),
    "checkpoint": (stored("*.checkpoint"), ["host/render/job.c"]),
    "samples": (stored("version-*.exr"), ["host/render/sample_format.c"]),
    "scene": (scene_seeds, ["host/formats/pbrt/*.c"]),
    "shader": (shader_seeds, ["host/shading/*.c", "docs/shading-language.md"]),
}
EXTREMES = ["0", "-1", "1e38", "-1e38", "1e-38", "1e-320", "1e12", "65536", "2147483648", "4294967296"]


def words_of(paths: Iterable[Path]) -> set[str]:
    texts = [text for path in paths for text in re.findall(r'["`]([\w .#-]+)["`(]', path.read_text())]
    return {word for text in texts for word in text.split() if len(word) < 32}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    corpus, named = options.folder / "corpus", options.folder / "files"
    corpus.mkdir(parents=True, exist_ok=True)
    named.mkdir(exist_ok=True)
    make_seeds, sources = TARGETS.get(options.target, (lambda _: iter(()), []))
    given = (path.read_bytes() for path in files(f"tests/fuzz/{options.target}/*"))
    for number, seed in enumerate([*make_seeds(options.folder), *given]):
        (corpus / f"seed-{number}").write_bytes(seed)
    words = sorted(words_of(files(*sources))) + EXTREMES
    (options.folder / "words").write_text("".join(f'"{word}"\n' for word in words))
    for path in files("scenes/shaders/*", "tests/scenes/*.vfl", "tests/scenes/*.pfm"):
        shutil.copy(path, named)
    (named / "a.ply").write_bytes(next(ply_seeds(named)))
    (named / "a.hair").write_bytes(next(hair_seeds(named)))
    (named / "part.pbrt").write_text('Translate 1 0 0 Shape "disk"')


if __name__ == "__main__":
    main()
