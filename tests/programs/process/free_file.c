#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    FILE *f = fopen("/dev/null", "w");
    free(f);
    return 0;
}
