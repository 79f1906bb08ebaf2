// Names that a scene gives to things. A name may be used before it is defined.
#ifndef TESSERA_FORMATS_PBRT_NAMES_H
#define TESSERA_FORMATS_PBRT_NAMES_H

#include "base/memory.h"
#include "base/table.h"

typedef struct {
    const char *text;
    uint32_t number; // of the thing in the scene
    bool is_defined;
    Place place; // of the definition, or until then of the first use
} Name;

// A definition that a later one hides until its block ends.
typedef struct {
    Name name;
    size_t position, depth;
} HiddenName;

typedef struct {
    const char *kind; // for messages
    Table positions;
    ARRAY(Name) names;
    Pool texts;
    const size_t *depth; // of the open blocks, if a name may be defined again
    ARRAY(HiddenName) hidden;
} Names;

// NULL if it has not come up yet.
Name *find_name(const Names *names, const char *text);

// Finds a name, or adds it with the number `fresh`. So does a second definition, where that is allowed.
// Gives NULL on failure.
Name *mention_name(Names *names, const char *text, uint32_t fresh, bool defines, Place place, Error *error);

// After the depth has dropped. Definitions of that block end with it, or else count as the outer block's.
void leave_block(Names *names, bool ends_definitions);

bool check_all_defined(const Names *names, Error *error);
void free_names(Names *names);

#endif
