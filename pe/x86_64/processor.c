/* The gate's stubs, which are made at run time, and the facts of the ELF ABI for x86-64. */
#include "pe/x86_64/processor.h"

#include "pe/threads.h"

#include <asm/prctl.h>
#include <elf.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* gate.S has these as numbers. */
_Static_assert(offsetof(struct gate_entry, kind) == 20 && GATE_LIBRARY == 3, "struct gate_entry");
_Static_assert(sizeof(struct gate_call) == 64 && sizeof(struct upcall) == 32, "the kernel stack's records");
_Static_assert(offsetof(struct gate_entry, is_private) == 48, "struct gate_entry");
_Static_assert(offsetof(struct gate, is_in_stretch) == 40, "struct gate");
_Static_assert(offsetof(struct host_thread, way_back) == 48, "struct host_thread");

/* Read by gate.S. */
void *gate_upcall_stub;
bool gate_can_write_fs; /* without a system call */

/* Read by hooks.S. */
void *hooks_slice_end_stub;
bool hooks_have_avx;

enum { STUB_BYTES = 16, MOST_STUBS = 1 << 16, PAGE_BYTES = 4096, HAS_FSGSBASE = 2 };
static const uintptr_t STUBS_ADDRESS = (uintptr_t)0x1f << 40;

/* The code is `before`, the word and `after`. */
static void *add_stub(const char *before, const void *word, const char *after)
{
    static char *stubs;
    static size_t count;
    if (!stubs)
        stubs = mmap((void *)STUBS_ADDRESS, (size_t)MOST_STUBS * STUB_BYTES, PROT_READ | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    g_assert(stubs != MAP_FAILED && count < MOST_STUBS);
    char *stub = stubs + count++ * STUB_BYTES, *page = stub - (uintptr_t)stub % PAGE_BYTES;
    mprotect(page, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC); /* other threads may be in the page */
    char *rest = mempcpy(mempcpy(stub, before, strlen(before)), &word, sizeof word);
    memcpy(rest, after, strlen(after)); /* NOLINT: code needs no final NUL */
    mprotect(page, PAGE_BYTES, PROT_READ | PROT_EXEC);
    return stub;
}

void gate_open(struct gate_entry *entry)
{
    if (!gate_upcall_stub) {
        /* call *%r11; movabs $gate_upcall_returned, %rcx; jmp *%rcx */
        gate_upcall_stub = add_stub("\x41\xff\xd3\x48\xb9", (const void *)gate_upcall_returned, "\xff\xe1");
        gate_can_write_fs = getauxval(AT_HWCAP2) & HAS_FSGSBASE;
    }
    entry->enter = entry->kind == GATE_DIRECT ? entry->function : (void *)gate_enter;
    if (entry->function == (void *)t3e_price_block) {
        /* Its argument is in %r11. The address, then jmp *-14(%rip) */
        entry->stub = (char *)add_stub("", entry->function, "\xff\x25\xf2\xff\xff\xff") + sizeof(void *);
        return;
    }
    /* movabs $entry, %r11; jmp *(%r11) */
    entry->stub = add_stub("\x49\xbb", entry, "\x41\xff\x23");
}

void this_thread_set(struct host_thread *thread)
{
    thread->self = thread;
    syscall(SYS_arch_prctl, ARCH_SET_GS, (uintptr_t)thread - (uintptr_t)&main_thread);
}

void hooks_open(void *slice_end_stub)
{
    hooks_slice_end_stub = slice_end_stub;
    hooks_have_avx = __builtin_cpu_supports("avx");
}

/* The words that compiled code and setjmp read: the block's own address, twice, and two guards. */
void thread_block_init(void *thread_pointer)
{
    enum { OWN_ADDRESS = 0, SELF = 2, STACK_GUARD = 5 };
    uintptr_t *block = thread_pointer;
    block[OWN_ADDRESS] = block[SELF] = (uintptr_t)thread_pointer;
    block[STACK_GUARD] = UINT64_C(0x6702670267026700);
}

enum relocation relocation_of(uint32_t elf_type)
{
    switch (elf_type) {
    case R_X86_64_NONE:
        return RELOCATION_NONE;
    case R_X86_64_RELATIVE:
        return RELOCATION_RELATIVE;
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
        return RELOCATION_SYMBOL;
    case R_X86_64_IRELATIVE:
        return RELOCATION_INDIRECT;
    case R_X86_64_COPY:
        return RELOCATION_COPY;
    case R_X86_64_DTPMOD64:
        return RELOCATION_THREAD_MODULE;
    case R_X86_64_DTPOFF64:
        return RELOCATION_THREAD_OFFSET;
    case R_X86_64_TPOFF64:
        return RELOCATION_THREAD_STATIC;
    case R_X86_64_TLSDESC:
        return RELOCATION_THREAD_DESCRIPTOR;
    default:
        return RELOCATION_UNKNOWN;
    }
}

/* Such an address is 32 bits, counted from the end of the instruction. */
bool code_refers_to(const char *code, size_t bytes, ptrdiff_t distance)
{
    int32_t field;
    for (size_t end = sizeof field; end <= bytes; end++) {
        memcpy(&field, code + end - sizeof field, sizeof field);
        if ((ptrdiff_t)end + field == distance)
            return true;
    }
    return false;
}
