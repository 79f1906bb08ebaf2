// How much memory is left. Linux grants more than it has, and kills the process that then uses it, so this asks first.
#ifndef TESSERA_BASE_ROOM_H
#define TESSERA_BASE_ROOM_H

#include "base/error.h"

#include <stddef.h>

// Whether the process can fill `size` more bytes, and stay within the machine's memory and swap, its control group's
// limit and `ulimit -m` and `-v`. It is cheap: small sizes are added up before the system is asked.
bool has_room(size_t size);

// The same, with an error that names the purpose.
bool check_room(size_t size, const char *purpose, Error *error);

// Sets the error for a block that could not be had, and returns false.
bool refuse_block(double size, Error *error);

// Whether a message that has lost its status is such a refusal's.
bool tells_lack_of_memory(const char *message);

// If the error is such a refusal and says no more, puts the place of the statement before it.
void place_lack_of_memory(Error *error, Place place);

#endif
