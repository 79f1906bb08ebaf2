// Plays a model's channels.
#include "formats/model/pose.h"

#include <string.h>

bool play_animation(Model *model, uint32_t number, Error *error)
{
    // For each node, a bit for each thing of it that is moved.
    uint8_t *moved = ALLOCATE(uint8_t, model->nodes.count + 1, error);
    ModelChannel *channels = model->channels.items;
    for (size_t first = 0, end = 0; moved && first < model->channels.count; first = end) {
        bool is_free = true;
        for (; end < model->channels.count && channels[end].animation == channels[first].animation; ++end)
            is_free &= !(moved[channels[end].node] >> channels[end].moved & 1);
        for (ModelChannel *channel = channels + first; channel < channels + end; ++channel) {
            channel->is_playing = number ? channel->animation == number : is_free;
            moved[channel->node] |= (uint8_t)(channel->is_playing << channel->moved);
        }
    }
    free(moved);
    return moved != NULL;
}

void animation_span(const Model *model, uint32_t number, double span[2])
{
    span[0] = INFINITY;
    span[1] = -INFINITY;
    for (size_t i = 0; i < model->channels.count; ++i) {
        const ModelChannel *channel = model->channels.items + i;
        if (number ? channel->animation == number : channel->is_playing) {
            span[0] = least(span[0], channel->times[0]);
            span[1] = most(span[1], channel->times[channel->key_count - 1]);
        }
    }
    if (span[0] > span[1])
        span[0] = span[1] = 0;
}

// What two keys, and a cubic's slopes after the first and before the second, count for at some time.
typedef struct {
    const float *first, *second;
    double shares[2], slopes[2];
} KeyMix;

// The shorter way round, at an even rate.
static void mix_rotations(KeyMix *mix)
{
    double cosine = 0;
    for (int k = 0; k < 4; ++k)
        cosine += (double)mix->first[k] * mix->second[k];
    double angle = acos(least(fabs(cosine), 1));
    for (int k = 0; k < 2 && angle > 1e-6; ++k)
        mix->shares[k] = sin(mix->shares[k] * angle) / sin(angle);
    mix->shares[1] *= cosine < 0 ? -1 : 1;
}

static KeyMix mix_keys(const ModelChannel *channel, double seconds)
{
    // Times are stored as floats, and exporters round them: a frame that is meant to be on a key must reach it.
    double reached = seconds + 1e-6 * most(fabs(seconds), 1);
    size_t key = 0;
    for (size_t end = channel->key_count; key + 1 < end;) {
        size_t middle = (key + end) / 2;
        *(channel->times[middle] <= reached ? &key : &end) = middle;
    }
    bool is_cubic = channel->blend == BLEND_CUBIC;
    const float *first = channel->values + (is_cubic ? 3 * key + 1 : key) * channel->width;
    if (channel->blend == BLEND_STEP || key + 1 == channel->key_count || seconds <= channel->times[key])
        return (KeyMix){first, first, {1, 0}, {0, 0}};
    double span = (double)channel->times[key + 1] - channel->times[key], t = (seconds - channel->times[key]) / span;
    if (is_cubic) {
        double eased = t * t * (3 - 2 * t);
        return (KeyMix){first,
                        first + 3 * channel->width,
                        {1 - eased, eased},
                        {span * t * (1 - t) * (1 - t), span * t * t * (t - 1)}};
    }
    bool rests = memcmp(first, first + channel->width, channel->width * sizeof *first) == 0; // then exactly so
    KeyMix mix = {first, first + channel->width, {rests ? 1 : 1 - t, rests ? 0 : t}, {0, 0}};
    if (channel->moved == MOVES_ROTATION)
        mix_rotations(&mix);
    return mix;
}

static double mixed_value(const ModelChannel *channel, const KeyMix *mix, size_t k)
{
    double value = mix->shares[0] * mix->first[k] + mix->shares[1] * mix->second[k];
    if (channel->blend == BLEND_CUBIC)
        value += mix->slopes[0] * (mix->first + channel->width)[k] + mix->slopes[1] * (mix->second - channel->width)[k];
    return clamp(value, -MAX_MODEL_NUMBER, MAX_MODEL_NUMBER);
}

static void apply_channel(const ModelChannel *channel, double seconds, Stance *stance, ModelPose *pose, Error *error)
{
    KeyMix mix = mix_keys(channel, seconds);
    if (channel->moved != MOVES_WEIGHTS) {
        for (size_t k = 0; k < channel->width; ++k)
            stance->values[channel->moved][k] = mixed_value(channel, &mix, k);
        return;
    }
    float *weights = pool_adopt(&pose->pool, ALLOCATE(float, channel->width, error), error);
    for (size_t k = 0; weights && k < channel->width; ++k)
        weights[k] = (float)mixed_value(channel, &mix, k);
    pose->weights[channel->node - 1] = weights;
}

static bool is_in_reach(const Transform *transform)
{
    bool fits = true;
    for (int k = 0; k < 12; ++k)
        fits &= fabs(transform->m[k / 4][k % 4]) <= MAX_MODEL_NUMBER;
    return fits;
}

bool pose_model(const Model *model, double seconds, ModelPose *pose, Error *error)
{
    size_t count = model->nodes.count;
    *pose =
        (ModelPose){.to_model = ALLOCATE(Transform, count, error), .weights = ALLOCATE(const float *, count, error)};
    Stance *stances = ALLOCATE(Stance, count, error);
    bool *is_moved = ALLOCATE(bool, count, error), done = pose->to_model && pose->weights && stances && is_moved;
    for (size_t i = 0; done && i < count; ++i) {
        stances[i] = model->nodes.items[i].stance;
        pose->weights[i] = model->nodes.items[i].weights;
    }
    for (size_t i = 0; done && i < model->channels.count; ++i) {
        const ModelChannel *channel = model->channels.items + i;
        if (!channel->is_playing)
            continue;
        apply_channel(channel, seconds, stances + channel->node - 1, pose, error);
        is_moved[channel->node - 1] |= channel->moved != MOVES_WEIGHTS;
    }
    for (size_t k = 0; done && k < count; ++k) {
        size_t i = model->order[k] - 1;
        const ModelNode *node = model->nodes.items + i;
        Transform own = node->matrix && !is_moved[i] ? *node->matrix : stance_transform(stances + i);
        pose->to_model[i] = node->parent ? compose(pose->to_model[node->parent - 1], own) : own;
        done = is_in_reach(pose->to_model + i) ||
               refuse_model(model, error, "the transform of node %zu has numbers beyond %g", i, MAX_MODEL_NUMBER);
    }
    free(stances);
    free(is_moved);
    return error->status == STATUS_OK;
}

void free_pose(ModelPose *pose)
{
    free(pose->to_model);
    free(pose->weights);
    pool_free(&pose->pool);
    *pose = (ModelPose){0};
}
