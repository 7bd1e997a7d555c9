#include "shell/assembler/decode.h"

#include <string.h>

static bool starts_with(const char *name, const char *prefixes)
{
    for (const char *at = prefixes, *end; *at; at = end + (*end == ' ')) {
        end = strchrnul(at, ' ');
        if (!strncmp(name, at, (size_t)(end - at)))
            return true;
    }
    return false;
}

static int vector_bytes(const struct line *line)
{
    int most = 0;
    for (int i = 0; i < line->operand_count; i++) {
        if (line->operands[i].kind == REGISTER && line->operands[i].bytes >= 16)
            most = MAX(most, line->operands[i].bytes);
    }
    return most;
}

static enum operation_kind vector_kind(const char *name, bool is_single)
{
    if (starts_with(name, "add sub min max cmp comi ucomi hadd hsub round rndscale fmadd fmsub fnm"))
        return OP_FLOAT_ADD;
    if (starts_with(name, "mul rcp rsqrt dp"))
        return OP_FLOAT_MULTIPLY;
    if (starts_with(name, "div"))
        return is_single ? OP_FLOAT_DIVIDE_32 : OP_FLOAT_DIVIDE_64;
    if (starts_with(name, "sqrt"))
        return OP_SQUARE_ROOT;
    if (starts_with(name, "cvt"))
        return starts_with(name, "cvtss2sd cvtsd2ss cvtps2pd cvtpd2ps") ? OP_FLOAT_ADD : OP_CONVERT;
    if (starts_with(name, "pmul pmadd"))
        return OP_MULTIPLY_32;
    if (starts_with(name, "padd psub pcmp pmin pmax psll psrl psra pabs pavg pand por pxor ptern and or xor"))
        return OP_INTEGER;
    return starts_with(name, "blendv pblendv") ? OP_SELECT : OP_MOVE;
}

static struct meaning decode_vector(const struct line *line, int bytes)
{
    const char *name = line->name + (*line->name == 'v'), *end = name + strlen(name);
    bool is_scalar = (*name != 'p' && (g_str_has_suffix(name, "ss") || g_str_has_suffix(name, "sd"))) ||
                     starts_with(name, "cvtsi2 cvtusi2 cvttss cvttsd cvtss cvtsd movlp movhp pinsr pextr") ||
                     starts_with(name, "pbroadcast movddup insertps extractps") ||
                     is_one_of(name, "movd movq");
    bool is_single = end[-1] == 's' || (*name == 'p' && end[-1] != 'q');
    struct meaning meaning = {vector_kind(name, is_single), .memory_bytes = is_scalar ? 8 : bytes};
    /* The logical operations on floating-point numbers mostly serve a scalar fabs or a change of sign. */
    meaning.lanes = is_scalar || starts_with(name, "and or xor") ? 1 : bytes / (is_single ? 4 : 8);
    meaning.is_fused = starts_with(name, "fmadd fmsub fnm");
    meaning.clobbers_flags = starts_with(name, "comi ucomi") || g_str_equal(name, "ptest");
    meaning.writes_target = !meaning.clobbers_flags;
    bool only_writes = *line->name == 'v' || starts_with(name, "mov cvt sqrt pshuf pmov pextr round");
    meaning.reads_target = meaning.is_fused || meaning.clobbers_flags || !only_writes;
    return meaning;
}

/* The x87's stack counts as one register. */
static struct meaning decode_x87(const struct line *line)
{
    const char *name = line->name;
    return (struct meaning){starts_with(name, "fadd fsub fiadd fisub fcom fucom") ? OP_FLOAT_ADD
                            : starts_with(name, "fmul fimul")                     ? OP_FLOAT_MULTIPLY
                            : starts_with(name, "fdiv fidiv")                     ? OP_FLOAT_DIVIDE_64
                            : starts_with(name, "fsqrt fprem fsin fcos fyl f2x")  ? OP_SQUARE_ROOT
                            : starts_with(name, "fild fist")                      ? OP_CONVERT
                                                                                  : OP_MOVE,
                            .lanes = 1,
                            .memory_bytes = 8,
                            .reads_target = !starts_with(name, "fst fist fnst"),
                            .writes_target = starts_with(name, "fst fist fnst"),
                            .reads_flags = starts_with(name, "fcmov"),
                            .clobbers_flags = starts_with(name, "fcomi fucomi")};
}

static struct meaning decode_integer(const struct line *line)
{
    const char *name = line->name;
    struct meaning meaning = {OP_INTEGER, .lanes = 1, .memory_bytes = 8, .reads_target = true};
    bool is_wide =
        is_instruction(line, "mul div idiv") || (is_instruction(line, "imul") && line->operand_count == 1);
    meaning.writes_target = line->flow == FLOW_ON && !is_wide && !is_instruction(line, "cmp test bt push") &&
                            !starts_with(name, "prefetch nop");
    meaning.reads_flags =
        line->flow == FLOW_BRANCH || starts_with(name, "set cmov adc adox sbb rcl rcr pushf lahf cmc");
    meaning.clobbers_flags =
        is_instruction(line, "add sub cmp test and or xor neg inc dec imul mul div idiv sal shl shr sar") ||
        line->flow == FLOW_CALL || line->flow == FLOW_RETURN;
    if (starts_with(name, "mov lea set pop") || line->operand_count > 2)
        meaning.reads_target = false;
    if (line->flow != FLOW_ON)
        meaning.kind = line->flow == FLOW_CALL || line->flow == FLOW_RETURN ? OP_CALL : OP_BRANCH;
    else if (is_instruction(line, "imul mul mulx"))
        meaning.kind = g_str_has_suffix(name, "ull") ? OP_MULTIPLY_32 : OP_MULTIPLY_64;
    else if (is_instruction(line, "div idiv"))
        meaning.kind = OP_DIVIDE;
    else if (starts_with(name, "cmov"))
        meaning.kind = OP_SELECT;
    else if (starts_with(name, "mov nop endbr vzero clt cqt cwt"))
        meaning.kind = OP_MOVE;
    if (is_wide || starts_with(name, "cltd cqto cmpxchg"))
        meaning.changed_registers = 1 << RAX | 1 << RDX;
    if (line->repeats)
        meaning.changed_registers = 1 << RCX | 1 << RSI | 1 << RDI;
    return meaning;
}

struct meaning decode(const struct line *line)
{
    int bytes = vector_bytes(line);
    struct meaning meaning = bytes                ? decode_vector(line, bytes)
                             : *line->name == 'f' ? decode_x87(line)
                                                  : decode_integer(line);
    bool names_code = line->flow != FLOW_ON && !strchr(line->text, '*');
    for (int i = 0; i < line->operand_count; i++) {
        const struct operand *operand = &line->operands[i];
        if (operand->kind == MEMORY && !names_code && !starts_with(line->name, "lea nop prefetch"))
            meaning.memory = operand;
        if (i == line->operand_count - 1 && meaning.writes_target && operand->kind == REGISTER &&
            operand->place < GENERAL_REGISTERS)
            meaning.changed_registers |= 1U << operand->place;
    }
    return meaning;
}

struct decoder {
    GArray *operations;
    uint32_t changed_registers; /* anywhere in the block */
    GPtrArray *words;           /* the addresses that have a place, from FIRST_WORD on */
    int64_t count;              /* the last constant that went into %rcx */
};

static void add(struct decoder *decoder, struct block_operation operation)
{
    g_array_append_val(decoder->operations, operation);
}

static uint8_t word_place(struct decoder *decoder, const struct operand *memory)
{
    uint32_t used = (memory->base < GENERAL_REGISTERS ? 1U << memory->base : 0) |
                    (memory->index < GENERAL_REGISTERS ? 1U << memory->index : 0);
    unsigned index = decoder->words->len;
    if (used & decoder->changed_registers)
        return NO_PLACE;
    if (!g_ptr_array_find_with_equal_func(decoder->words, memory->text, g_str_equal, &index) &&
        FIRST_WORD + index < NO_PLACE)
        g_ptr_array_add(decoder->words, (void *)memory->text);
    return (uint8_t)MIN(FIRST_WORD + index, NO_PLACE);
}

/* A string instruction, as a loop over words. Its count is a guess unless the block has set it. */
static void add_repeated(struct decoder *decoder, const struct line *line)
{
    for (int64_t left = CLAMP(decoder->count, 1, 1 << 14); left > 0; left -= UINT8_MAX) {
        struct block_operation store = {
            OP_STORE, (uint8_t)MIN(left, UINT8_MAX), NO_PLACE, {RDI, NO_PLACE, NO_PLACE}};
        add(decoder, store);
        store.kind = OP_LOAD;
        if (!g_str_has_prefix(line->name, "stos"))
            add(decoder, store);
    }
}

/* The instruction's own work, with LOADED and RESULT in the place of memory. */
static struct block_operation main_operation(const struct line *line, const struct meaning *meaning)
{
    struct block_operation operation = {
        meaning->kind, (uint8_t)meaning->lanes, NO_PLACE, {NO_PLACE, NO_PLACE, NO_PLACE}};
    uint8_t sources[2 * MOST_OPERANDS + 2];
    int count = 0;
    for (int i = 0; i < line->operand_count; i++) {
        const struct operand *operand = &line->operands[i];
        bool is_last = i == line->operand_count - 1;
        if (operand->kind == MEMORY && operand != meaning->memory) {
            sources[count++] = operand->base;
            sources[count++] = operand->index;
        } else if (operand->kind != IMMEDIATE && (!is_last || meaning->reads_target)) {
            sources[count++] = operand->kind == MEMORY ? LOADED : operand->place;
        }
        if (is_last && meaning->writes_target)
            operation.target = operand->kind == MEMORY ? RESULT : operand->place;
    }
    if (meaning->reads_flags)
        sources[count++] = FLAGS;
    if (*line->name == 'f' || (!meaning->writes_target && meaning->changed_registers & 1 << RAX)) {
        sources[count++] = *line->name == 'f' ? X87 : RAX;
        operation.target = operation.target == RESULT ? RESULT : sources[count - 1];
    } else if (!meaning->writes_target && meaning->clobbers_flags) {
        operation.target = FLAGS;
    }
    /* A register less itself is the way to write zero. */
    if (count == 2 && sources[0] == sources[1] && (strstr(line->name, "xor") || is_instruction(line, "sub")))
        operation.kind = OP_MOVE;
    else
        memcpy(operation.sources, sources, (size_t)MIN(count, MOST_SOURCES));
    return operation;
}

static void add_instruction(struct decoder *decoder, const struct line *line, const struct meaning *meaning)
{
    const struct operand *memory = meaning->memory;
    struct block_operation operation = main_operation(line, meaning);
    bool is_target = memory && memory == &line->operands[line->operand_count - 1];
    uint8_t word = memory ? word_place(decoder, memory) : NO_PLACE,
            words = (uint8_t)(meaning->memory_bytes / 8);
    if (memory && (!is_target || meaning->reads_target))
        add(decoder, (struct block_operation){OP_LOAD, words, LOADED, {memory->base, memory->index, word}});
    if (meaning->is_fused && line->operand_count == 3) {
        /* The digits of vfmadd231sd and its kin number the operands from the last, and end with the addend.
         */
        int addend = CLAMP('3' - line->name[strlen(line->name) - 3], 0, 2);
        struct block_operation product = operation;
        product.kind = OP_FLOAT_MULTIPLY;
        product.target = RESULT;
        product.sources[addend] = NO_PLACE;
        add(decoder, product);
        for (int i = 0; i < MOST_SOURCES; i++)
            operation.sources[i] = i == addend ? operation.sources[i] : RESULT;
    }
    add(decoder, operation);
    if (operation.target == RAX && meaning->changed_registers & 1 << RDX)
        add(decoder, (struct block_operation){OP_MOVE, 1, RDX, {RAX, NO_PLACE, NO_PLACE}});
    if (is_target && meaning->writes_target)
        add(decoder, (struct block_operation){OP_STORE, words, word, {RESULT, NO_PLACE, NO_PLACE}});
    if (operation.target == RCX && line->operand_count == 2 && line->operands[0].kind == IMMEDIATE)
        decoder->count = meaning->kind == OP_MOVE ? line->operands[0].number : decoder->count;
}

void decode_block(const GPtrArray *block, const struct meaning *meanings, GArray *operations)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    struct decoder decoder = {operations, .words = words, .count = 16};
    for (unsigned i = 0; i < block->len; i++)
        decoder.changed_registers |= meanings[i].changed_registers;
    for (unsigned i = 0; i < block->len; i++) {
        const struct line *line = block->pdata[i];
        if (line->repeats && line->flow == FLOW_ON && !line->operand_count)
            add_repeated(&decoder, line);
        else
            add_instruction(&decoder, line, &meanings[i]);
    }
}
