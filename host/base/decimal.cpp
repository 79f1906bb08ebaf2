#include "base/decimal.h"

#include <charconv>

const char *convert_decimal(const char *text, const char *limit, double *value)
{
    const std::from_chars_result result = std::from_chars(text, limit, *value);
    return result.ec == std::errc() ? result.ptr : text;
}
