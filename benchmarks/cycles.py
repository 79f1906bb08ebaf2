"""Renders a twin with Cycles: blender -b -P cycles.py -- FOLDER WIDTH HEIGHT

It then takes lines "SAMPLES SEED OUTPUT" on standard input, and answers each with "seconds S".
"""
import json
import math
import sys
import time
from pathlib import Path
from typing import Any, Callable

import bpy
import numpy as np
from mathutils import Vector

NODES = {"diffuse": "ShaderNodeBsdfDiffuse", "glossy": "ShaderNodeBsdfGlossy", "glass": "ShaderNodeBsdfGlass",
         "lamp": "ShaderNodeEmission", "clouds": "ShaderNodeBsdfDiffuse"}


def add_clouds(tree: Any, colour: Any) -> Any:
    """The pattern of shaders/clouds.vfl: the mean of four sums of eight octaves scales a colour."""
    position = tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"]
    total = None
    for layer in range(4):
        noise = tree.nodes.new("ShaderNodeTexNoise")
        noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = 1.5 + layer, 7
        tree.links.new(position, noise.inputs["Vector"])
        step = tree.nodes.new("ShaderNodeMath")
        step.operation = "MULTIPLY_ADD"
        step.inputs[1].default_value, step.inputs[2].default_value = 0.25, 0
        tree.links.new(noise.outputs["Fac"], step.inputs[0])
        if total:
            tree.links.new(total, step.inputs[2])
        total = step.outputs[0]
    scale = tree.nodes.new("ShaderNodeVectorMath")
    scale.operation = "SCALE"
    scale.inputs[0].default_value = colour
    tree.links.new(total, scale.inputs["Scale"])
    return scale.outputs[0]


def make_material(surface: dict[str, Any]) -> Any:
    material = bpy.data.materials.new("material")
    material.use_nodes = True
    tree, kind = material.node_tree, surface["kind"]
    node = tree.nodes.new(NODES[kind])
    node.inputs["Color"].default_value = (1, 1, 1, 1) if kind == "glass" else (*surface["colour"], 1)
    if kind in ("glossy", "glass"):
        node.distribution = "GGX"
        node.inputs["Roughness"].default_value = math.sqrt(surface["alpha"]) if kind == "glossy" else 0
    if kind == "glass":
        node.inputs["IOR"].default_value = 1.5
    if kind == "clouds":
        tree.links.new(add_clouds(tree, surface["colour"]), node.inputs["Color"])
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    return material


def add_object(data: Any) -> Any:
    added = bpy.data.objects.new("object", data)
    bpy.context.scene.collection.objects.link(added)
    return added


def add_mesh(surface: dict[str, Any], vertices: Any, faces: Any) -> None:
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata(vertices.tolist(), [], faces.tolist())
    mesh.polygons.foreach_set("use_smooth", [surface["smooth"]] * len(faces))
    mesh.materials.append(make_material(surface))
    add_object(mesh)


def add_sky(sky: Any) -> None:
    height, width, _ = sky.shape
    # Blender's rows start at the bottom, and its columns run from -x the other way around.
    texels = np.roll(sky[::-1, ::-1], width // 2, 1)
    image = bpy.data.images.new("sky", width, height, float_buffer=True)
    image.pixels.foreach_set(np.dstack([texels, np.ones((height, width))]).astype(np.float32).ravel())
    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    world.use_nodes = True
    node = world.node_tree.nodes.new("ShaderNodeTexEnvironment")
    node.image = image
    world.node_tree.links.new(node.outputs[0], world.node_tree.nodes["Background"].inputs["Color"])


def add_camera(twin: dict[str, Any]) -> None:
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit = "VERTICAL"
    lens.angle_y = math.radians(twin["field_of_view"])
    camera = bpy.context.scene.camera = add_object(lens)
    camera.location = twin["eye"]
    camera.rotation_euler = (Vector(twin["target"]) - Vector(twin["eye"])).to_track_quat("-Z", "Y").to_euler()


def configure(depth: int, width: int, height: int) -> None:
    render, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    render.engine = "CYCLES"
    render.resolution_x, render.resolution_y, render.resolution_percentage = width, height, 100
    render.use_persistent_data = True
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.pixel_filter_type, cycles.filter_width = "BOX", 1
    # Cycles does not count the last bounce, which only finds lights.
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = depth - 1


def main(folder: str, width: str, height: str, *, add_more: Callable[[Path], None] = lambda _: None) -> None:
    twin = json.loads(Path(folder, "scene.json").read_text())
    arrays = np.load(Path(folder, "scene.npz"))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    configure(twin["depth"], int(width), int(height))
    add_camera(twin)
    for k, surface in enumerate(twin["surfaces"]):
        add_mesh(surface, arrays[f"vertices{k}"], arrays[f"faces{k}"])
    if "sky" in arrays:
        add_sky(arrays["sky"])
    add_more(Path(folder))
    scene = bpy.context.scene
    for line in sys.stdin:
        samples, seed, output = line.rstrip("\n").split(" ", 2)
        scene.cycles.samples, scene.cycles.seed = int(samples), int(seed)
        scene.update_tag()  # else the kept data keeps its settings too
        start = time.perf_counter()
        bpy.ops.render.render()
        seconds = time.perf_counter() - start
        bpy.data.images["Render Result"].save_render(output)
        print(f"\nseconds {seconds}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1:])
