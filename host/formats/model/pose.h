// A model at one time: where its nodes are, and the shapes that its meshes have.
#ifndef TESSERA_FORMATS_MODEL_POSE_H
#define TESSERA_FORMATS_MODEL_POSE_H

#include "formats/model/model.h"

// Each array has an entry for each node.
typedef struct {
    Transform *to_model;
    const float **weights; // of its mesh's targets; NULL if all are 0
    Pool pool;
} ModelPose;

// `number` 0 plays the first animation, and each later one that moves nothing that those before it do.
bool play_animation(Model *model, uint32_t number, Error *error);

// When the keys of an animation start and end. `number` 0 stands for those that play. Both are 0 if there are none.
void animation_span(const Model *model, uint32_t number, double span[2]);

// Free it whether or not this succeeds.
bool pose_model(const Model *model, double seconds, ModelPose *pose, Error *error);
void free_pose(ModelPose *pose);

// One of the copies that a node draws of its mesh.
typedef struct {
    size_t node, copy; // positions, from 0
} Showing;

Transform showing_transform(const Model *model, Showing showing, const ModelPose *pose);
bool showing_deforms(const Model *model, Showing showing, const ModelPose *pose);

// The part in the model's space, with a key for each pose unless they are all alike. With no poses, in its own space
// and at rest. Free the mesh whether or not this succeeds.
bool bake_part(const Model *model, Showing showing, const ModelPart *part, const ModelPose *poses, size_t pose_count,
               Mesh *mesh, Error *error);

// How far the model reaches along each direction, at any of its measured times. -INFINITY if it has no faces.
bool measure_model(const Model *model, const Vec3 *directions, size_t count, double *reaches, Error *error);
bool bound_model(const Model *model, Bounds *bounds, Error *error);
double shown_vertices(const Model *model);
// The sum of the normals of the faces that have no back, each as long as its area.
Vec3 one_sided_area(const Model *model, const ModelPose *pose, Error *error);

#endif
