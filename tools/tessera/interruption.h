// SIGINT and SIGTERM. Until there is work to save they end the program at once, even within a driver's compiler.
#ifndef TESSERA_TOOLS_TESSERA_INTERRUPTION_H
#define TESSERA_TOOLS_TESSERA_INTERRUPTION_H

#include <stdbool.h>

void catch_interruptions(void);

// From now on they are only noted, unless a person presses Ctrl-C a second time.
void defer_interruptions(void);
bool was_interrupted(void);
// Ends the program if one was noted, and from now on at once.
void obey_interruptions(void);

#endif
