#include <stdio.h>

int next(int n);

int main(void) {
    int n, offset;
    if (scanf("%d", &n) != 1 || fscanf(fopen("offset.txt", "r"), "%d", &offset) != 1) return 1;
    printf("%d\n", next(n) + offset);
}
