// C++'s from_chars, which rounds as strtod does in a fraction of its time.
#ifndef TESSERA_BASE_DECIMAL_H
#define TESSERA_BASE_DECIMAL_H

#ifdef __cplusplus
extern "C" {
#endif

// Returns the number's end, or `text` on failure.
const char *convert_decimal(const char *text, const char *limit, double *value);

#ifdef __cplusplus
}
#endif

#endif
