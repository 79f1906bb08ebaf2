// Finds the file that a path means on Windows or macOS, whose file systems ignore case and how accents are composed.
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <string.h>
#include <utf8proc.h>

static const char TILE_MARK[] = "<UDIM>";

enum { TILE_DIGITS = 4 };

// NULL if it is not UTF-8. Release it with free.
static char *fold(const char *name)
{
    utf8proc_uint8_t *folded = NULL;
    utf8proc_map((const utf8proc_uint8_t *)name, 0, &folded,
                 UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD);
    return (char *)folded;
}

static bool folds_to(const char *name, const char *wanted)
{
    size_t same = 0;
    while (name[same] && lower_case(name[same]) == wanted[same])
        ++same;
    if (!((name[same] | wanted[same]) & 0x80)) // most of a large folder's entries differ in ASCII
        return name[same] == wanted[same];
    char *folded = fold(name);
    bool is_alike = folded && strcmp(folded, wanted) == 0;
    free(folded);
    return is_alike;
}

// The entry as it would be typed, if it is `wanted`: a tile's number stands for the mark. Release it with free.
static char *match_entry(const char *entry, const char *wanted, bool has_mark, Error *error)
{
    if (!has_mark)
        return folds_to(entry, wanted) ? format_text(error, "%s", entry) : NULL;
    for (const char *c = entry; *c; ++c) {
        char *name = strspn(c, "0123456789") >= TILE_DIGITS
                         ? format_text(error, "%.*s%s%s", (int)(c - entry), entry, TILE_MARK, c + TILE_DIGITS)
                         : NULL;
        if (name && folds_to(name, wanted))
            return name;
        free(name);
    }
    return NULL;
}

// `path` has its last part replaced by the entry of its folder that is spelt alike. NULL if there is none, or if
// it is right as it is.
static char *respell_last(const char *path, Error *error)
{
    const char *name = file_name(path);
    char *folder_path = path_beside(path, ".", error), *wanted = fold(name), *found[2] = {NULL, NULL}, *result = NULL;
    DIR *folder = folder_path && wanted ? opendir(folder_path) : NULL;
    bool is_right = false, has_mark = strstr(name, TILE_MARK);
    for (const struct dirent *entry = NULL; folder && !is_right && (entry = readdir(folder));) {
        char *match = match_entry(entry->d_name, wanted, has_mark, error);
        is_right = match && strcmp(match, name) == 0;
        if (match && !found[1] && (!found[0] || strcmp(found[0], match) != 0))
            found[found[0] != NULL] = match;
        else
            free(match);
    }
    if (!is_right && found[1])
        set_error(error, STATUS_BAD_INPUT, "%s is ambiguous: there is no such file, and it could mean %s or %s", path,
                  found[0], found[1]);
    else if (!is_right && found[0])
        result = format_text(error, "%.*s%s", (int)(name - path), path, found[0]);
    if (folder)
        closedir(folder);
    free(found[0]);
    free(found[1]);
    free(wanted);
    free(folder_path);
    return result;
}

// Goes through the parts from `start` on. Takes `path` over.
static char *respell(char *path, size_t start, Error *error)
{
    for (bool goes_on = true; goes_on && path;) {
        size_t end = start + strcspn(path + start, "/");
        goes_on = path[end] == '/';
        path[end] = '\0';
        char *head = end == start || file_exists(path) ? NULL : respell_last(path, error);
        bool is_lost = !head && end > start && !file_exists(path);
        path[end] = goes_on ? '/' : '\0';
        if (head) {
            char *whole = format_text(error, "%s%s", head, path + end);
            end = strlen(head);
            free(head);
            free(path);
            path = whole;
        }
        goes_on &= !is_lost;
        start = end + 1;
    }
    return path;
}

// The commonest difference, found without listing a folder. Changes `path` only if that makes it a file's.
static bool recase_extension(char *path)
{
    enum { LONGEST = 8 };
    char *dot = strrchr(file_name(path), '.'), typed[LONGEST + 1] = "";
    size_t length = dot ? strlen(dot) : 0;
    if (!dot || length > LONGEST)
        return false;
    memcpy(typed, dot, length + 1);
    for (int is_upper = 0; is_upper < 2; ++is_upper) {
        for (char *c = dot; *c; ++c)
            *c = (char)(is_upper && *c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : lower_case(*c));
        if (file_exists(path))
            return true;
    }
    memcpy(dot, typed, length + 1);
    return false;
}

char *typed_path(const char *beside, const char *path, Error *error)
{
    char *resolved = path_beside(beside, path, error);
    if (!resolved || file_exists(resolved))
        return resolved;
    size_t start = strlen(resolved) - strlen(path);
    for (char *c = resolved + start; *c; ++c)
        *c = (char)(*c == '\\' ? '/' : *c);
    if (file_exists(resolved) || recase_extension(resolved))
        return resolved;
    Error cause = {0};
    resolved = respell(resolved, start, &cause);
    if (cause.status == STATUS_OK)
        return resolved;
    forward_error(error, &cause, (Place){0});
    free(resolved);
    return NULL;
}
