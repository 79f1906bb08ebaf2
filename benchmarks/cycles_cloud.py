"""As cycles.py, with the cloud that cloud.py has described beside the twin."""
import json
import math
import runpy
import sys
from pathlib import Path

import bpy
from mathutils import Vector


def add_cloud(folder: Path) -> None:
    cloud = json.loads((folder / "cloud.json").read_text())
    volume = bpy.data.volumes.new("cloud")
    volume.filepath = cloud["file"]
    volume.render.space, volume.render.clipping = "WORLD", 0
    material = bpy.data.materials.new("cloud")
    material.use_nodes = True
    tree = material.node_tree
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    node = tree.nodes.new("ShaderNodeVolumePrincipled")
    node.inputs["Color"].default_value = (1, 1, 1, 1)
    node.inputs["Density"].default_value, node.inputs["Anisotropy"].default_value = cloud["density"], cloud["g"]
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs["Volume"])
    volume.materials.append(material)
    added = bpy.data.objects.new("cloud", volume)
    added.scale, added.rotation_euler = [cloud["scale"]] * 3, (math.pi / 2, 0, 0)
    light = bpy.data.lights.new("sun", "SUN")
    light.energy, light.angle = cloud["sun_strength"], 0
    sun = bpy.data.objects.new("sun", light)
    sun.rotation_euler = Vector(cloud["sun"]).to_track_quat("Z", "Y").to_euler()
    scene = bpy.context.scene
    for thing in (added, sun):
        scene.collection.objects.link(thing)
    scene.world = bpy.data.worlds.new("world")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*cloud["sky"], 1)
    scene.cycles.volume_bounces = scene.cycles.max_bounces


if __name__ == "__main__":
    # By its path, because Blender has a module of its own named cycles.
    twin = runpy.run_path(str(Path(__file__).with_name("cycles.py")))
    twin["main"](*sys.argv[sys.argv.index("--") + 1:], add_more=add_cloud)
