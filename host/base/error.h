// Failures and warnings. A function that can fail returns false and fills an Error.
#ifndef TESSERA_BASE_ERROR_H
#define TESSERA_BASE_ERROR_H

#include <stdarg.h>
#include <stdbool.h>

// The values are the program's exit statuses.
typedef enum {
    STATUS_OK,
    STATUS_BAD_INPUT,
    STATUS_BAD_OPTION,
    STATUS_DEVICE,
    STATUS_OUTPUT,
    STATUS_INTERRUPTED,
    STATUS_NO_MEMORY,
} Status;

enum { MESSAGE_SIZE = 2048 };

typedef struct {
    Status status;
    char message[MESSAGE_SIZE];
} Error;

// A line of a text file.
typedef struct {
    const char *file;
    int line;
} Place;

#define PRINTF_LIKE(format_position) __attribute__((format(printf, format_position, (format_position) + 1)))

// Keeps the first failure: later ones are usually its echoes.
void set_error(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3);
void set_error_at(Error *error, Place place, const char *format, ...) PRINTF_LIKE(3);

// Passes on `cause`, which arose from what stands at `place`. Threads may share the `error` of this call.
void forward_error(Error *error, const Error *cause, Place place);
// The same, with words before its message.
void forward_error_about(Error *error, const Error *cause, Place place, const char *format, ...) PRINTF_LIKE(4);

#define FAIL(error, status, ...) (set_error(error, status, __VA_ARGS__), false)
#define FAIL_AT(error, place, ...) (set_error_at(error, place, __VA_ARGS__), false)

#endif
