// {{title}}

#include <stdio.h>

int main(void) {
    // fflush sends each line at once, as a dialogue needs.
    long long n;
    if (scanf("%lld", &n) != 1) return 1;
    printf("%lld\n", n);
    fflush(stdout);
}
