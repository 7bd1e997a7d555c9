/* Each basic block gains two instructions, which take its price off the counter (pe/cost/block.h):
 *
 *     addl PRICE(%rip), %r11d
 *     jnc  STUB
 *
 * Within a function the counter lives in %r11, which the compiler is told to leave alone. Any call may change
 * that register, so the counter goes to memory wherever control may leave the function, and comes back from
 * there. Thus counted and uncounted code can call each other freely. */
#include "shell/assembler/rewrite.h"

#include "shell/assembler/decode.h"

#include <string.h>

static const char save_counter[] = "\tmovl\t%r11d, t3e_counter(%rip)\n";
static const char load_counter[] = "\tmovl\tt3e_counter(%rip), %r11d\n";

/* The linker puts this section below all the program's variables, where no overrun reaches. */
static const char counter_definition[] =
    "\t.section .data.rel.ro.t3e_counter,\"awG\",@progbits,t3e_counter,comdat\n"
    "\t.weak t3e_counter\n\t.hidden t3e_counter\n\t.p2align 2\n"
    "t3e_counter:\n\t.long 0\n";

enum { MOST_INSTRUCTIONS = 2000, LOOK_AHEAD = 200, NOT_WORTH_SAVING_FLAGS = 3 };

struct rewriter {
    const struct source *source;
    GString *code, *records;
    int record_count;
    int *record_at; /* for each line, 1 + the number of the record that is counted before it; or 0 */
};

/* Whether an instruction may read the flags as they are before this line. */
static bool are_flags_live(const struct source *source, const struct line *line)
{
    for (int seen = 0; line < source->lines + source->count && line->kind != LINE_OPAQUE; line++) {
        if (line->kind != LINE_INSTRUCTION)
            continue;
        struct meaning meaning = decode(line);
        if (meaning.reads_flags || seen++ == LOOK_AHEAD)
            return true;
        if (meaning.clobbers_flags || (line->flow == FLOW_JUMP && !line->target))
            return false;
        if (line->flow == FLOW_JUMP)
            line = line->target;
    }
    return false;
}

struct basic_block {
    GPtrArray *lines; /* its instructions */
    struct meaning *meanings;
    bool is_loop;
};

/* By how much a register grows from before one instruction to before another. False unless by a constant. */
static bool find_growth(const struct basic_block *block, uint8_t place, unsigned from, unsigned to,
                        int64_t *growth)
{
    *growth = 0;
    for (unsigned i = MIN(from, to); place < GENERAL_REGISTERS && i < MAX(from, to); i++) {
        const struct line *line = block->lines->pdata[i];
        if (!(block->meanings[i].changed_registers >> place & 1))
            continue;
        if (!is_instruction(line, "add sub") || !line->operand_count || line->operands[0].kind != IMMEDIATE)
            return false;
        *growth += (*line->name == 'a') == (from < to) ? line->operands[0].number : -line->operands[0].number;
    }
    return true;
}

/* Scalars on the stack or at fixed addresses are taken to be in the first cache. */
static bool is_traced(const struct line *line, const struct operand *memory)
{
    if (!memory || (memory->index != NO_PLACE && memory->index >= GENERAL_REGISTERS))
        return false;
    bool is_fixed =
        memory->base == NO_PLACE || memory->base == RSP || (memory->base == RBP && line->has_frame_pointer);
    return !is_fixed || memory->index != NO_PLACE;
}

/* Describes the access of instruction `at` by the registers before instruction `counted`, if they tell. */
static bool add_access(GArray *accesses, const struct basic_block *block, unsigned counted, unsigned at)
{
    const struct line *line = block->lines->pdata[at];
    const struct meaning *meaning = &block->meanings[at];
    const struct operand *memory = meaning->memory;
    int64_t base, index;
    if (!find_growth(block, memory->base, counted, at, &base) ||
        !find_growth(block, memory->index, counted, at, &index))
        return false;
    bool is_store = meaning->writes_target && memory == &line->operands[line->operand_count - 1];
    for (int part = 0; part < meaning->memory_bytes; part += 32) {
        struct block_access access = {(int32_t)(memory->number + base + index * memory->scale + part),
                                      memory->base, memory->index, memory->scale, is_store};
        g_array_append_val(accesses, access);
    }
    return true;
}

static void add_bytes(GString *text, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t byte = ((const uint8_t *)bytes)[i];
        char octal[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)),
                        (char)('0' + (byte & 7))};
        g_string_append_len(text, octal, sizeof octal);
    }
}

/* Writes the record, and empties the two arrays. */
static void add_record(struct rewriter *rewriter, const struct line *counted, bool is_loop, GArray *accesses,
                       GArray *operations)
{
    int number = rewriter->record_count++;
    rewriter->record_at[counted - rewriter->source->lines] = number + 1;
    GString *text = rewriter->records;
    g_string_append_printf(
        text,
        "\t.p2align 2\n.Lt3e_block%d:\n\t.long .Lt3e_prices+%zu-.\n\t.long t3e_counter-.+4\n"
        "\t.short %u, %u, %d, 0\n\t.ascii \"",
        number, (size_t)number * sizeof(struct block_price), accesses->len, operations->len, is_loop);
    add_bytes(text, accesses->data, accesses->len * sizeof(struct block_access));
    add_bytes(text, operations->data, operations->len * sizeof(struct block_operation));
    g_string_append(text, "\"\n");
    g_array_set_size(accesses, 0);
    g_array_set_size(operations, 0);
}

/* Describes all the accesses from instruction `first` to `last` anew, unless one cannot be from there. */
static bool move_count(GArray *accesses, const struct basic_block *block, unsigned counted, unsigned first,
                       unsigned last)
{
    unsigned old = accesses->len;
    bool moves = true;
    for (unsigned i = first; moves && i <= last; i++)
        moves = !is_traced(block->lines->pdata[i], block->meanings[i].memory) ||
                add_access(accesses, block, counted, i);
    g_array_remove_range(accesses, moves ? 0 : old, moves ? old : accesses->len - old);
    return moves;
}

/* The block is counted at the first point where the flags are free. Where an address appears that the
 * registers at that point do not tell, the count moves down to it, or if the earlier ones forbid that there
 * is another. */
static void describe(struct rewriter *rewriter, const struct basic_block *block)
{
    struct line **lines = (struct line **)block->lines->pdata;
    unsigned count = block->lines->len, counted = 0;
    while (counted < count && are_flags_live(rewriter->source, lines[counted]))
        counted++;
    if (counted == count) {
        bool only_moves = count <= NOT_WORTH_SAVING_FLAGS && lines[count - 1]->flow != FLOW_JUMP;
        for (unsigned i = 0; i < count; i++)
            only_moves &= block->meanings[i].kind < OP_MULTIPLY_32 || block->meanings[i].kind == OP_BRANCH;
        if (only_moves)
            return;
        counted = 0;
    }
    g_autoptr(GArray) accesses = g_array_new(false, false, sizeof(struct block_access));
    g_autoptr(GArray) operations = g_array_new(false, false, sizeof(struct block_operation));
    decode_block(block->lines, block->meanings, operations);
    for (unsigned i = 0, first = 0; i < count; i++) {
        if (!is_traced(lines[i], block->meanings[i].memory) || add_access(accesses, block, counted, i))
            continue;
        unsigned free_point = i;
        while (free_point > counted && are_flags_live(rewriter->source, lines[free_point]))
            free_point--;
        if (free_point <= counted)
            continue;
        if (!move_count(accesses, block, free_point, first, i)) {
            add_record(rewriter, lines[counted], block->is_loop, accesses, operations);
            add_access(accesses, block, free_point, first = i);
        }
        counted = free_point;
    }
    add_record(rewriter, lines[counted], block->is_loop, accesses, operations);
}

static bool opens_block(const struct line *line)
{
    return line->kind == LINE_OPAQUE || line->is_jumped_to || line->is_entry;
}

static void describe_blocks(struct rewriter *rewriter)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autofree struct meaning *meanings = g_new0(struct meaning, MOST_INSTRUCTIONS);
    const struct line *end = rewriter->source->lines + rewriter->source->count, *after_last = NULL;
    for (const struct line *line = rewriter->source->lines; line < end; line++) {
        if (line->kind == LINE_INSTRUCTION && line->is_in_function) {
            meanings[lines->len] = decode(line);
            g_ptr_array_add(lines, (void *)line);
        }
        if (!lines->len || (line->flow == FLOW_ON && !opens_block(line) && lines->len < MOST_INSTRUCTIONS &&
                            line->is_in_function))
            continue;
        bool is_loop = line->target && line->target < line && (!after_last || line->target >= after_last);
        describe(rewriter, &(struct basic_block){lines, meanings, is_loop});
        after_last = (const struct line *)lines->pdata[lines->len - 1] + 1;
        g_ptr_array_set_size(lines, 0);
    }
}

/* The stub goes to the end of the section, out of the way. pe/x86_64/hooks.S knows its layout. */
static void add_count(struct rewriter *rewriter, const struct line *line, int number)
{
    bool saves_flags = are_flags_live(rewriter->source, line);
    if (saves_flags)
        g_string_append(rewriter->code, "\tleaq\t-128(%rsp), %rsp\n\tpushfq\n");
    g_string_append_printf(rewriter->code,
                           "\taddl\t.Lt3e_prices+%zu(%%rip), %%r11d\n\tjnc\t.Lt3e_stub%d\n.Lt3e_back%d:\n"
                           "\t.subsection 1\n.Lt3e_stub%d:\n%s\tleaq\t6702f(%%rip), %%r11\n"
                           "\tjmp\t*" BLOCK_HOOK "@GOTPCREL(%%rip)\n"
                           "6702:\t.long .Lt3e_block%d-., .Lt3e_back%d-.\n\t.subsection 0\n",
                           (size_t)number * sizeof(struct block_price), number, number, number, save_counter,
                           number, number);
    if (saves_flags)
        g_string_append(rewriter->code, "\tpopfq\n\tleaq\t128(%rsp), %rsp\n");
}

/* Whether the code that follows this line takes the counter from memory. */
static bool leaves(const struct line *line)
{
    if (line->kind == LINE_LABEL)
        return line->is_entry && g_str_has_prefix(line->name, ".L");
    if (line->kind == LINE_OPAQUE)
        return line[-1].kind != LINE_OPAQUE;
    return line->flow != FLOW_ON && (!line->target || line->target->is_entry);
}

static void add_code(struct rewriter *rewriter)
{
    bool is_in_memory = false; /* the counter, and not in its register */
    for (int i = 0; i < rewriter->source->count; i++) {
        const struct line *line = &rewriter->source->lines[i];
        bool is_code = line->kind == LINE_INSTRUCTION || (line->is_jumped_to && !line->is_entry);
        is_in_memory &= line->is_in_function;
        if (is_in_memory && is_code) {
            g_string_append(rewriter->code, load_counter);
            is_in_memory = false;
        }
        if (rewriter->record_at[i])
            add_count(rewriter, line, rewriter->record_at[i] - 1);
        if (line->is_in_function && !is_in_memory && leaves(line))
            g_string_append(rewriter->code, save_counter);
        g_string_append(g_string_append(rewriter->code, line->text), "\n");
        is_in_memory |= line->is_entry || line->kind == LINE_OPAQUE || line->flow == FLOW_CALL;
    }
}

/* An asm statement cannot be priced, so the functions that have one are listed. An empty one is only a hint.
 */
static void list_assembly(const struct source *source, GString *code)
{
    const char *function = NULL;
    bool is_in_asm = false;
    for (const struct line *line = source->lines; line < source->lines + source->count; line++) {
        if (line->kind == LINE_LABEL && line->is_entry && *line->name != '.')
            function = line->name;
        is_in_asm = line->kind == LINE_OPAQUE && (is_in_asm || g_str_equal(line->text, "#APP"));
        if (is_in_asm && function && line->is_in_function &&
            g_ascii_isalpha(line->text[strspn(line->text, " \t")]))
            g_string_append_printf(code,
                                   "\t.section " ASSEMBLY_SECTION ",\"\",@progbits\n\t.ascii \"%s\\n\"\n",
                                   g_steal_pointer(&function));
    }
}

GString *rewrite(const struct source *source)
{
    g_autofree int *record_at = g_new0(int, source->count + 1);
    g_autoptr(GString) records = g_string_new("\t.section " BLOCK_SECTION ",\"a\",@progbits\n");
    struct rewriter rewriter = {source, g_string_new(NULL), records, .record_at = record_at};
    describe_blocks(&rewriter);
    add_code(&rewriter);
    list_assembly(source, rewriter.code);
    if (rewriter.record_count)
        g_string_append_printf(
            rewriter.code, "%s%s\t.section .data.rel.ro,\"aw\"\n\t.p2align 4\n.Lt3e_prices:\n\t.zero %zu\n",
            records->str, counter_definition, (size_t)rewriter.record_count * sizeof(struct block_price));
    return rewriter.code;
}
