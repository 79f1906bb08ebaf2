#include "base/decimal.h"

#include <charconv>
#include <cmath>

const char *convert_decimal(const char *text, const char *limit, double *value)
{
    const std::from_chars_result result = std::from_chars(text, limit, *value);
    return result.ec == std::errc() ? result.ptr : text;
}

char *print_decimal(double value, char text[DECIMAL_SIZE])
{
    // A whole number keeps all of its digits, since it may be an index.
    const bool is_whole = std::abs(value) < 0x1p53 && value == std::floor(value);
    return (is_whole ? std::to_chars(text, text + DECIMAL_SIZE, value, std::chars_format::fixed)
                     : std::to_chars(text, text + DECIMAL_SIZE, value))
        .ptr;
}
