"""Writes smoke.vdb for test_media_files.c. It needs python3-openvdb."""
from pathlib import Path

import pyopenvdb as vdb


def grid(name, voxel_size, *fills, kind=vdb.FloatGrid):
    result = kind()
    result.name = name
    result.transform = vdb.createLinearTransform(voxelSize=voxel_size)
    for lower, upper, value in fills:
        result.fill(lower, upper, value)
    return result


density = grid("density", 0.5, ((-8, 0, 0), (-1, 7, 7), 2), ((1, 2, 3), (1, 2, 3), 5))  # a tile and a voxel
density.transform.translate((10, 0, 0))
cube = (0, 0, 0), (3, 3, 3)
vdb.write(str(Path(__file__).with_name("smoke.vdb")), [
    density,
    grid("temperature", 4, (*cube, 1500)),
    grid("v", 4, (*cube, (1, -2, 3)), kind=vdb.Vec3SGrid),
    grid("signed_field", 1, (*cube, -1)),
    grid("broken", 1, (*cube, float("nan"))),
    grid("wide", 1, (*cube, 1), ((20000, 0, 0), (20000, 0, 0), 1)),
    grid("mask", 1, (*cube, True), kind=vdb.BoolGrid),
])
