#include "shell/assembler/source.h"

#include <stdlib.h>
#include <string.h>

static bool is_among(const char *word, size_t length, const char *words)
{
    for (const char *at = words, *end; *at; at = end + (*end == ' ')) {
        end = strchrnul(at, ' ');
        if ((size_t)(end - at) == length && !memcmp(at, word, length))
            return true;
    }
    return false;
}

bool is_one_of(const char *word, const char *words)
{
    return is_among(word, strlen(word), words);
}

bool is_instruction(const struct line *line, const char *names)
{
    size_t length = strlen(line->name);
    return is_among(line->name, length, names) ||
           (length && strchr("bwlq", line->name[length - 1]) && is_among(line->name, length - 1, names));
}

/* `name` follows the %. */
static struct operand parse_register(const char *name)
{
    static const char *const old_names[] = {"ax al ah", "cx cl ch", "dx dl dh", "bx bl bh",
                                            "sp spl",   "bp bpl",   "si sil",   "di dil"};
    struct operand operand = {REGISTER, .place = NO_PLACE, .bytes = *name == 'r' ? 8 : 4};
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789");
    if (length > 3 && name[1] == 'm' && name[2] == 'm') {
        operand.place = FIRST_VECTOR + strtoul(name + 3, NULL, 10) % 32;
        operand.bytes = *name == 'z' ? 64 : *name == 'y' ? 32 : 16;
    } else if (*name == 'r' && g_ascii_isdigit(name[1])) {
        operand.place = strtoul(name + 1, NULL, 10) % GENERAL_REGISTERS;
        operand.bytes = g_ascii_isdigit(name[length - 1]) ? 8 : 4;
    } else if (*name == 'k' || g_str_has_prefix(name, "st")) {
        operand.place = *name == 'k' ? MASK : X87;
    } else {
        size_t prefix = *name == 'r' || *name == 'e';
        for (size_t i = 0; i < G_N_ELEMENTS(old_names); i++)
            operand.place = is_among(name + prefix, length - prefix, old_names[i]) ? i : operand.place;
    }
    return operand;
}

/* Offsets and the steps of addresses have 32 bits, and nothing is made of a larger constant. */
static int64_t parse_constant(const char *text)
{
    int64_t number = strtoll(text, NULL, 0);
    return CLAMP(number, INT32_MIN, INT32_MAX);
}

static struct operand parse_operand(const char *text)
{
    text += *text == '*';
    struct operand operand = {MEMORY, .base = NO_PLACE, .index = NO_PLACE, .scale = 1};
    const char *open = strrchr(text, '(');
    if (*text == '$' || *text == '{') {
        operand = (struct operand){IMMEDIATE, .number = parse_constant(text + 1)};
    } else if (*text == '%' && !strchr(text, ':')) {
        operand = parse_register(text + 1);
    } else if (open) {
        const char *index = strchr(open, ','), *scale = index ? strchr(index + 1, ',') : NULL;
        operand.number = parse_constant(text);
        operand.base = open[1] == '%' ? parse_register(open + 2).place : NO_PLACE;
        operand.index = index && index[1] == '%' ? parse_register(index + 2).place : NO_PLACE;
        operand.scale = scale ? (uint8_t)strtoul(scale + 1, NULL, 10) : 1;
    }
    operand.text = text;
    return operand;
}

static void parse_operands(struct line *line, char *rest)
{
    struct operand operands[MOST_OPERANDS];
    while (*rest && line->operand_count < MOST_OPERANDS) {
        char *start = rest;
        for (int depth = 0; *rest && (depth || *rest != ','); rest++)
            depth += (*rest == '(') - (*rest == ')');
        if (*rest)
            *rest++ = '\0';
        operands[line->operand_count++] = parse_operand(g_strstrip(start));
    }
    line->operands = g_memdup2(operands, (size_t)line->operand_count * sizeof *operands);
}

static void parse_instruction(struct line *line, char *rest)
{
    *strchrnul(rest, '#') = '\0';
    do {
        line->name = rest += strspn(rest, " \t;");
        rest += strcspn(rest, " \t;");
        if (*rest)
            *rest++ = '\0';
        line->repeats |= g_str_has_prefix(line->name, "rep");
    } while (is_one_of(line->name, "rep repz repnz repe repne lock notrack bnd data16 {vex} {evex}"));
    parse_operands(line, g_strstrip(rest));
    line->kind = LINE_INSTRUCTION;
    line->flow = is_instruction(line, "call")  ? FLOW_CALL
                 : is_instruction(line, "ret") ? FLOW_RETURN
                 : is_instruction(line, "jmp") ? FLOW_JUMP
                 : *line->name == 'j'          ? FLOW_BRANCH
                                               : FLOW_ON;
}

static void parse_line(struct source *source, struct line *line)
{
    const char *text = line->text, *start = text + strspn(text, " \t");
    size_t length = strcspn(start, " \t");
    if (!*start || *start == '#' || g_str_has_prefix(start, ".cfi_") ||
        is_among(start, length, ".loc .file")) {
        line->kind = LINE_NOTE;
    } else if (start[length - 1] == ':') {
        line->kind = LINE_LABEL;
        line->name = g_string_chunk_insert_len(source->strings, start, (gssize)length - 1);
    } else if (*start == '.') {
        line->kind = LINE_DIRECTIVE;
    } else {
        parse_instruction(line, g_string_chunk_insert(source->strings, start));
    }
}

/* What the last line holds of the opaque stretch that this line opens, or NULL. */
static const char *opaque_until(const struct source *source, int at)
{
    const char *text = source->texts[at];
    if (g_str_equal(text, "#APP"))
        return "#NO_APP";
    if (*text != '\t' || text[1] == '.')
        return NULL;
    if (strstr(text, "@tlsgd(") || strstr(text, "@tlsld(")) /* the linker rewrites these as a whole */
        return "__tls_get_addr";
    for (int i = at + 1; strstr(text, "%r11") && i < MIN(source->count, at + 8); i++) {
        if (g_str_has_prefix(source->texts[i], ".LPSRL")) /* the loop that probes a large frame */
            return "\tjne\t.LPSRL";
    }
    return NULL;
}

static bool is_local_label(const char *name)
{
    return g_str_has_prefix(name, ".L") && g_ascii_isdigit(name[2]);
}

/* Whether code follows the label, rather than data. */
static bool labels_code(const struct source *source, const struct line *line)
{
    const struct line *end = source->lines + source->count;
    while (line < end && (line->kind == LINE_NOTE || line->kind == LINE_LABEL ||
                          g_str_has_prefix(line->text, "\t.p2align")))
        line++;
    return line < end && line->kind != LINE_DIRECTIVE;
}

static void note_addresses_taken(GHashTable *labels, const char *text)
{
    for (const char *at = text; (at = strstr(at, ".L")); at += 2) {
        g_autofree char *name = is_local_label(at) ? g_strndup(at, 2 + strspn(at + 2, "0123456789")) : NULL;
        struct line *label = name ? g_hash_table_lookup(labels, name) : NULL;
        if (label)
            label->is_entry = true;
    }
}

/* What only the debugger's tables mention does not count, so that -g changes no price. */
static void link_labels(struct source *source)
{
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    struct line *end = source->lines + source->count;
    for (struct line *line = source->lines; line < end; line++) {
        if (line->kind == LINE_LABEL && is_local_label(line->name) && labels_code(source, line))
            g_hash_table_insert(labels, (void *)line->name, line);
    }
    bool is_for_debugger = false;
    for (struct line *line = source->lines; line < end; line++) {
        if (g_str_has_prefix(line->text, "\t.section") || g_str_equal(line->text, "\t.text"))
            is_for_debugger = strstr(line->text, ".debug_");
        bool jumps = (line->flow == FLOW_JUMP || line->flow == FLOW_BRANCH) && line->operand_count;
        struct line *target = jumps ? g_hash_table_lookup(labels, line->operands[0].text) : NULL;
        line->target = target;
        if (target)
            target->is_jumped_to = true;
        else if (!is_for_debugger && line->kind != LINE_LABEL && line->kind != LINE_NOTE)
            note_addresses_taken(labels, line->text);
    }
}

/* A function runs from the label that its .type names to a .size. Its cold part lies within that. */
static void find_functions(struct source *source)
{
    bool is_declared = false, is_inside = false, has_frame_pointer = false;
    for (struct line *line = source->lines; line < source->lines + source->count; line++) {
        if (line->kind == LINE_DIRECTIVE && g_str_has_prefix(line->text, "\t.type\t"))
            is_declared = g_str_has_suffix(line->text, "@function");
        if (line->kind == LINE_DIRECTIVE && g_str_has_prefix(line->text, "\t.size\t"))
            is_inside = false;
        if (line->kind == LINE_LABEL && is_declared) {
            line->is_entry = !is_inside;
            has_frame_pointer &= is_inside;
            is_inside = true;
            is_declared = false;
        }
        has_frame_pointer |= g_str_has_prefix(line->text, "\tmovq\t%rsp, %rbp");
        line->has_frame_pointer = has_frame_pointer;
        line->is_in_function = is_inside;
    }
}

struct source *source_parse(const char *text)
{
    struct source *source = g_new0(struct source, 1);
    source->texts = g_strsplit_set(text, "\n", -1);
    source->count = (int)g_strv_length(source->texts);
    source->lines = g_new0(struct line, source->count + 1);
    source->strings = g_string_chunk_new(1 << 16);
    const char *until = NULL;
    for (int i = 0; i < source->count; i++) {
        struct line *line = &source->lines[i];
        *line = (struct line){source->texts[i], LINE_OPAQUE};
        until = until ? until : opaque_until(source, i);
        if (!until)
            parse_line(source, line);
        else if (strstr(line->text, until))
            until = NULL;
        source->uses_r11 |= line->kind == LINE_INSTRUCTION && strstr(line->text, "%r11");
    }
    find_functions(source);
    link_labels(source);
    return source;
}

void source_free(struct source *source)
{
    for (int i = 0; i < source->count; i++)
        g_free(source->lines[i].operands);
    g_free(source->lines);
    g_strfreev(source->texts);
    g_string_chunk_free(source->strings);
    g_free(source);
}
