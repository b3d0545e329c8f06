/* Food Chain as textbooks solve it: scanf, a recursive find, and no sizes. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int *parent, *shift;

static void start(int count) {
    parent = malloc(count * sizeof *parent);
    shift = calloc(count, sizeof *shift);
    for (int x = 0; x < count; x++) parent[x] = x;
}

static int find(int x) {
    if (parent[x] == x) return x;
    int above = parent[x];
    parent[x] = find(above);
    shift[x] = (shift[x] + shift[above]) % 3;
    return parent[x];
}

/* 0 for a conflict, 1 for a new statement, 2 for a redundant one. */
static int relate(int a, int b, int d) {
    int root_a = find(a), root_b = find(b);
    if (root_a == root_b) return (shift[b] - shift[a] + 3) % 3 == d ? 2 : 0;
    parent[root_b] = root_a;
    shift[root_b] = (shift[a] + d - shift[b] + 3) % 3;
    return 1;
}

void relate_many(int count, int rows, int64_t *a, int64_t *b, int64_t *d, uint8_t *verdicts) {
    start(count);
    for (int i = 0; i < rows; i++) verdicts[i] = relate(a[i], b[i], d[i]);
    free(parent);
    free(shift);
}

int main(void) {
    int n, k, lies = 0;
    if (scanf("%d %d", &n, &k) != 2) return 2;
    start(n + 1);
    for (int kind, x, y; k-- > 0 && scanf("%d %d %d", &kind, &x, &y) == 3;)
        lies += x > n || y > n || !relate(x, y, kind - 1);
    printf("%d\n", lies);
    return 0;
}
