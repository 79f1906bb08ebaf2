#include "support/loading.h"

#include <string.h>

static void note_warning(void *user, const char *message)
{
    Outcome *outcome = user;
    outcome->messages = text("%s%s\n", outcome->messages, message);
}

Outcome load(const char *path)
{
    Outcome outcome = {.messages = ""};
    TesseraOptions options = tessera_default_options();
    options.on_warning = note_warning;
    options.user = &outcome;
    TesseraError error;
    TesseraScene *scene = NULL;
    outcome.status = tessera_load_scene(path, &options, &scene, &error);
    if (scene)
        outcome.contents = tessera_scene_contents(scene);
    else
        note_warning(&outcome, error.message);
    tessera_free_scene(scene);
    return outcome;
}

void expect(const char *path, TesseraStatus status, const char *start, const char *cause)
{
    Outcome outcome = load(path);
    if (outcome.status != status || strncmp(outcome.messages, start, strlen(start)) != 0 ||
        !strstr(outcome.messages, cause))
        fail_msg("wanted status %d and \"%s ... %s\", but got %d and: %s", status, start, cause, outcome.status,
                 outcome.messages);
}

Bytes contents_of(const char *path)
{
    Bytes file;
    assert_true(read_file(path, &file, &(Error){0}));
    Bytes copy = {memcpy(SCRATCH(char, file.size + 1), file.bytes, file.size), file.size};
    free(file.bytes);
    return copy;
}
