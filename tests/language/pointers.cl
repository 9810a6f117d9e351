#include "check.h"

TEST(arithmetic)
{
    global int *start = (global int *)MINE, *end = start + I(10);
    CHECK(start - end, -10);
    CHECK((global char *)end - (global char *)start, 40);
    CHECK((start < end) + (end <= start) * 2 + (end - 10 == start) * 4, 5);
    end[I(-3)] = 4;
    CHECK(*(2 + start + U(5)), 4);
    CHECK(end[(char)I(0xfd)], 4);
    CHECK((start - L(0x500000000))[L(0x500000007)], 4);
    CHECK((start - U(0xfffffff0))[U(0xfffffff7)], 4);
    CHECK(start[U(0xffffffff) + 8], 4);
    global struct { char bytes[7]; } *odd = (global void *)start;
    CHECK(&odd[I(3)] - &odd[I(9)], -6);
}

TEST(walking_down_past_the_start)
{
    int own[4] = {1, 2, 3, 4}, sum = 0;
    for (int *p = own + I(4); p-- != own;)
        sum = sum * 10 + *p;
    CHECK(sum, 4321);
    local int *shared = (local int *)pool;
    int steps = 0;
    for (local int *p = shared + I(3); p >= shared; p--)
        steps++;
    for (global int *p = (global int *)memory + I(3); p >= (global int *)memory; p--)
        steps++;
    for (int *p = own + I(3); p >= own; p--)
        steps++;
    CHECK(steps, 12);
}

constant int first_constant[2] = {1, 2};

TEST(null_differs_from_every_object)
{
    local int shared[2];
    int own[2];
    local int *l = I(1) ? shared : 0;
    int *p = I(1) ? own : 0;
    constant int *c = I(1) ? first_constant : 0;
    global uchar *g = I(1) ? memory : 0;
    CHECK((l != 0) + (p != 0) + (c != 0) + (g != 0) + !!pool, 5);
    l = I(0) ? shared : 0;
    p = I(0) ? own : 0;
    c = I(0) ? first_constant : 0;
    g = I(0) ? memory : 0;
    CHECK(!l + !p + !c + !g, 4);
    struct { int *p; local int *l; global int *g; } zeroed[2] = {{own}};
    CHECK(!zeroed[I(1)].p + !zeroed[I(0)].l + !zeroed[I(1)].g + !zeroed[I(0)].p, 3);
    CHECK((global void *)memory == (global void *)reports, 0);
}

TEST(through_integers)
{
    uintptr_t address = (uintptr_t)(MINE + I(3));
    global uint *rounded = (global uint *)((address + 15) & ~(uintptr_t)15);
    *rounded = 0x01020304;
    CHECK(MINE[17], 3);
    CHECK((uintptr_t)memory % 128, 0);
    int own[4] = {0};
    *(int *)((size_t)own + I(8)) = 6;
    CHECK(own[2], 6);
    local int *shared = (local int *)pool + LANE;
    *shared = 1;
    *(local int *)((intptr_t)shared ^ L(0)) += LANE;
    CHECK(*shared, LANE + 1);
    CHECK((uintptr_t)(own + 3) - (uintptr_t)own, 12);
}

typedef struct Node { global struct Node *next; int value; } Node;
typedef struct Link { struct Link *next; int value; } Link;

TEST(linked_lists)
{
    global Node *nodes = (global Node *)MINE, *head = 0;
    Link links[5], *top = 0, extra = {0, 9};
    for (int i = 0; i < I(5); i++) {
        nodes[i] = (Node){head, i};
        head = &nodes[i];
        links[i] = (Link){top, i};
        top = links + i;
    }
    links[0].next = &extra;
    for (global Node **link = &head; *link; link = &head)
        if ((*link)->value > 3)
            *link = (*link)->next;
        else
            break;
    int digits = 0;
    for (; head; head = head->next)
        digits = digits * 10 + head->value;
    CHECK(digits, 3210);
    digits = 0;
    for (; top; top = top->next)
        digits = digits * 10 + top->value;
    CHECK(digits, 432109);
}

TEST(chosen_among_objects)
{
    local int first[GROUP], second[GROUP];
    int a = 1, b = 2;
    float c[2] = {0};
    int *choices[] = {&a, &b, (int *)&c[1]};
    *choices[(ID + I(0)) % 3] += 0x40000000;
    CHECK(a + b + as_int(c[1]), 0x40000003);
    CHECK(c[1] == 2.0f, ID % 3 == 2);

    local int *from = first, *to = second;
    from[LANE] = LANE;
    for (int i = 0; i < I(3); i++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[LANE] = from[(LANE + 1) % GROUP];
        local int *was = from;
        from = to;
        to = i == 0 ? (local int *)pool : was;
    }
    CHECK(from[LANE], (LANE + 3) % GROUP);
}

__attribute__((noinline)) void swap(int *a, int *b)
{
    *a ^= *b;
    *b ^= *a;
    *a ^= *b;
}

__attribute__((noinline)) global int *advance(global int **cursor, local int *count)
{
    ++*count;
    return (*cursor)++;
}

TEST(across_calls_that_stay_calls)
{
    int x = I(3), y[3] = {4, 5, 6};
    swap(&x, &y[I(1)]);
    swap(y, y + I(0));
    CHECK(x * 100 + y[1] * 10 + y[0], 530);
    global int *cursor = (global int *)MINE;
    local int *count = (local int *)pool + LANE;
    *count = 0;
    *advance(&cursor, count) = 7;
    *advance(&cursor, count) += 8;
    CHECK(cursor[-1] * 100 + cursor[-2] * 10 + *count, 872);
}

int row_sum(int (*rows)[3], int row)
{
    return rows[row][0] + (*(rows + row))[1] + *(rows[row] + 2);
}

int last(const int values[static 4], int grid[][2])
{
    return values[3] + grid[1][1] + sizeof values;
}

TEST(to_arrays)
{
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    CHECK(row_sum(grid, I(1)), 15);
    CHECK((char *)(&grid + 1) - (char *)grid, 24);
    CHECK(last(*grid, (int (*)[2])grid), 16);
    int *(*rows)[2] = &(int *[2]){grid[1], grid[0]};
    CHECK((*rows)[I(0)][2], 6);
}

TEST(stores_of_other_types_are_seen)
{
    volatile int offset = 2;
    global uint *word = (global uint *)MINE;
    *word = 0x11111111;
    MINE[offset] = 0x22;
    CHECK(*word, 0x11221111);
    uint own[4] = {0, 0, 0, 0};
    for (int i = 0; i < I(7); i++)
        ((uchar *)own)[2 * i + 1] = i + 1;
    CHECK(own[I(1)], 0x04000300);
    CHECK(((uchar *)own)[I(13)] + vload4(0, (uchar *)own + I(3)).z, 10);
    local uchar *bytes = (local uchar *)pool;
    bytes[LANE] = LANE;
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(pool[I(1)], 0x0f0e0d0c0b0a0908);
}

TEST(loads_are_not_hoisted_over_their_guards)
{
    global int *wild = (global int *)(I(0) ? memory : 0);
    int own[2] = {1, 2}, sum = 0, far = I(0x7000000);
    for (int i = 0; i < I(4); i++) {
        if (wild)
            sum += *wild;
        sum += far < 2 ? own[far] : 1;
        sum += I(0) ? 100 / I(0) : 0;
    }
    CHECK(sum, 4);
}

TEST(private_arrays_with_scattered_indices)
{
    uchar bytes[37];
    ulong longs[5];
    for (int i = 0; i < 37; i++)
        bytes[(i + I(ID)) % 37] = i;
    for (int i = 0; i < 5; i++)
        longs[(i + I(ID)) % 5] = (ulong)ID << 32 | i;
    CHECK(bytes[I(2 * ID) % 37], ID % 37);
    CHECK(longs[I(ID + 3) % 5], (ulong)ID << 32 | 3);
}

TEST(a_load_follows_a_store_that_a_neighbour_joins)
{
    global int *run = (global int *)memory + 64 * ID + 2;
    run[2] = 40;
    barrier(CLK_GLOBAL_MEM_FENCE);
    run[0] = run[2] + 1;
    run[1] = run[1] + 1;
    run[2] = run[0] + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    CHECK(run[2], 42);
}
