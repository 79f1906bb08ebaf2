#include "base/warnings.h"

#include <stdio.h>
#include <string.h>

bool warn(Warnings *warnings, Error *error, Place place, const char *format, ...)
{
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (error->status != STATUS_OK)
        return false;
    if (warnings->is_strict)
        return FAIL_AT(error, place, "%s (a warning, which strict mode makes an error)", text);
    if (table_find(&warnings->seen, text, strlen(text)))
        return true;
    Error located = {0};
    set_error_at(&located, place, "warning: %s", text);
    if (warnings->handler)
        warnings->handler(warnings->user, located.message);
    return table_put(&warnings->seen, text, strlen(text), 1, error);
}
