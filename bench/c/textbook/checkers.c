/* Jumping checkers as textbooks solve it: level the depths, then binary search for the meeting. */
#include <stdint.h>
#include <stdio.h>

typedef struct { long long x, y, z; } Position;

static Position sorted(long long x, long long y, long long z) {
    long long held;
    if (x > y) held = x, x = y, y = held;
    if (y > z) held = y, y = z, z = held;
    if (x > y) held = x, x = y, y = held;
    return (Position){x, y, z};
}

static int same(Position p, Position q) { return p.x == q.x && p.y == q.y && p.z == q.z; }

/* Climbs at most `limit` jumps, and returns how many it made. */
static long long climb(Position *p, long long limit) {
    long long made = 0;
    while (made < limit && p->y - p->x != p->z - p->y) {
        long long left = p->y - p->x, right = p->z - p->y;
        long long run = left < right ? (right - 1) / left : (left - 1) / right;
        if (run > limit - made) run = limit - made;
        if (left < right) p->x += run * left, p->y += run * left;
        else p->y -= run * right, p->z -= run * right;
        made += run;
    }
    return made;
}

static long long distance(Position start, Position goal) {
    Position p = start, q = goal;
    long long start_depth = climb(&p, INT64_MAX), goal_depth = climb(&q, INT64_MAX);
    if (!same(p, q)) return -1;
    long long lead = start_depth > goal_depth ? climb(&start, start_depth - goal_depth)
                                              : climb(&goal, goal_depth - start_depth);
    long long low = 0, high = start_depth < goal_depth ? start_depth : goal_depth;
    while (low < high) {
        long long middle = (low + high) / 2;
        p = start, q = goal;
        climb(&p, middle);
        climb(&q, middle);
        if (same(p, q)) high = middle;
        else low = middle + 1;
    }
    return lead + 2 * low;
}

void distance_many(int rows, int64_t (*starts)[3], int64_t (*goals)[3], int64_t *jumps) {
    for (int i = 0; i < rows; i++)
        jumps[i] = distance(sorted(starts[i][0], starts[i][1], starts[i][2]),
                            sorted(goals[i][0], goals[i][1], goals[i][2]));
}

int main(void) {
    long long a, b, c, x, y, z;
    while (scanf("%lld %lld %lld %lld %lld %lld", &a, &b, &c, &x, &y, &z) == 6) {
        long long jumps = distance(sorted(a, b, c), sorted(x, y, z));
        if (jumps < 0) puts("NO");
        else printf("YES\n%lld\n", jumps);
    }
    return 0;
}
