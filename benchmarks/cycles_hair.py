"""As cycles.py, with the hair that hair.py has written beside the twin."""
import json
import math
import runpy
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np


def make_material(fibre: dict[str, Any]) -> Any:
    material = bpy.data.materials.new("hair")
    material.use_nodes = True
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeBsdfHairPrincipled")
    node.parametrization = "ABSORPTION"
    node.inputs["Absorption Coefficient"].default_value = fibre["absorption"]
    node.inputs["Roughness"].default_value = node.inputs["Radial Roughness"].default_value = fibre["roughness"]
    node.inputs["IOR"].default_value, node.inputs["Offset"].default_value = 1.55, math.radians(2)
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    return material


def add_hair(folder: Path) -> None:
    """Blender 3.4 cannot add strands to a Curves object, so polylines are converted to one."""
    hairs = np.load(folder / "hair.npy")
    lines = bpy.data.curves.new("lines", "CURVE")
    lines.dimensions = "3D"
    for _ in hairs:
        lines.splines.new("POLY").points.add(hairs.shape[1] - 1)
    added = bpy.data.objects.new("hair", lines)
    bpy.context.scene.collection.objects.link(added)
    bpy.context.view_layer.objects.active = added
    added.select_set(True)
    bpy.ops.object.convert(target="CURVES")
    curves = bpy.context.object.data
    curves.attributes["position"].data.foreach_set("vector", hairs[..., :3].ravel())
    radii = curves.attributes.get("radius") or curves.attributes.new("radius", "FLOAT", "POINT")
    radii.data.foreach_set("value", hairs[..., 3].ravel() / 2)
    curves.materials.append(make_material(json.loads((folder / "hair.json").read_text())))
    bpy.context.scene.cycles_curves.shape = "RIBBONS"  # the default, and the faster of its two


if __name__ == "__main__":
    # By its path, because Blender has a module of its own named cycles.
    twin = runpy.run_path(str(Path(__file__).with_name("cycles.py")))
    twin["main"](*sys.argv[sys.argv.index("--") + 1:], add_more=add_hair)
