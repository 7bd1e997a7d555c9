#include <string.h>
double a[10000][10000];
int main(void)
{
    memset(a, 1, sizeof a);
    return 0;
}
