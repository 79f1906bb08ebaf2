"""As cycles.py, with the cages that dicing.py has written beside the twin, subdivided and truly displaced."""
import json
import runpy
import sys
from pathlib import Path
from typing import Any

import bpy

CYCLES = runpy.run_path(str(Path(__file__).with_name("cycles.py")))


def add_crags(material: Any) -> None:
    """The pattern of shaders/crags.vfl."""
    tree = material.node_tree
    noise, push = tree.nodes.new("ShaderNodeTexNoise"), tree.nodes.new("ShaderNodeDisplacement")
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = 5, 3
    push.inputs["Scale"].default_value = 0.2
    tree.links.new(tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"], noise.inputs["Vector"])
    tree.links.new(noise.outputs["Fac"], push.inputs["Height"])
    tree.links.new(push.outputs[0], tree.nodes["Material Output"].inputs["Displacement"])
    material.cycles.displacement_method = "DISPLACEMENT"


def add_cages(folder: Path) -> None:
    scene = bpy.context.scene
    scene.cycles.feature_set, scene.cycles.dicing_rate = "EXPERIMENTAL", 1
    # It dices for the whole frame, and then renders only a few pixels.
    scene.render.use_border, scene.render.border_max_x, scene.render.border_max_y = True, 0.02, 0.02
    material = CYCLES["make_material"]({"kind": "diffuse", "colour": (0.5, 0.5, 0.5)})
    add_crags(material)
    for cage in json.loads((folder / "cages.json").read_text()):
        mesh = bpy.data.meshes.new("cage")
        mesh.from_pydata(cage["vertices"], [], cage["faces"])
        mesh.polygons.foreach_set("use_smooth", [True] * len(cage["faces"]))
        mesh.materials.append(material)
        added = CYCLES["add_object"](mesh)
        added.modifiers.new("limit", "SUBSURF")
        added.cycles.use_adaptive_subdivision = True


if __name__ == "__main__":
    CYCLES["main"](*sys.argv[sys.argv.index("--") + 1:], add_more=add_cages)
