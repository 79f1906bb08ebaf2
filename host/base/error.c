#include "base/error.h"

#include <stdio.h>

void set_error(Error *error, Status status, const char *format, ...)
{
    if (error->status != STATUS_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void set_error_at(Error *error, Place place, const char *format, ...)
{
    Error cause = {.status = STATUS_BAD_INPUT};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    forward_error(error, &cause, place);
}

void forward_error(Error *error, const Error *cause, Place place)
{
#pragma omp critical(forward_error)
    if (place.file)
        set_error(error, cause->status, "%s:%d: %s", place.file, place.line, cause->message);
    else
        set_error(error, cause->status, "%s", cause->message);
}
