#include "base/error.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

// A message quotes its input, whose bytes must not garble a terminal or a log.
static void copy_printable(char message[MESSAGE_SIZE], const char *text)
{
    enum { LONGEST = 4 };
    char *to = message;
    while (*text && to + LONGEST < message + MESSAGE_SIZE) {
        size_t length = character_length(text);
        bool is_control = (unsigned char)*text < ' ' && *text != '\n' && *text != '\t';
        if (length && !is_control)
            to = mempcpy(to, text, length);
        else
            to += snprintf(to, LONGEST + 1, "\\x%02X", (unsigned char)*text);
        text += length ? length : 1;
    }
    *to = '\0';
}

void set_error(Error *error, Status status, const char *format, ...)
{
    if (error->status != STATUS_OK)
        return;
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    copy_printable(error->message, text);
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

void forward_error_about(Error *error, const Error *cause, Place place, const char *format, ...)
{
    char subject[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);
    Error whole = {0};
    set_error(&whole, cause->status, "%s: %s", subject, cause->message);
    forward_error(error, &whole, place);
}
