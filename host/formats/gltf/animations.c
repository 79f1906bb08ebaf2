// Animations, with their channels and samplers.
#include "formats/gltf/reader.h"

#include <string.h>

// Returns false for what an extension moves.
static bool get_moved(Json target, Moved *moved)
{
    const char *path = json_text(target, "path", "");
    for (*moved = 0; *moved <= MOVES_WEIGHTS; ++*moved)
        if (strcmp(path, MOVED_NAMES[*moved]) == 0)
            return true;
    return false;
}

static void read_keys(Json sampler, ModelChannel *channel)
{
    static const char *const blends[] = {"STEP", "LINEAR", "CUBICSPLINE", NULL};
    Json input = json_required(sampler, "input", LIST_ACCESSORS),
         output = json_required(sampler, "output", LIST_ACCESSORS);
    channel->blend = (KeyBlend)json_word(sampler, "interpolation", "LINEAR", blends);
    channel->key_count = all_of(input).count;
    channel->times = keep_floats(input, (ElementForm){"a sampler's \"input\"", 1, 1, false}, all_of(input));
    for (size_t k = 1; channel->times && k < channel->key_count && !gltf_failed(sampler.gltf); ++k)
        if (channel->times[k] < channel->times[k - 1])
            refuse_json(input, "its times must not go back, as they do at key %zu", k);
    size_t components = channel->moved == MOVES_WEIGHTS ? 1 : channel->width;
    size_t count = channel->key_count * (channel->blend == BLEND_CUBIC ? 3 : 1) * (channel->width / components);
    channel->values = keep_floats(output, (ElementForm){"a sampler's \"output\"", components, components, false},
                                  (Picks){count, NULL, count});
}

static void read_channel(Json json, const Json *samplers, size_t sampler_count)
{
    Model *model = json.gltf->model;
    Json target = json_object(json, "target"), moving = json_reference(target, "node", LIST_NODES);
    ModelChannel channel = {.animation = json.index + 1, .node = moving.index + 1};
    if (!moving.value || !get_moved(target, &channel.moved))
        return;
    const ModelNode *node = model->nodes.items + moving.index;
    channel.width = channel.moved != MOVES_WEIGHTS ? moved_width(channel.moved)
                    : node->mesh                   ? model->meshes.items[node->mesh - 1].target_count
                                                   : 0;
    size_t sampler = json_whole(json, "sampler", REQUIRED);
    if (node->matrix && channel.moved != MOVES_WEIGHTS)
        refuse_json(json, "it moves nodes[%u], which has a \"matrix\" and so cannot be animated", moving.index);
    else if (sampler >= sampler_count)
        refuse_json(json, "a channel refers to sampler %zu, but there are %zu", sampler, sampler_count);
    else if (channel.width)
        read_keys(samplers[sampler], &channel);
    if (channel.key_count && !gltf_failed(json.gltf))
        (void)APPEND(model->channels, channel, json.gltf->error);
}

bool read_gltf_animations(Gltf *gltf)
{
    for (uint32_t i = 0; i < gltf->lists[LIST_ANIMATIONS].count && !gltf_failed(gltf); ++i) {
        Json json = list_item(gltf, LIST_ANIMATIONS, i), list = json_array(json, "samplers"),
             channels = json_array(json, "channels");
        ARRAY(Json) samplers = {0};
        FOR_EACH (sampler, list)
            (void)APPEND(samplers, sampler, gltf->error);
        FOR_EACH (channel, channels)
            read_channel(channel, samplers.items, samplers.count);
        (void)APPEND(gltf->model->animations, json_name(json), gltf->error);
        free(samplers.items);
    }
    return !gltf_failed(gltf);
}
