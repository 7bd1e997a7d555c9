#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void)
{
    puts(strcat(getenv("HOME"), "/results/output.txt")); /* NOLINT: the mistake */
    return 0;
}
