/* Linked into every program: the counting hook, each rank's copies of the C library's variables, and the
 * table through which the emulator finds them. Compiled programs keep this code for good, so it holds no
 * policy. */
#include "pe/loader/abi.h"

#define OWN __attribute__((visibility("hidden"), weak))

int main(int argc, char **argv, char **environment);
void t3e_slice_end(void);
__attribute__((weak)) void t3e_run_alone(int argc, char **argv, char **environment);

/* The assembler names keep these apart from the C library's declarations. */
OWN FILE *own_input __asm__("stdin"), *own_output __asm__("stdout"), *own_errors __asm__("stderr");
OWN char **own_environment __asm__("environ"), *own_optarg __asm__("optarg");
OWN int own_optind __asm__("optind") = 1, own_opterr __asm__("opterr") = 1,
                   own_optopt __asm__("optopt") = '?';
OWN char *own_name __asm__("program_invocation_name"),
    *own_short_name __asm__("program_invocation_short_name");

/* The linker puts this section below all the program's variables, where no overrun reaches. */
__attribute__((visibility("hidden"), section(".data.rel.ro"))) int64_t blocks_left __asm__("t3e_blocks_left");

OWN void count_block(void) __asm__("__sanitizer_cov_trace_pc");
void count_block(void)
{
    if (__builtin_expect(--blocks_left < 0, 0))
        t3e_slice_end();
}

__attribute__((used, retain, section(PROGRAM_ABI_SECTION))) static struct program_abi abi = {
    PROGRAM_ABI_VERSION, main,        &blocks_left, &own_input,  &own_output, &own_errors,
    &own_environment,    &own_optarg, &own_optind,  &own_opterr, &own_optopt, &own_name,
    &own_short_name};

/* Only the host's loader runs this, so it means that the program was started outside the emulator. */
__attribute__((used, section(".preinit_array"))) static void (*const alone)(int, char **,
                                                                            char **) = t3e_run_alone;
