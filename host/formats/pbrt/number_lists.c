// Lists of numbers, which are most of a large scene's text. Whatever is unusual in one is left to the tokens.
#include "base/text.h"
#include "formats/pbrt/lexer.h"

enum { PIECE_BYTES = 1 << 16, LEAST_SHARED_PIECES = 16 };

typedef struct {
    const char *start, *end; // a number never spans two
    size_t first, count, line_ends;
} Piece;

static bool is_blank(char c) { return (unsigned char)(c - 1) < ' '; }

// Stops before what is not a plain number, and moves the piece's start there. Returns how many it has read.
static size_t read_piece(Piece *piece, const char *limit, double *numbers)
{
    const char *c = piece->start, *end = piece->end;
    size_t count = 0, line_ends = 0;
    while (c < end) {
        if (is_blank(*c)) {
            line_ends += ends_line(c++);
            continue;
        }
        double value = 0;
        const char *after = read_number(c, limit, &value);
        if (after == c || !(is_blank(*after) || after == end) || !(fabs(value) <= FLT_MAX))
            break;
        numbers[count++] = value;
        c = after + (*after == ' ' && after < end);
    }
    piece->start = c;
    piece->line_ends = line_ends;
    return count;
}

static size_t count_words(const Piece *piece)
{
    const unsigned char *bytes = (const unsigned char *)piece->start;
    size_t size = (size_t)(piece->end - piece->start);
    uint32_t count = size && bytes[0] > ' ';
    for (size_t i = 1; i < size; ++i)
        count += (bytes[i] > ' ') & (bytes[i - 1] <= ' ');
    return count;
}

// Counts each piece's words first, so that each then has its place in the list.
static void read_pieces(Lexer *lexer, const char *end, Numbers *numbers)
{
    ARRAY(Piece) pieces = {0};
    for (const char *start = lexer->cursor, *stop = NULL; start < end; start = stop) {
        stop = start + smaller((size_t)(end - start), PIECE_BYTES);
        while (stop < end && !is_blank(*stop))
            ++stop;
        if (!APPEND(pieces, ((Piece){.start = start, .end = stop}), lexer->error))
            break;
    }
#pragma omp parallel for schedule(dynamic, 4) if (pieces.count >= LEAST_SHARED_PIECES)
    for (size_t i = 0; i < pieces.count; ++i)
        pieces.items[i].count = count_words(pieces.items + i);
    size_t total = 0;
    for (size_t i = 0; i < pieces.count; total += pieces.items[i++].count)
        pieces.items[i].first = total;
    pieces.count = RESERVE(*numbers, total + 1, lexer->error) ? pieces.count : 0;
#pragma omp parallel for schedule(dynamic) if (pieces.count >= LEAST_SHARED_PIECES)
    for (size_t i = 0; i < pieces.count; ++i)
        pieces.items[i].count = read_piece(pieces.items + i, lexer->end, numbers->items + pieces.items[i].first);
    for (size_t i = 0; i < pieces.count && (i == 0 || lexer->cursor == pieces.items[i - 1].end); ++i) {
        numbers->count += pieces.items[i].count;
        lexer->cursor = pieces.items[i].start;
        lexer->place.line += (int)pieces.items[i].line_ends;
    }
    free(pieces.items);
}

void read_ahead_numbers(Lexer *lexer, Numbers *numbers)
{
    Piece all = {.start = lexer->cursor, .end = memchr(lexer->cursor, ']', (size_t)(lexer->end - lexer->cursor))};
    size_t size = all.end ? (size_t)(all.end - all.start) : 0;
    if (size > PIECE_BYTES) {
        read_pieces(lexer, all.end, numbers);
    } else if (size && RESERVE(*numbers, size / 2 + 1, lexer->error)) {
        numbers->count = read_piece(&all, lexer->end, numbers->items);
        lexer->cursor = all.start;
        lexer->place.line += (int)all.line_ends;
    }
}
