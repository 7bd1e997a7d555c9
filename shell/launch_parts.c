#include "shell/launch_parts.h"

#include "pe/units.h"
#include "shell/paths.h"

#include <string.h>

struct program *open_program(const char *name, GError **error)
{
    g_autofree char *bundled = installed_file("lib/t3e/programs", name, "");
    if (bundled || strchr(name, '/') || g_file_test(name, G_FILE_TEST_EXISTS))
        return program_open(bundled ? bundled : name, error);
    g_auto(GStrv) names = installed_names("lib/t3e/programs", "");
    g_autofree char *list = g_strjoinv(", ", names);
    (void)fail(error, "'%s' is neither a file here nor one of the bundled programs (%s)", name, list);
    return NULL;
}

static size_t part_length(char *const *words)
{
    size_t length = 1;
    while (words[length] && !(g_str_equal(words[length], ":") && g_strcmp0(words[length + 1], "-n") == 0))
        length++;
    return length;
}

char **first_part_words(char *const *words)
{
    size_t length = part_length(words);
    char **copy = g_new0(char *, length + 1);
    for (size_t i = 0; i < length; i++)
        copy[i] = g_strdup(words[i]);
    return copy;
}

GArray *open_later_parts(char *const *words, int64_t *ranks, GError **error)
{
    g_autoptr(GArray) parts = parts_new();
    while (*(words += part_length(words))) {
        if (!words[2] || !words[3]) {
            (void)fail_usage(error, "after a colon come -n, the number of ranks and a program");
            return NULL;
        }
        int64_t count;
        if (!parse_integer(words[2], 1, INT32_MAX / 2 - *ranks, &count, error))
            return NULL;
        words += 3;
        struct program *program = open_program(*words, error);
        if (!program)
            return NULL;
        struct program_part part = {program, first_part_words(words), (int32_t)*ranks,
                                    (int32_t)parts->len + 1};
        g_array_append_val(parts, part);
        *ranks += count;
    }
    return g_steal_pointer(&parts);
}
