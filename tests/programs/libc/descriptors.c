/* Calls that take a descriptor act on the rank's, never on the emulator's of the same number. */
#define _FILE_OFFSET_BITS 64
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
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

    /* The emulator's own working directory has a file of this name too. */
    struct stat status;
    assert(mkdirat(AT_FDCWD, "below", 0700) == 0 && chdir("below") == 0);
    assert(faccessat(AT_FDCWD, "grown", F_OK, 0) < 0 && errno == ENOENT);
    assert(write(openat(AT_FDCWD, "new", O_WRONLY | O_CREAT, 0600), "abc", 3) == 3);
    assert(renameat(AT_FDCWD, "new", AT_FDCWD, "grown") == 0 && fchmodat(AT_FDCWD, "grown", 0640, 0) == 0);
    assert(fstatat(AT_FDCWD, "grown", &status, 0) == 0 && status.st_size == 3);
    assert(status.st_mode == (S_IFREG | 0640));
    assert(unlinkat(file, "grown", 0) < 0 && errno == ENOTSUP);
    assert(unlinkat(AT_FDCWD, "grown", 0) == 0 && chdir("..") == 0);
    assert(unlinkat(AT_FDCWD, "below", AT_REMOVEDIR) == 0);
    return 0;
}
