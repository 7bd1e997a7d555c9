#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(int c, char **v)
{
    char b[32] = {0}, d[4096];
    volatile size_t n = 8;
    volatile int fl = O_RDONLY;
    int fd = open("fortify.c", O_RDONLY);
    long r = read(fd, b, n);
    printf("fd=%d read=%ld '%s' %m\n", fd, r, b);
    fd = open("fortify.c", fl);
    r = lseek(fd, 0, SEEK_END);
    printf("fd=%d size=%ld %m\n", fd, r);
    return 0;
}
