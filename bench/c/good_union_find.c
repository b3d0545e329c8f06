/* Relations modulo 3 as a careful programmer writes them: sizes, path halving, 8-byte nodes. */
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    int32_t parent; /* or minus the set's size, for a root */
    uint32_t shift;
} Node;

static inline uint32_t add(uint32_t x, uint32_t y) { return x + y >= 3 ? x + y - 3 : x + y; }

static inline int32_t find(Node *nodes, int32_t x, uint32_t *shift) {
    uint32_t total = 0;
    while (nodes[x].parent >= 0) {
        Node above = nodes[nodes[x].parent];
        if (above.parent >= 0) nodes[x] = (Node){above.parent, add(nodes[x].shift, above.shift)};
        total = add(total, nodes[x].shift);
        x = nodes[x].parent;
    }
    *shift = total;
    return x;
}

/* Each verdict is 0 for a conflict, 1 for a new statement and 2 for a redundant one. */
void relate_many(int count, int rows, int64_t *a, int64_t *b, int64_t *d, uint8_t *verdicts) {
    Node *nodes = malloc(count * sizeof *nodes);
    for (int x = 0; x < count; x++) nodes[x] = (Node){-1, 0};
    for (int i = 0; i < rows; i++) {
        uint32_t shift_a, shift_b;
        int32_t root = find(nodes, a[i], &shift_a), child = find(nodes, b[i], &shift_b);
        uint32_t shift = add(add(shift_a, d[i]), shift_b ? 3 - shift_b : 0);
        if (root == child) {
            verdicts[i] = shift ? 0 : 2;
            continue;
        }
        if (nodes[child].parent < nodes[root].parent) {
            int32_t smaller = root;
            root = child, child = smaller, shift = shift ? 3 - shift : 0;
        }
        nodes[root].parent += nodes[child].parent;
        nodes[child] = (Node){root, shift};
        verdicts[i] = 1;
    }
    free(nodes);
}

/* No union-find: only a write to each row's two nodes, to show what the memory alone costs. */
int64_t touch_nodes(int count, int rows, int32_t *a, int32_t *b) {
    int64_t *nodes = calloc(count, sizeof *nodes), total = 0;
    for (int i = 0; i < rows; i++) total += nodes[a[i]]++ + nodes[b[i]]++;
    free(nodes);
    return total;
}
