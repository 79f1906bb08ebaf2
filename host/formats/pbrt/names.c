#include "formats/pbrt/names.h"

#include "base/text.h"

#include <string.h>

Name *find_name(const Names *names, const char *text)
{
    uint32_t position = table_find(&names->positions, text, strlen(text));
    return position ? names->names.items + position - 1 : NULL;
}

Name *mention_name(Names *names, const char *text, uint32_t fresh, bool defines, Place place, Error *error)
{
    Name *name = find_name(names, text);
    if (!name) {
        Name added = {pool_text(&names->texts, text, strlen(text), error), fresh, false, place};
        if (!added.text || !APPEND(names->names, added, error) ||
            !table_put(&names->positions, text, strlen(text), (uint32_t)names->names.count, error))
            return NULL;
        name = names->names.items + names->names.count - 1;
    }
    if (defines && name->is_defined && names->depth) {
        if (!APPEND(names->hidden, ((HiddenName){*name, (size_t)(name - names->names.items), *names->depth}), error))
            return NULL;
        name->number = fresh;
    } else if (defines && name->is_defined) {
        set_error_at(error, place, "the %s \"%s\" is already defined, at %s:%d", names->kind, text, name->place.file,
                     name->place.line);
        return NULL;
    }
    if (defines) {
        name->is_defined = true;
        name->place = place;
    }
    return name;
}

void leave_block(Names *names, bool ends_definitions)
{
    for (size_t i = names->hidden.count; i-- && names->hidden.items[i].depth > *names->depth;) {
        HiddenName *hidden = names->hidden.items + i;
        hidden->depth = *names->depth;
        if (ends_definitions) {
            names->names.items[hidden->position] = hidden->name;
            names->hidden.count = i;
        }
    }
}

bool check_all_defined(const Names *names, Error *error)
{
    for (size_t i = 0; i < names->names.count; ++i)
        if (!names->names.items[i].is_defined)
            return FAIL_AT(error, names->names.items[i].place, "there is no %s named \"%s\"%s", names->kind,
                           names->names.items[i].text,
                           explain_characters(names->names.items[i].text, strlen(names->names.items[i].text)));
    return true;
}

void free_names(Names *names)
{
    table_free(&names->positions);
    free(names->names.items);
    free(names->hidden.items);
    pool_free(&names->texts);
}
