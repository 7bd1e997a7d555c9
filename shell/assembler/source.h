/* The compiler's assembly for x86-64, in AT&T's syntax, as a list of lines. */
#pragma once

#include "pe/base.h"
#include "pe/cost/block.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R11 = 11 };
enum { FIRST_VECTOR = 16, FLAGS = 48, X87, LOADED, RESULT, MASK, FIRST_WORD = 64 };

enum operand_kind { IMMEDIATE, REGISTER, MEMORY };

struct operand {
    enum operand_kind kind;
    const char *text;
    uint8_t place, bytes;       /* of a register */
    uint8_t base, index, scale; /* of an address */
    int64_t number;             /* an immediate's value, or an address's offset */
};

enum line_kind {
    LINE_NOTE, /* adds nothing to the program's code or data: a comment, a mark for the debugger */
    LINE_DIRECTIVE,
    LINE_LABEL,
    LINE_INSTRUCTION,
    LINE_OPAQUE, /* must stay as it is, and may change %r11: the user's asm, or one of the compiler's idioms
                  */
};

enum flow { FLOW_ON, FLOW_BRANCH, FLOW_JUMP, FLOW_CALL, FLOW_RETURN };

enum { MOST_OPERANDS = 5 };

struct line {
    const char *text;
    enum line_kind kind;
    const char *name; /* a label's, or an instruction's mnemonic */

    bool is_jumped_to; /* a label, by a jump that names it */
    bool is_entry;     /* a label that code reaches in other ways: a call, a table of jumps, an exception */
    bool is_in_function;

    enum flow flow;
    const struct line *target; /* of a jump to a label in this function, or NULL */
    bool repeats, has_frame_pointer;
    int operand_count;
    struct operand *operands; /* the destination last */
};

struct source {
    struct line *lines;
    int count;
    char **texts;
    GStringChunk *strings;
    bool uses_r11; /* outside its opaque lines */
};

struct source *source_parse(const char *text);
void source_free(struct source *source);

/* Whether `word` is among `words`, which have spaces between them. */
bool is_one_of(const char *word, const char *words);

/* The same, for an instruction that may have a suffix of size. */
bool is_instruction(const struct line *line, const char *names);
