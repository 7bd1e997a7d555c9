#include "shell/replay/text.h"

#include "pe/inputs.h"
#include "pe/pages.h"
#include "pe/units.h"
#include "shell/progress.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { PIECE_BYTES = 1 << 18, FIRST_BYTES = 16 << 20, JSON_WITHIN_BYTES = 64 };

static int32_t line_of_nul(const struct text *text)
{
    struct line line = {text->bytes};
    while (line_next(&line))
        continue;
    return line.number + (!line.end || *line.end);
}

static bool check_length(const struct text *text, size_t length, GError **error)
{
    return length <= MOST_LOG_BYTES ||
           fail(error, "%s holds more than %s of text, which is the limit; replay a part of it", text->path,
                size_text(MOST_LOG_BYTES).text);
}

static bool check_piece(const struct text *text, size_t count, size_t *line_start, GError **error)
{
    const char *piece = text->bytes + text->length;
    if (!text->length && count >= 2 && (!memcmp(piece, "\xff\xfe", 2) || !memcmp(piece, "\xfe\xff", 2)))
        return fail(error, "%s is UTF-16; save it as UTF-8", text->path);
    if (memchr(piece, '\0', count))
        return fail(error, "%s:%d: a NUL byte shows that this is not text; a log is plain text or gzipped",
                    text->path, line_of_nul(text));
    const char *end = memrchr(piece, '\n', count) ?: memrchr(piece, '\r', count);
    *line_start = end ? (size_t)(end - text->bytes) : *line_start;
    if (!check_length(text, text->length + count, error))
        return false;
    bool is_json = memchr(text->bytes, '{', MIN(text->length + count, JSON_WITHIN_BYTES));
    return text->length + count - *line_start <= MOST_LINE_BYTES || is_json ||
           fail(error, "%s has a line of more than %s, so it is not a log", text->path,
                size_text(MOST_LINE_BYTES).text);
}

static size_t grow(struct text *text, size_t capacity)
{
    capacity = CLAMP(4 * capacity, FIRST_BYTES, MOST_LOG_BYTES) + PIECE_BYTES + 1;
    char *larger = g_malloc(capacity);
    pages_prefer_huge(larger, capacity);
    if (text->bytes)
        memcpy(larger, text->bytes, text->length);
    g_free(text->bytes);
    text->bytes = larger;
    return capacity;
}

static bool read_all(struct text *text, gzFile file, GError **error)
{
    size_t capacity = 0, line_start = 0;
    for (int count;; text->length += count) {
        if (text->length + PIECE_BYTES >= capacity)
            capacity = grow(text, capacity);
        count = gzread(file, text->bytes + text->length, PIECE_BYTES);
        text->bytes[text->length + MAX(count, 0)] = '\0';
        if (!progress_goes_on("reading the log", -1, error))
            return false;
        if (count <= 0)
            break;
        if (!check_piece(text, count, &line_start, error))
            return false;
    }
    int cause = errno, status;
    gzerror(file, &status);
    if (status == Z_ERRNO)
        return fail(error, "cannot read %s: %s", text->path, g_strerror(cause));
    return status == Z_OK || fail(error, "%s is cut short or damaged, so none of it is used", text->path);
}

bool text_read(struct text *text, const char *path, GError **error)
{
    bool piped = g_str_equal(path, "-");
    *text = (struct text){piped ? "standard input" : path};
    if (piped && isatty(STDIN_FILENO))
        return fail(error,
                    "- is standard input, which is the terminal; pipe a log into t3e, or name its file");
    struct stat status;
    if (!piped && stat(path, &status) == 0 && !check_length(text, status.st_size, error))
        return false;
    input_note(path);
    gzFile file = piped ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path, "re");
    if (!file)
        return fail(error, "cannot read %s: %s", text->path, g_strerror(errno));
    gzbuffer(file, PIECE_BYTES / 4);
    bool whole = read_all(text, file, error);
    gzclose(file);
    if (!whole)
        text_clear(text);
    else if (strncmp(text->bytes, "\xef\xbb\xbf", 3) == 0)
        memmove(text->bytes, text->bytes + 3, (text->length -= 3) + 1);
    return whole;
}

void text_clear(struct text *text)
{
    g_clear_pointer(&text->bytes, g_free);
}

bool line_next(struct line *line)
{
    if (!*line->rest)
        return false;
    line->start = line->rest;
    line->end = line->start + strcspn(line->start, "\r\n");
    line->rest = line->end + (*line->end != '\0') + (line->end[0] == '\r' && line->end[1] == '\n');
    line->number++;
    return true;
}

char *text_excerpt(const char *start, const char *end)
{
    enum { MOST_BYTES = 60 };
    char *excerpt = g_utf8_make_valid(start, MIN(end - start, MOST_BYTES));
    for (char *at = excerpt; *at; at = g_utf8_next_char(at)) {
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            memset(at, ' ', g_utf8_next_char(at) - at);
    }
    return g_strstrip(excerpt);
}
