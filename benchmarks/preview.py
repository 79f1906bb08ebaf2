"""Measures the preview's window under Xvfb, driven by xdotool."""
import json
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from bench import HERE, Bench

SIZE = ("--res", "960x540")


class Window:
    def __init__(self, bench: Bench, display: str, scene: Path, *options: Any) -> None:
        self.stats = bench.folder / "view.json"
        self.environment = {**os.environ, "DISPLAY": display}
        command = [bench.build / "tessera", "view", scene, "--stats", self.stats, *SIZE, *options]
        start = time.perf_counter()
        self.program = subprocess.Popen([str(word) for word in command], env=self.environment)
        self.id = self.xdotool("search", "--sync", "--onlyvisible", "--name", scene.name)
        self.wait_for("draft", "samples")
        self.first_picture = time.perf_counter() - start
        self.xdotool("windowfocus", "--sync", self.id, "mousemove", "--window", self.id, 480, 270)

    def xdotool(self, *words: Any) -> str:
        return subprocess.check_output(["xdotool", *map(str, words)], env=self.environment, text=True,
                                       timeout=60).strip()

    def wait_for(self, *words: str, pause: float = 0.02) -> None:
        while True:
            title = self.xdotool("getwindowname", self.id)
            if any(word in title for word in words):
                return
            if "mistake" in title:
                self.program.terminate()
                raise RuntimeError(title)
            time.sleep(pause)

    def close(self) -> Any:
        self.xdotool("key", "ctrl+q")
        self.program.wait()
        return json.loads(self.stats.read_text())


@contextmanager
def virtual_display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def measure_camera(bench: Bench, display: str, scene: Path) -> None:
    Window(bench, display, scene).close()  # fills the caches
    starts, delays = [], []
    for _ in range(bench.trials):
        window = Window(bench, display, scene)
        moves = [word for k in range(120) for word in ("mousemove_relative", 1, k % 2, "sleep", 0.016)]
        window.xdotool("mousedown", 1, *moves, "mouseup", 1)
        starts.append(window.first_picture)
        delays.append(window.close()["seconds"]["camera_input"])
    bench.show("preview: first picture, seconds", statistics.median(starts), "from the command", most=1.5)
    bench.show("preview: camera input to picture, ms", 1e3 * statistics.median(delays), "", most=50)


def measure_rest(bench: Bench, display: str, scene: Path) -> None:
    ratios = []
    for _ in range(bench.trials):
        window = Window(bench, display, scene, "--spp", 16)
        window.wait_for("finished", pause=1)
        speed = window.close()["paths_per_second"]
        stats = bench.render(scene, *SIZE, "--spp", 16, "-o", bench.folder / "out.exr")
        ratios.append(speed * stats["seconds"]["render"] / stats["paths"])
    bench.show("preview: speed at rest, x render's", statistics.median(ratios), "", least=0.9)


def measure_edits(bench: Bench, display: str, name: str, base: Path) -> None:
    """The scene is the base with one more ball, whose shader's colour is edited."""
    folder = Path(tempfile.mkdtemp(dir=bench.folder))
    for neighbour in base.resolve().parent.iterdir():  # an included file's names are relative to the outermost
        (folder / neighbour.name).symlink_to(neighbour)
    scene = folder / "edited.pbrt"

    def write(red: float) -> None:
        shader = json.dumps(str(HERE.parent / "scenes/shaders/plastic.vfl"), ensure_ascii=False)
        scene.write_text(f'Include {json.dumps(str(base), ensure_ascii=False)}\nMaterial "vex" "string filename" '
                         f'{shader} "rgb colour" [{red} 0.2 0.2]\nShape "sphere" "float radius" 0.3\n')

    write(0)
    window = Window(bench, display, scene)
    for k in range(max(bench.trials, 3)):
        window.wait_for("samples")
        write(0.1 * (k % 9 + 1))
        time.sleep(1.5)
    bench.show(f"preview: a shader's value in {name}, seconds", window.close()["seconds"]["reload"], "", most=0.3)


def measure_preview(bench: Bench) -> None:
    if not bench.classroom:
        print("preview: left out, since --classroom does not name that scene")
        return
    with virtual_display() as display:
        measure_camera(bench, display, bench.classroom)
        measure_edits(bench, display, "classroom", bench.classroom)
        measure_edits(bench, display, "landscape", HERE.parent / "scenes/landscape.pbrt")
        measure_rest(bench, display, bench.classroom)
