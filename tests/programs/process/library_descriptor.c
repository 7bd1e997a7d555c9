#include <fcntl.h>
#include <stdio.h>
#include <zlib.h>
int main(void)
{
    gzFile g = gzdopen(open("b.gz", O_WRONLY | O_CREAT | O_TRUNC, 0644), "w");
    gzputs(g, "a line\n");
    printf("%d\n", gzclose(g));
}
