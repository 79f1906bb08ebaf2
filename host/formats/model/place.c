// Turns a posed model's meshes into shapes and instances.
#include "formats/model/imported.h"
#include "formats/model/tangents.h"
#include "scene/cage.h"

#include <string.h>

static const char *scene_name(const Imported *imported, const char *name)
{
    const Importer *importer = imported->importer;
    return name ? pool_text(&importer->scene->texts, name, strlen(name), importer->error) : NULL;
}

// In the model's space if `is_posed`, else in the mesh's own.
static bool bake_pieces(const Imported *imported, Showing showing, bool is_posed, BakedParts *pieces)
{
    const Model *model = &imported->model;
    Error *error = imported->importer->error;
    uint32_t mesh = model->nodes.items[showing.node].mesh;
    for (size_t i = 0; i < model->meshes.items[mesh - 1].part_count; ++i) {
        const ModelPart *part = mesh_parts(model, mesh) + i;
        if (!APPEND(*pieces, *part, error) ||
            !bake_part(model, showing, part, imported->even.items, is_posed ? imported->even.count : 0,
                       &pieces->items[pieces->count - 1].mesh, error))
            return false;
    }
    return true;
}

// Takes the piece's mesh.
static void take_triangles(const Imported *imported, ModelPart *piece, Shape *shape)
{
    Mesh *mesh = &shape->mesh;
    *mesh = piece->mesh;
    piece->mesh = (Mesh){0};
    if (!mesh->uvs && has_vertex_sets(mesh))
        mesh->uvs = ALLOCATE(float, 2 * (size_t)mesh->vertex_count, imported->importer->error);
    if (imported->model.materials.items[piece->material - 1].paints[PAINT_NORMAL].texture.image && mesh->normals &&
        mesh->uvs && !mesh->tangents)
        add_tangents(mesh, imported->importer->error);
}

static void take_cage(const Imported *imported, const Weld *weld, const BakedParts *pieces, size_t position,
                      Shape *shape)
{
    const Importer *importer = imported->importer;
    const ModelPart *piece = pieces->items + position;
    const ModelMaterial *material = imported->model.materials.items + piece->material - 1;
    bool shines = material->is_unlit || vec_mean(material->paints[PAINT_EMISSION].factor) > 0;
    shape->curved.form = FORM_CATMULL_CLARK;
    make_cage(weld, position, position + 1, &shape->mesh, &shape->curved.cage, importer->error);
    if (piece->mesh.sets[VERTEX_COLOURS + 1] || (shines && piece->mesh.sets[VERTEX_COLOURS]))
        warn(importer->warnings, importer->error, shape->place,
             "%s: a subdivided surface has one set of uvs, and no vertex colours if it emits", imported->model.path);
}

// `pattern` says where they go and what they are called.
static bool add_shapes(Imported *imported, Showing showing, bool is_posed, const Placing *placing, Shape pattern)
{
    const Importer *importer = imported->importer;
    Error *error = importer->error, cause = {0};
    BakedParts pieces = {0};
    Weld weld = {0};
    bool subdivides = importer->wishes->subdivides;
    if (bake_pieces(imported, showing, is_posed, &pieces) && subdivides && pieces.count &&
        !weld_pieces(&pieces, &weld, &cause))
        set_error(error, cause.status, "cannot subdivide %s: %s", imported->model.path, cause.message);
    pattern.kind = SHAPE_MESH;
    pattern.visible_to = RAY_ALL;
    pattern.alpha = scalar_input(1);
    pattern.place = placing->place;
    for (size_t i = 0; i < pieces.count && error->status == STATUS_OK; ++i) {
        Shape shape = pattern;
        if (subdivides)
            take_cage(imported, &weld, &pieces, i, &shape);
        else
            take_triangles(imported, pieces.items + i, &shape);
        if (error->status != STATUS_OK || !dress_shape(imported, pieces.items + i, placing, &shape) ||
            !APPEND(importer->scene->shapes, shape, error))
            free_shape(&shape);
    }
    free_weld(&weld);
    free_baked_parts(&pieces);
    return error->status == STATUS_OK;
}

bool node_moves(const Imported *imported, size_t node)
{
    const ModelPose *poses = imported->keyed.items;
    bool moves = false;
    for (size_t key = 1; key < imported->keyed.count; ++key)
        for (int k = 0; k < 12; ++k)
            moves |= poses[key].to_model[node].m[k / 4][k % 4] != poses->to_model[node].m[k / 4][k % 4];
    return moves;
}

// They live as long as the scene. NULL if they are all alike.
static const Transform *keep_keys(const Imported *imported, size_t node, Transform outer)
{
    const Importer *importer = imported->importer;
    size_t count = imported->keyed.count;
    Transform *keys =
        node_moves(imported, node)
            ? pool_adopt(&importer->scene->texts, ALLOCATE(Transform, count, importer->error), importer->error)
            : NULL;
    for (size_t key = 0; keys && key < count; ++key)
        keys[key] = compose(outer, imported->keyed.items[key].to_model[node]);
    return keys;
}

// A medium's coefficients are for its object's lengths, so such a mesh cannot be shared among sizes.
static bool holds_medium(const Model *model, uint32_t mesh)
{
    bool found = false;
    for (size_t i = 0; i < model->meshes.items[mesh - 1].part_count; ++i)
        found |= vec_mean(model->materials.items[mesh_parts(model, mesh)[i].material - 1].absorption) > 0;
    return found;
}

static bool place_showing(Imported *imported, Showing showing, const Placing *placing)
{
    const Model *model = &imported->model;
    Scene *scene = imported->importer->scene;
    const ModelNode *node = model->nodes.items + showing.node;
    MeshUse *use = imported->meshes + node->mesh - 1;
    const char *name = scene_name(imported, node->name ? node->name : model->meshes.items[node->mesh - 1].name);
    Transform to_world = compose(placing->to_world, showing_transform(model, showing, imported->keyed.items)), inverse;
    bool deforms = false, moves = node_moves(imported, showing.node);
    for (size_t key = 0; key < imported->even.count; ++key)
        deforms |= showing_deforms(model, showing, imported->even.items + key);
    bool can_be_instance = !placing->is_flat && invert(&to_world, &inverse),
         is_shared = !holds_medium(model, node->mesh);
    if (deforms || (moves && !can_be_instance))
        return add_shapes(imported, showing, true, placing,
                          (Shape){.to_world = placing->to_world, .object = placing->object, .name = name});
    // A scale of 0 is how files hide things.
    if (vec_length(transform_row(&to_world, 0)) + vec_length(transform_row(&to_world, 1)) +
            vec_length(transform_row(&to_world, 2)) ==
        0)
        return true;
    if (!moves && !(can_be_instance && is_shared && use->showings > 1))
        return add_shapes(imported, showing, false, placing,
                          (Shape){.to_world = to_world, .object = placing->object, .name = name});

    SceneInstance instance = {.to_world = is_shared ? to_world : identity_transform(),
                              .object = is_shared ? use->object : 0,
                              .visible_to = RAY_ALL,
                              .place = placing->place,
                              .keys = keep_keys(imported, showing.node, placing->to_world),
                              .name = name};
    if (!instance.object) {
        use->object = instance.object = ++scene->object_count;
        Shape pattern = {
            .to_world = is_shared ? identity_transform() : to_world, .object = instance.object, .name = name};
        add_shapes(imported, showing, false, placing, pattern);
    }
    return imported->importer->error->status == STATUS_OK &&
           APPEND(scene->instances, instance, imported->importer->error);
}

bool place_model(Imported *imported, const Placing *placing)
{
    const Model *model = &imported->model;
    imported->importer->scene->has_models = true;
    for (size_t i = 0; i < model->nodes.count; ++i)
        if (node_copies(model->nodes.items + i))
            imported->meshes[model->nodes.items[i].mesh - 1].showings += node_copies(model->nodes.items + i);
    for (size_t i = 0; i < model->nodes.count; ++i)
        for (size_t copy = 0; copy < node_copies(model->nodes.items + i); ++copy)
            if (!place_showing(imported, (Showing){i, copy}, placing))
                return false;
    return place_lights(imported, placing);
}

bool merge_model(Imported *imported, bool is_cage, Shape *shape)
{
    const Model *model = &imported->model;
    Error *error = imported->importer->error, cause = {0};
    BakedParts pieces = {0};
    Weld weld = {0};
    if (shown_vertices(model) > MAX_MESH_ELEMENTS)
        return refuse_model(model, error, "as one shape it has more than %d vertices", MAX_MESH_ELEMENTS);
    for (size_t i = 0; i < model->nodes.count; ++i)
        for (size_t copy = 0; copy < node_copies(model->nodes.items + i) && error->status == STATUS_OK; ++copy)
            bake_pieces(imported, (Showing){i, copy}, true, &pieces);
    shape->curved.form = is_cage ? FORM_CATMULL_CLARK : FORM_PLAIN;
    if (error->status == STATUS_OK &&
        !(is_cage ? weld_pieces(&pieces, &weld, &cause) &&
                        make_cage(&weld, 0, pieces.count, &shape->mesh, &shape->curved.cage, &cause)
                  : join_pieces(&pieces, &shape->mesh, &cause)))
        set_error(error, cause.status, "%s: %s", model->path, cause.message);
    free_weld(&weld);
    free_baked_parts(&pieces);
    return error->status == STATUS_OK;
}
