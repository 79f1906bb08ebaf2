// Reads a medium's grids.
#ifndef KERNELS_VOLUME_VOXELS_H
#define KERNELS_VOLUME_VOXELS_H

#include "base/heap.h"
#include "base/maths.h"
#include "shared/volumes.h"

// The value at a point of the medium's own space. If `slope` is not 0, it gets the gradient in that space.
INLINE float read_grid(Heap heap, Address address, float3 own, float3 *slope)
{
    const int block_side = BLOCK_BRICKS * BRICK_SIDE;
    global const VoxelGrid *grid = HEAP_RECORD(heap, VoxelGrid, address);
    float3 p = transform_point(&grid->to_index, own);
    int3 size = (*(global const int4 *)grid->size).xyz;
    if (slope)
        *slope = 0;
    float3 room = min3(p, convert_float3(size * block_side) - 1e-3F - p);
    if (!(min1(room.x, min1(room.y, room.z)) >= 0))
        return grid->background;
    int3 voxel = min(convert_int3(p), size * block_side - 1), block = voxel >> 6,
         brick = voxel >> 3 & (BLOCK_BRICKS - 1);
    Address bricks = *HEAP_ELEMENT(heap, Address, grid->blocks, (block.z * size.y + block.y) * size.x + block.x);
    Address found =
        bricks ? *HEAP_ELEMENT(heap, Address, bricks, (brick.z * BLOCK_BRICKS + brick.y) * BLOCK_BRICKS + brick.x) : 0;
    if (!found)
        return grid->background;
    global const Brick *values = HEAP_RECORD(heap, Brick, found);
#ifdef FEATURE_TEXTURE_CACHE
    Address paged = values->step == 0 ? HEAP_RECORD(heap, BrickStub, found)->paged : 0;
    global const Brick *resident = paged ? (global const Brick *)paged_record(heap, paged) : 0;
    values = resident ? resident : values;
#endif
    if (values->step == 0)
        return values->base;
    float3 share = p - convert_float3(voxel);
    voxel &= BRICK_SIDE - 1;
    global const ushort *near = values->voxels + ((voxel.z * BRICK_ROW + voxel.y) * BRICK_ROW + voxel.x),
                        *far = near + (size_t)BRICK_ROW * BRICK_ROW;
    float4 left = convert_float4((int4)(near[0], near[BRICK_ROW], far[0], far[BRICK_ROW]));
    float4 along_x = convert_float4((int4)(near[1], near[BRICK_ROW + 1], far[1], far[BRICK_ROW + 1])) - left;
    float4 rows = left + along_x * share.x;
    float2 along_y = rows.yw - rows.xz, planes = rows.xz + along_y * share.y;
    if (slope) {
        float2 x = along_x.xz + (along_x.yw - along_x.xz) * share.y;
        float3 in_index = (float3)(lerp1(x.x, x.y, share.z), lerp1(along_y.x, along_y.y, share.z), planes.y - planes.x);
        *slope = transform_transposed(&grid->to_index, in_index * values->step);
    }
    return values->base + values->step * lerp1(planes.x, planes.y, share.z);
}

// A scalar fills all three components. The field must exist.
OUTLINE void read_whole_field(Heap heap, global const VoxelField *field, const float3 *own, float3 *value)
{
    float parts[3] = {0};
    for (uint k = 0; k < 3; ++k)
        parts[k] = field->grids[k] ? read_grid(heap, field->grids[k], *own, 0) : parts[0];
    *value = (float3)(parts[0], parts[1], parts[2]);
}

INLINE float3 read_field(Heap heap, global const VoxelField *field, float3 own, float otherwise)
{
    if (!field->grids[0])
        return otherwise;
    float3 value;
    read_whole_field(heap, field, &own, &value);
    return value;
}

// Where the stuff that is at this point now lies in the grids.
INLINE float3 place_in_grids(Heap heap, global const Medium *medium, float3 own, float time)
{
    return own - read_field(heap, medium->fields + FIELD_VELOCITY, own, 0) * (time - medium->velocity_start);
}

// 0 if it has none of that name.
INLINE global const VoxelField *field_named(Heap heap, VoxelFields list, uint name)
{
    for (uint k = 0; k < list.count; ++k)
        if (HEAP_ELEMENT(heap, VoxelField, list.fields, k)->name == name)
            return HEAP_ELEMENT(heap, VoxelField, list.fields, k);
    return 0;
}

#endif
