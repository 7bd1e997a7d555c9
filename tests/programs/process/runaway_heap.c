#include <stdlib.h>
int main(void)
{
    volatile double *p = malloc(800);
    for (long i = 0, j = 0; j < 100; i += 100) /* NOLINT: the mistake */
        p[i] = 1;
}
