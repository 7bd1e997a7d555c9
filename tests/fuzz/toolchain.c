/* The readers of what compilers write. */
#include "pe/loader/program.h"
#include "shell/assembler/rewrite.h"
#include "tests/fuzz/input.h"

/* It is read and linked, and not run. */
void fuzz_program(const struct input *input)
{
    g_autoptr(GError) error = NULL;
    struct program *opened = program_open(input->path, &error);
    g_clear_pointer(&opened, program_close);
}

void fuzz_assembly(const struct input *input)
{
    struct source *source = source_parse(input->text);
    if (!source->uses_r11)
        g_string_free(rewrite(source), true);
    source_free(source);
}
