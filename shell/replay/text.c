#include "shell/replay/text.h"

#include "pe/inputs.h"
#include "pe/units.h"
#include "shell/progress.h"

#include <errno.h>
#include <stdio.h>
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
    return length <= text->limit.bytes ||
           fail(error, "%s holds more than %s of text, which is the limit; %s", text->path,
                size_text((int64_t)text->limit.bytes).text, text->limit.cure);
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

static bool grow(struct text *text, size_t *capacity, GError **error)
{
    *capacity = MIN(MAX(2 * *capacity, FIRST_BYTES), text->limit.bytes) + PIECE_BYTES + 1;
    char *larger = g_try_realloc(text->bytes, *capacity);
    if (!larger)
        return fail(error, "the host has no memory for more than %s of %s",
                    size_text((int64_t)text->length >> 20 << 20).text, text->path);
    text->bytes = larger;
    return true;
}

/* zlib's own gzread drops whatever follows the last member without a word, so the file is inflated here. */
struct source {
    FILE *file;
    z_stream stream;
    bool packed, in_member;
    const char *flaw;
    unsigned char buffer[PIECE_BYTES / 4];
};

static bool refill(struct source *source)
{
    if (!source->stream.avail_in) {
        source->stream.next_in = source->buffer;
        source->stream.avail_in = fread(source->buffer, 1, sizeof source->buffer, source->file);
    }
    return source->stream.avail_in;
}

static void inflate_some(struct source *source)
{
    z_stream *stream = &source->stream;
    if (!source->in_member && !*stream->next_in) { /* padding, as tapes have */
        stream->next_in++;
        stream->avail_in--;
    } else if (!source->in_member && *stream->next_in != 0x1f) {
        source->flaw = "has more text after the end of its gzipped part; unpack it, and join the two";
    } else {
        int status = inflate(stream, Z_NO_FLUSH);
        source->in_member = status != Z_STREAM_END;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status != Z_OK)
            source->flaw = "is cut short or damaged, so none of it is used";
    }
}

/* Up to PIECE_BYTES; 0 at the end. */
static size_t read_piece(struct source *source, char *out)
{
    z_stream *stream = &source->stream;
    if (!source->packed) {
        size_t count = stream->avail_in;
        memcpy(out, source->buffer, count);
        stream->avail_in = 0;
        return count + fread(out + count, 1, PIECE_BYTES - count, source->file);
    }
    stream->next_out = (unsigned char *)out;
    stream->avail_out = PIECE_BYTES;
    while (stream->avail_out && !source->flaw && (refill(source) || source->in_member))
        inflate_some(source);
    return PIECE_BYTES - stream->avail_out;
}

static bool read_pieces(struct text *text, struct source *source, GError **error)
{
    for (size_t capacity = 0, line_start = 0, count;; text->length += count) {
        if (text->length + PIECE_BYTES >= capacity && !grow(text, &capacity, error))
            return false;
        count = read_piece(source, text->bytes + text->length);
        text->bytes[text->length + count] = '\0';
        int cause = errno;
        if (!progress_goes_on("reading the log", -1, error))
            return false;
        if (ferror(source->file))
            return fail(error, "cannot read %s: %s", text->path, g_strerror(cause));
        if (source->flaw)
            return fail(error, "%s %s", text->path, source->flaw);
        if (!count)
            return true;
        if (!check_piece(text, count, &line_start, error))
            return false;
    }
}

static bool read_all(struct text *text, FILE *file, GError **error)
{
    enum { GZIP_FORMAT = 16 };
    g_autofree struct source *source = g_new0(struct source, 1);
    source->file = file;
    source->packed = refill(source) && memcmp(source->buffer, "\x1f\x8b", 2) == 0;
    inflateInit2(&source->stream, MAX_WBITS + GZIP_FORMAT);
    bool whole = read_pieces(text, source, error);
    inflateEnd(&source->stream);
    return whole;
}

bool text_read(struct text *text, const char *path, struct text_limit limit, GError **error)
{
    bool piped = g_str_equal(path, "-");
    *text = (struct text){piped ? "standard input" : path, .limit = limit};
    if (piped && isatty(STDIN_FILENO))
        return fail(error,
                    "- is standard input, which is the terminal; pipe a log into t3e, or name its file");
    struct stat status;
    if (!piped && stat(path, &status) == 0 && !check_length(text, status.st_size, error))
        return false;
    input_note(path);
    FILE *file = piped ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
    if (!file)
        return fail(error, "cannot read %s: %s", text->path, g_strerror(errno));
    bool whole = read_all(text, file, error);
    fclose(file);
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
