/* The ways in which workgroups, and the waves of one, share global memory. Each function is right if `faulty`
 * is 0, and has one race or lacks one fence if it is 1. `words` starts as zeros, and a right kernel leaves
 * its result in the first. Like sharing.hip, it includes no HIP header. */
#define DEVICE static inline __attribute__((device))
#define SHARED __attribute__((shared))
#define KERNEL(name) extern "C" __attribute__((global)) void name(int *words, int faulty)
#define ID ((int)__builtin_amdgcn_workitem_id_x())
#define BLOCK ((int)__builtin_amdgcn_workgroup_id_x())
#define WORKGROUP 3 /* __HIP_MEMORY_SCOPE_WORKGROUP */
#define AGENT 4

enum { BLOCKS = 6, THREADS = 128, ALL = BLOCKS * THREADS, TEAM = 64 };
/* Places in `words`. */
enum { RESULT = 0, COUNTER = 16, OTHER_COUNTER = 32, FLAGS = 64, DATA = 256, MORE_DATA = DATA + ALL };

DEVICE void fence() {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}

DEVICE void block_fence() {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
}

DEVICE void synchronise() {
    block_fence();
    __builtin_amdgcn_s_barrier();
    block_fence();
}

/* Relaxed, as HIP's atomics are. */
template <class T> DEVICE T load(const T *word) {
    return __hip_atomic_load(word, __ATOMIC_RELAXED, AGENT);
}

template <class T> DEVICE void store(T *word, T value) {
    __hip_atomic_store(word, value, __ATOMIC_RELAXED, AGENT);
}

DEVICE int add(int *word, int value) {
    return __hip_atomic_fetch_add(word, value, __ATOMIC_RELAXED, AGENT);
}

DEVICE int swap_if(int *word, int expected, int value) {
    __hip_atomic_compare_exchange_strong(word, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, AGENT);
    return expected;
}

DEVICE void wait_for(const int *word, int least) {
    while (load(word) < least)
        __builtin_amdgcn_s_sleep(1);
}

/* Locks */

KERNEL(spin_lock) {
    for (int round = 0; round < 2 && ID % TEAM == 0; round++) {
        while (swap_if(&words[COUNTER], 0, 1))
            __builtin_amdgcn_s_sleep(1);
        if (!faulty)
            fence();
        words[RESULT]++;
        fence();
        store(&words[COUNTER], 0);
    }
}

KERNEL(ticket_lock) {
    if (ID)
        return;
    wait_for(&words[OTHER_COUNTER], add(&words[COUNTER], 1));
    fence();
    words[RESULT]++;
    if (!faulty)
        fence();
    add(&words[OTHER_COUNTER], 1);
}

KERNEL(lock_for_each_lane) {
    for (bool is_done = false; !is_done;) {
        if (!swap_if(&words[FLAGS + ID], 0, 1)) {
            if (!faulty)
                fence();
            words[ID ? DATA + ID : RESULT]++;
            fence();
            __hip_atomic_exchange(&words[FLAGS + ID], 0, __ATOMIC_RELAXED, AGENT);
            is_done = true;
        }
    }
}

/* Barriers */

DEVICE void grid_barrier(int *words, int number, bool waits) {
    synchronise();
    if (ID == 0) {
        fence();
        add(&words[COUNTER], 1);
        if (waits)
            wait_for(&words[COUNTER], number * BLOCKS);
        fence();
    }
    synchronise();
}

/* The values go round the grid, a block at a time. */
KERNEL(grid_barriers) {
    const int place = BLOCK * THREADS + ID;
    int value = BLOCK;
    for (int round = 0; round < 2; round++) {
        words[DATA + place] = value;
        grid_barrier(words, 2 * round + 1, !faulty || round);
        value = words[DATA + (place + THREADS) % ALL];
        grid_barrier(words, 2 * round + 2, true);
    }
    if (place == 0)
        words[RESULT] = value;
}

KERNEL(barrier_for_too_few) {
    if (ID)
        return;
    words[DATA + BLOCK] = BLOCK + 1;
    fence();
    add(&words[COUNTER], 1);
    wait_for(&words[COUNTER], BLOCKS - faulty);
    fence();
    int sum = 0;
    for (int block = 0; block < BLOCKS; block++)
        sum += words[DATA + block];
    words[BLOCK ? MORE_DATA + BLOCK : RESULT] = sum;
}

KERNEL(block_barrier) {
    words[DATA + BLOCK * THREADS + ID] = ID;
    if (!faulty)
        synchronise();
    words[BLOCK + ID ? MORE_DATA + BLOCK * THREADS + ID : RESULT] =
        words[DATA + BLOCK * THREADS + THREADS - 1 - ID];
}

KERNEL(read_before_overwriting) {
    int *own = &words[DATA + BLOCK * THREADS];
    const int value = own[THREADS - 1 - ID];
    if (!faulty)
        synchronise();
    own[ID] = value + 1;
    if (BLOCK + ID == 0)
        words[RESULT] = own[0];
}

/* Reductions */

DEVICE bool is_last_block(int *words, bool releases) {
    SHARED bool is_last;
    if (ID == 0) {
        words[DATA + BLOCK] = BLOCK + 1;
        if (releases)
            fence();
        is_last = add(&words[COUNTER], 1) == BLOCKS - 1;
    }
    synchronise();
    return is_last;
}

KERNEL(last_block) {
    if (!is_last_block(words, true))
        return;
    if (!faulty)
        fence();
    if (ID >= TEAM && ID < TEAM + BLOCKS)
        add(&words[RESULT], words[DATA + ID - TEAM]);
    if (ID == 0)
        words[COUNTER] = 0;
}

KERNEL(last_block_without_release) {
    if (!is_last_block(words, !faulty))
        return;
    fence();
    if (ID < BLOCKS)
        add(&words[RESULT], words[DATA + ID]);
}

/* Volatile reads need no acquire. */
KERNEL(last_block_reads_volatile) {
    if (is_last_block(words, true) && ID < BLOCKS)
        add(&words[RESULT],
            faulty ? words[DATA + ID] + ID * (faulty - 1) : ((volatile int *)words)[DATA + ID]);
}

/* Each block adds its part to that of the block before it. */
KERNEL(stream_k) {
    int sum = ID + 1;
    if (BLOCK > 0) {
        if (ID == 0)
            wait_for(&words[FLAGS + BLOCK - 1], !faulty);
        synchronise();
        fence();
        sum += words[DATA + (BLOCK - 1) * THREADS + ID];
    }
    words[BLOCK == BLOCKS - 1 && ID == 0 ? RESULT : DATA + BLOCK * THREADS + ID] = sum;
    synchronise();
    if (ID == 0) {
        fence();
        store(&words[FLAGS + BLOCK], 1);
    }
}

/* A flag and its value in one word need no fence. */
KERNEL(look_back) {
    constexpr long PARTIAL = 1L << 32, COMPLETE = 2L << 32;
    long *states = (long *)&words[DATA];
    if (ID)
        return;
    const int tile = add(&words[COUNTER], 1);
    store(&states[tile], PARTIAL + tile);
    int sum = tile;
    long state = 0;
    for (int other = tile - 1; other >= 0 && state < COMPLETE; other--) {
        for (state = faulty ? states[other] : 0; state < PARTIAL;)
            state = load(&states[other]);
        sum += (int)state;
    }
    store(&states[tile], COMPLETE + sum);
    if (tile == BLOCKS - 1)
        words[RESULT] = sum;
}

/* The first read shows the address to be good, so the compiler makes the second whatever the flag says. */
KERNEL(read_if_flagged) {
    struct pair {
        int data, other;
    } &cell = *(pair *)&words[DATA];
    if (ID || BLOCK > 1)
        return;
    words[BLOCK ? MORE_DATA : RESULT] = ((volatile pair &)cell).other + cell.other + 1;
    if (BLOCK) {
        cell.data = 7;
        __hip_atomic_store(&words[FLAGS], 1, __ATOMIC_RELEASE, AGENT);
    } else if (faulty) {
        words[MORE_DATA + 1] = cell.data + 1;
    } else {
        words[MORE_DATA + 2] = __hip_atomic_load(&words[FLAGS], __ATOMIC_ACQUIRE, AGENT) ? cell.data : 0;
    }
}

/* Waits that are none. Whichever block runs first, the faulty twin must be found. */

DEVICE void publish(int *words) {
    words[DATA + ID] = 3;
    synchronise();
    if (ID == 0)
        __hip_atomic_store(&words[FLAGS], 1, __ATOMIC_RELEASE, AGENT);
}

KERNEL(flag_tested_once) {
    if (BLOCK == 0)
        publish(words);
    if (BLOCK != 1)
        return;
    if (ID == 0 && !load(&words[FLAGS]))
        wait_for(&words[FLAGS], !faulty);
    synchronise();
    fence();
    if (ID == TEAM)
        words[RESULT] = words[DATA + 5];
}

KERNEL(wait_that_gives_up) {
    SHARED int has_come;
    if (BLOCK == 0)
        publish(words);
    if (BLOCK != 1)
        return;
    if (ID == 0) {
        int tries = 0;
        while (tries < 50 && !load(&words[FLAGS]))
            tries++;
        has_come = tries < 50;
    }
    synchronise();
    fence();
    if (ID == TEAM)
        words[RESULT] = has_come || faulty ? words[DATA + 5] : 3;
}

/* Each lane has a flag of its own, and one that is not set is only counted. */
KERNEL(flags_only_counted) {
    if (BLOCK == 1 && ID == 0) {
        words[DATA] = 4;
        __hip_atomic_store(&words[FLAGS + 2], 1, __ATOMIC_RELEASE, AGENT);
    } else if (BLOCK == 0 && ID < 4) {
        wait_for(&words[FLAGS + ID], ID == 2 && !faulty);
        words[MORE_DATA + ID] = load(&words[FLAGS + ID]);
        fence();
        if (ID == 2)
            words[RESULT] = words[DATA];
    }
}

KERNEL(overwritten_unless_read) {
    if (ID || BLOCK > 1)
        return;
    if (BLOCK) {
        words[MORE_DATA] = words[DATA];
        __hip_atomic_store(&words[FLAGS], 1, __ATOMIC_RELEASE, AGENT);
    } else if (__hip_atomic_load(&words[FLAGS], __ATOMIC_ACQUIRE, AGENT)) {
        words[DATA] = 1;
    } else {
        add(&words[COUNTER], 1);
        if (faulty)
            words[DATA] = 2;
    }
}

KERNEL(lock_tested_then_set) {
    if (ID || BLOCK > 1)
        return;
    do {
        while (load(&words[COUNTER]))
            __builtin_amdgcn_s_sleep(1);
    } while (!faulty && swap_if(&words[COUNTER], 0, 1));
    fence();
    store(&words[COUNTER], 1);
    fence();
    words[RESULT]++;
    fence();
    store(&words[COUNTER], 0);
}

/* Each task waits for the two before it. Had a block drawn an earlier one, its counts would not be there
 * twice.
 */
KERNEL(tasks_with_counts) {
    enum { TASKS = 8 };
    for (int task = 0; ID == 0 && (task = add(&words[COUNTER], 1)) < TASKS;) {
        wait_for(&words[FLAGS + task], task < 2 ? 0 : 2);
        if (!faulty)
            fence();
        words[task == TASKS - 1 ? RESULT : DATA + task] =
            task < 2 ? 1 : words[DATA + task - 1] + words[DATA + task - 2];
        fence();
        add(&words[FLAGS + task + 1], 1);
        add(&words[FLAGS + task + 2], 1);
    }
}

/* No earlier value of the other's flag is one that this block could read, once it has raised its own. */
KERNEL(peterson_lock) {
    if (ID || BLOCK > 1)
        return;
    if (!faulty)
        store(&words[FLAGS + BLOCK], 1);
    fence();
    store(&words[COUNTER], 1 - BLOCK);
    fence();
    while (load(&words[FLAGS + 1 - BLOCK]) && load(&words[COUNTER]) != BLOCK)
        __builtin_amdgcn_s_sleep(1);
    fence();
    words[RESULT]++;
    fence();
    store(&words[FLAGS + BLOCK], 0);
}

/* Any block that finds the value missing makes it, which is harmless if all make the same. */
KERNEL(made_by_whoever_misses_it) {
    if (ID)
        return;
    if (!__hip_atomic_load(&words[FLAGS], __ATOMIC_ACQUIRE, AGENT)) {
        words[DATA] = 6 + faulty * BLOCK;
        __hip_atomic_store(&words[FLAGS], 1, __ATOMIC_RELEASE, AGENT);
    }
    add(&words[RESULT], words[DATA]);
}

/* Faults that most orders do not have at all, and that no earlier value of one word brings out. */

/* Two blocks store only if the least comes first. */
KERNEL(winner_stores) {
    if (ID)
        return;
    const int value = BLOCK == 2 ? 1 : 9;
    if (__hip_atomic_fetch_max(&words[COUNTER], value, __ATOMIC_RELAXED, AGENT) < value)
        words[faulty || value == 9 ? RESULT : DATA] = value;
}

/* Two blocks can both count themselves before either looks. */
KERNEL(last_by_a_second_look) {
    if (ID)
        return;
    const int before = add(&words[COUNTER], 1);
    if ((faulty ? load(&words[COUNTER]) : before + 1) == BLOCKS)
        words[RESULT] += 8;
}

KERNEL(writer_waits_for_readers) {
    enum { WRITER = 1 << 8 };
    int *lock = &words[COUNTER];
    if (ID || BLOCK > 1)
        return;
    const int claim = BLOCK ? 1 : WRITER;
    const int before = add(lock, claim);
    while (!BLOCK && !faulty && load(lock) != WRITER)
        __builtin_amdgcn_s_sleep(1);
    fence();
    if (!BLOCK)
        words[RESULT] = 2;
    else if (!before)
        words[DATA] = words[RESULT];
    fence();
    add(lock, -claim);
}

/* One instruction sets a flag for each lane, as in a breadth-first search. */
KERNEL(vertices_claimed) {
    int *visited = &words[FLAGS + ID];
    if (BLOCK > 1 || load(visited))
        return;
    if (!__hip_atomic_exchange(visited, 1, __ATOMIC_RELAXED, AGENT) || faulty)
        words[ID ? DATA + ID : RESULT] += 5;
}

/* Queues */

KERNEL(ring) {
    enum { SLOTS = 2, ITEMS = 40 };
    for (int item = 0; item < ITEMS && ID == 0 && BLOCK < 2; item++) {
        int *slot = &words[DATA + item % SLOTS];
        wait_for(&words[BLOCK ? COUNTER : OTHER_COUNTER], BLOCK ? item + 1 : item + 1 - SLOTS - faulty);
        fence();
        if (BLOCK)
            words[RESULT] += *slot;
        else
            *slot = item;
        fence();
        store(&words[BLOCK ? OTHER_COUNTER : COUNTER], item + 1);
    }
}

/* Each block has a scratch word, unless faulty. Had the first emptied the queue, nothing would show. */
KERNEL(work_queue) {
    int *scratch = &words[DATA + (faulty ? 0 : BLOCK)];
    for (int task = 0; ID == 0 && (task = add(&words[COUNTER], 1)) < 20;) {
        *scratch = task;
        asm volatile("" : : : "memory");
        add(&words[RESULT], *scratch);
    }
}

/* Atomics */

/* Drawing a slot orders nothing, whoever drew before. */
KERNEL(compaction) {
    if (ID)
        return;
    if (faulty && BLOCK == 0)
        words[MORE_DATA] = 1;
    fence();
    words[DATA + add(&words[RESULT], 1)] = BLOCK;
    if (faulty && BLOCK == 1)
        words[MORE_DATA] = 2;
}

KERNEL(histogram) {
    if (faulty)
        words[ID % 4 ? DATA + ID % 4 : RESULT]++;
    else
        add(&words[ID % 4 ? DATA + ID % 4 : RESULT], 1);
}

/* One wave, whose lanes all store the same sum. */
KERNEL(histogram_of_one_wave) {
    if (BLOCK || ID >= 32)
        return;
    int *bin = &words[ID % 4 ? DATA + ID % 4 : RESULT];
    if (faulty)
        ++*bin;
    else
        add(bin, 1);
}

/* The lanes past the end repeat the last element, and mean to. */
KERNEL(clamped_in_place) {
    if (BLOCK || ID >= 32)
        return;
    const int index = faulty ? ID % 20 : ID < 20 ? ID : 19;
    words[index ? DATA + index : RESULT] += 3;
}

KERNEL(cleared_by_the_first_block) {
    if (faulty && BLOCK + ID == 0)
        words[RESULT] = 0;
    synchronise();
    add(&words[RESULT], 1);
}

KERNEL(swap_loop) {
    if (ID % TEAM)
        return;
    for (int seen = words[RESULT], expected = ~seen; seen != expected;) {
        expected = seen;
        seen = swap_if(&words[RESULT], expected, expected + 2);
    }
    if (faulty)
        words[DATA + 2 * BLOCK + ID / TEAM] = words[RESULT];
}

KERNEL(tested_before_raising) {
    const int value = BLOCK * THREADS + ID;
    if (value <= words[RESULT])
        return;
    if (faulty)
        words[RESULT] = value;
    else
        __hip_atomic_fetch_max(&words[RESULT], value, __ATOMIC_RELAXED, AGENT);
}

/* Plain stores */

KERNEL(one_value) {
    words[DATA] = 7 + faulty * BLOCK;
    synchronise();
    words[BLOCK + ID ? MORE_DATA + BLOCK * THREADS + ID : RESULT] = words[DATA];
}

KERNEL(neighbouring_bytes) {
    char *bytes = (char *)words;
    if (ID == 0)
        bytes[BLOCK - (faulty && BLOCK == 3)] = (char)(BLOCK + 1);
}

KERNEL(lanes_of_one_store) {
    if (BLOCK == 0 && ID < 32)
        words[faulty && ID == 5 ? 3 : ID] = ID + 9;
}

/* Flags within a block */

DEVICE void hand_over_within_block(int *words, int *flag, bool waits) {
    if (ID == TEAM) {
        words[DATA + BLOCK] = 5;
        __hip_atomic_store(flag, 1, __ATOMIC_RELEASE, WORKGROUP);
    } else if (ID == 0) {
        while (waits && !__hip_atomic_load(flag, __ATOMIC_ACQUIRE, WORKGROUP))
            __builtin_amdgcn_s_sleep(1);
        add(&words[RESULT], words[DATA + BLOCK]);
    }
}

KERNEL(flag_between_waves) {
    hand_over_within_block(words, &words[FLAGS + BLOCK], !faulty);
}

KERNEL(flag_between_waves_tested_once) {
    if (BLOCK == 0 && ID == TEAM) {
        words[DATA] = 5;
        __hip_atomic_store(&words[FLAGS], 1, __ATOMIC_RELEASE, AGENT);
    } else if (BLOCK == 0 && ID == 0 && !load(&words[FLAGS])) {
        add(&words[COUNTER], 1);
    }
    if (!faulty)
        synchronise();
    fence();
    if (BLOCK + ID == 0)
        words[RESULT] = words[DATA];
}

KERNEL(flag_in_lds) {
    SHARED int flag;
    if (ID == 0)
        flag = 0;
    synchronise();
    hand_over_within_block(words, &flag, !faulty);
}
