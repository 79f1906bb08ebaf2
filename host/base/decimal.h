// C++'s from_chars and to_chars, which are exact, heed no locale, and take a fraction of strtod's and printf's time.
#ifndef TESSERA_BASE_DECIMAL_H
#define TESSERA_BASE_DECIMAL_H

#ifdef __cplusplus
extern "C" {
#endif

// Returns the number's end, or `text` on failure.
const char *convert_decimal(const char *text, const char *limit, double *value);

enum { DECIMAL_SIZE = 32 };

// Returns its end, which it does not mark.
char *print_decimal(double value, char text[DECIMAL_SIZE]);

#ifdef __cplusplus
}
#endif

#endif
