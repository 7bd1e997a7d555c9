/* Calls that take a descriptor act on the rank's, never on the emulator's of the same number. */
#define _FILE_OFFSET_BITS 64
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void)
{
    int file = open("grown", O_RDWR | O_CREAT, 0600);
    assert(posix_fallocate(file, 1000, 24) == 0);
    assert(posix_fallocate(file, 0, 10) == 0);
    assert(posix_fallocate(file, 0, 0) == EINVAL);
    assert(posix_fallocate(file + 1, 0, 10) == EBADF);
    assert(posix_fadvise(file, 0, 0, POSIX_FADV_SEQUENTIAL) == 0);
    assert(posix_fadvise(file + 1, 0, 0, POSIX_FADV_SEQUENTIAL) == EBADF);
    assert(lockf(file, F_TLOCK, 0) < 0 && errno == ENOLCK);
    assert(fchmod(file, 0400) < 0 && errno == ENOSYS);
    return 0;
}
