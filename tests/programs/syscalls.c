/* Seeded file calls, right and wrong, with each result printed. Built natively it must print the same. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SLOTS = 4, LARGE = 2500000 };

static unsigned long long state;
static unsigned char data[LARGE];
static int slots[SLOTS] = {-1, -1, -1, -1};

static unsigned draw(unsigned bound)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(state >> 33) % bound;
}

static const char *any_name(void)
{
    static const char *const names[] = {"a", "b", "c", "a", "b", "d", "d/e", "a/x", ""};
    return names[draw(sizeof names / sizeof *names)];
}

static long sum(long count)
{
    unsigned long total = count;
    for (long i = 0; i < count; i += 1 + i / 512)
        total = total * 31 + data[i];
    return count < 0 ? count : (long)(total >> 1);
}

static long size_of(int result, const struct stat *status)
{
    return result ? result : S_ISDIR(status->st_mode) ? -2 : status->st_size;
}

static long reopen(int *slot, const char *name)
{
    static const int ways[] = {O_RDONLY,          O_RDWR | O_CREAT,
                               O_RDWR | O_CREAT,  O_WRONLY | O_CREAT | O_TRUNC,
                               O_RDWR | O_APPEND, O_RDWR | O_CREAT | O_EXCL};
    close(*slot);
    *slot = open(name, ways[draw(6)], 0644);
    return *slot < 0 ? -1 : 0;
}

static long copy_descriptor(int *slot, int other)
{
    int copy = dup(other);
    if (copy < 0)
        return -1;
    close(*slot);
    *slot = copy;
    return 0;
}

static long one_call(unsigned kind)
{
    int *slot = &slots[draw(SLOTS)], other = slots[draw(SLOTS)];
    const char *name = any_name(), *second = any_name();
    long bytes = draw(40) ? 1 + draw(3000) : LARGE, offset = (long)draw(5000) - 100;
    struct stat status;
    memset(data, (int)draw(256), bytes);
    if (kind < 4)
        return reopen(slot, name);
    if (kind < 7)
        return write(*slot, data, bytes);
    if (kind < 10)
        return sum(read(*slot, data, bytes));
    switch (kind) {
    case 10:
        return pwrite(*slot, data, bytes, labs(offset));
    case 11:
        return sum(pread(*slot, data, bytes, labs(offset)));
    case 12:
        return size_of(fstat(*slot, &status), &status) == -2 ? 0 : lseek(*slot, offset, (int)draw(3));
    case 13:
        return size_of(stat(name, &status), &status);
    case 14:
        return ftruncate(*slot, labs(offset));
    case 15:
        return unlink(name);
    case 16:
        return rename(name, second);
    case 17:
        return draw(2) ? mkdir("d", 0755) : rmdir(name);
    case 18:
        return copy_descriptor(slot, other);
    default:
        return access(name, R_OK);
    }
}

int main(int argc, char **argv)
{
    state = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    for (int i = 0; i < 1500; i++) {
        unsigned kind = draw(20);
        long result = one_call(kind);
        printf("%d: call %u gives %ld, errno %d\n", i, kind, result, result == -1 ? errno : 0);
    }
    return 0;
}
