/* Random programs of loads, stores, atomics, barriers and flags, whose races are worked out here pair by
 * pair. The check keeps only some of the accesses and sees them in one order, and must come to the same
 * verdict. */
#include <string.h>

#include "scenario.h"
#include "support/random.h"
#include "support/text.h"

enum { GROUPS = 6, WAVES_PER_GROUP = 4, WAVES = GROUPS * WAVES_PER_GROUP };
enum { WORDS = 24, MOST_ACCESSES = 20, FIRST_FLAG = 256, SEEDS = 6 };
#ifdef __SANITIZE_ADDRESS__ /* which takes seven times as long, and is not there for the verdicts */
enum { PROGRAMS = 3 };
#else
enum { PROGRAMS = 12 };
#endif

typedef enum use { LOAD, STORE, UPDATE } use;

typedef struct access {
    use use;
    unsigned wave, halves; /* a bit for each half of the word */
    unsigned values[2];    /* what it stores, or what a load is sure to read; else 0 */
    unsigned clock[WAVES];
} access;

typedef struct program {
    uint64_t draws;
    bool has_global_flags;
    wc_text code[WAVES];
    unsigned clocks[WAVES][WAVES], flags;
    access accesses[MOST_ACCESSES]; /* of the word that is being written */
    unsigned count;
    const char *stories[WORDS]; /* for a failure's message */
    bool races[WORDS];
} program;

static unsigned draw(program *p, unsigned bound) {
    return wc_mix64(++p->draws) % bound;
}

static void learn(program *p, unsigned wave, unsigned from) {
    for (unsigned i = 0; i < WAVES; i++)
        p->clocks[wave][i] = WC_MAX(p->clocks[wave][i], p->clocks[from][i]);
}

static void add_barrier(program *p, unsigned group) {
    const unsigned first = group * WAVES_PER_GROUP;
    for (unsigned i = first; i < first + WAVES_PER_GROUP; i++)
        learn(p, first, i);
    for (unsigned i = first; i < first + WAVES_PER_GROUP; i++) {
        learn(p, i, first);
        wc_text_printf(&p->code[i], "s_waitcnt vmcnt(0);s_barrier;");
    }
}

/* Does nothing if the program has no means to. */
static void hand_over(program *p, unsigned from, unsigned to) {
    const bool is_near = from / WAVES_PER_GROUP == to / WAVES_PER_GROUP;
    const unsigned flag = FIRST_FLAG + 4 * p->flags;
    if (from == to || flag >= 4096 || (!is_near && !p->has_global_flags))
        return;
    if (is_near && !draw(p, 3)) {
        add_barrier(p, from / WAVES_PER_GROUP);
        return;
    }
    if (is_near && (!p->has_global_flags || draw(p, 2))) {
        wc_text_printf(&p->code[from], "s_waitcnt vmcnt(0);ds_write_b32 v2, v4 offset:%u;", flag);
        wc_text_printf(&p->code[to],
                       "1:;ds_read_b32 v5, v2 offset:%u;s_waitcnt lgkmcnt(0);v_cmp_eq_u32 vcc, 0, v5;"
                       "s_cbranch_vccnz 1b;",
                       flag);
    } else {
        wc_text_printf(&p->code[from],
                       "buffer_wbl2 sc1;s_waitcnt vmcnt(0);global_store_dword v2, v4, s[2:3] offset:%u sc1;",
                       flag);
        wc_text_printf(&p->code[to],
                       "1:;global_load_dword v5, v2, s[2:3] offset:%u sc1;s_waitcnt vmcnt(0);"
                       "v_cmp_eq_u32 vcc, 0, v5;s_cbranch_vccnz 1b;buffer_inv sc1;",
                       flag);
    }
    p->flags++;
    learn(p, to, from);
}

static bool comes_before(const access *a, const access *b) {
    return a->clock[a->wave] <= b->clock[a->wave];
}

/* Gives it the place that it would have if it came next. */
static void place(const program *p, access *it) {
    memcpy(it->clock, p->clocks[it->wave], sizeof it->clock);
    for (const access *other = p->accesses; it->use == LOAD && other < p->accesses + p->count; other++)
        for (unsigned half = 0; half < 2; half++)
            if (other->use != LOAD && other->halves >> half & 1 && comes_before(other, it))
                it->values[half] = other->values[half];
}

/* As docs/global-races.md has it: not two atomics, nor stores of one value, nor reading that back. */
static bool race(const access *earlier, const access *later) {
    bool differ = false;
    for (unsigned half = 0; half < 2; half++)
        differ |= (earlier->halves & later->halves) >> half & 1 &&
                  (!later->values[half] || earlier->values[half] != later->values[half]);
    return differ && !comes_before(earlier, later) && (earlier->use != later->use || later->use == STORE);
}

static unsigned count_races(const program *p, access *it) {
    unsigned count = 0;
    place(p, it);
    for (unsigned i = 0; i < p->count; i++)
        count += race(&p->accesses[i], it);
    return count;
}

static void add_access(program *p, unsigned word, access it) {
    static const char *const forms[][2] = {
        [LOAD] = {"global_load_ushort v5, v2", "global_load_dword v5, v2"},
        [STORE] = {"global_store_short v2, v6", "global_store_dword v2, v6"},
        [UPDATE] = {NULL, "global_atomic_add v2, v6"}};
    p->clocks[it.wave][it.wave]++;
    p->races[word] |= count_races(p, &it) > 0;
    p->stories[word] =
        wc_sprintf("%s\n%u: wave %u %s, halves %u, values %u %u; not after", p->count ? p->stories[word] : "",
                   p->count, it.wave, (const char *[]){"loads", "stores", "updates"}[it.use], it.halves,
                   it.values[0], it.values[1]);
    for (unsigned i = 0; i < p->count; i++)
        if (!comes_before(&p->accesses[i], &it))
            p->stories[word] =
                wc_sprintf("%s %u%s", p->stories[word], i, race(&p->accesses[i], &it) ? " (a race)" : "");
    p->accesses[p->count++] = it;
    wc_text_printf(&p->code[it.wave], "v_mov_b32 v6, %u;%s, s[2:3] offset:%u;s_waitcnt vmcnt(0);",
                   0x01010101 * (it.use == STORE ? it.values[0] : 4), forms[it.use][it.halves == 3],
                   4 * word + 2 * (it.halves == 2));
}

/* Accesses come in runs of one kind, and are ordered just enough. So a word that races has one pair that
 * does, among many that do not. */
static void add_word(program *p, unsigned word) {
    const unsigned span = (unsigned[]){WAVES_PER_GROUP, 2 * WAVES_PER_GROUP, WAVES}[draw(p, 3)];
    const unsigned first = WAVES_PER_GROUP * draw(p, GROUPS), tries = 3 + draw(p, MOST_ACCESSES - 2);
    const unsigned careless_from = draw(p, 3) ? draw(p, tries) : tries, run = 1 + draw(p, 8);
    const bool has_halves = !draw(p, 4);
    access it = {0};
    p->count = 0;
    for (unsigned i = 0, value = 1; i < tries; i++) {
        if (!draw(p, run)) {
            it.use = (use[]){LOAD, LOAD, STORE, STORE, UPDATE}[draw(p, 5)];
            value = draw(p, 3) ? value : 3 - value;
        }
        it.wave =
            p->count && !draw(p, 3) ? p->accesses[draw(p, p->count)].wave : (first + draw(p, span)) % WAVES;
        it.halves = has_halves && it.use != UPDATE ? 1 + draw(p, 3) : 3;
        it.values[0] = it.values[1] = it.use == STORE ? value : 0;
        const unsigned allowed = i >= careless_from && !p->races[word];
        for (unsigned j = 0, start = draw(p, MOST_ACCESSES); j < p->count && count_races(p, &it) > allowed;
             j++)
            if (race(&p->accesses[(start + j) % p->count], &it))
                hand_over(p, p->accesses[(start + j) % p->count].wave, it.wave);
        if (count_races(p, &it) <= allowed)
            add_access(p, word, it);
        if (!draw(p, 4))
            hand_over(p, it.wave, (first + draw(p, span)) % WAVES);
    }
}

static const char *body_of(program *p) {
    wc_text body = {0};
    wc_text_printf(&body,
                   "v_mov_b32 v4, 0;.irp at, 0, 1024, 2048, 3072;ds_write_b32 v1, v4 offset:\\at;.endr;"
                   "s_waitcnt lgkmcnt(0);s_barrier;s_mov_b64 exec, 1;v_mov_b32 v4, 1;"
                   "s_lshl2_add_u32 s8, s8, s4;");
    for (unsigned wave = 0; wave < WAVES; wave++) {
        wc_text_printf(&body, "s_cmp_eq_u32 s8, %u;s_cbranch_scc0 2f;%ss_endpgm;2:;", wave,
                       wc_text_string(&p->code[wave]));
        wc_text_free(&p->code[wave]);
    }
    const char *kept = wc_sprintf("%s", wc_text_string(&body));
    wc_text_free(&body);
    return kept;
}

static const struct {
    const char *name, *needs;
    bool has_global_flags;
} kinds[] = {{"with_flags", .has_global_flags = true}, {"within_workgroups", .has_global_flags = false}};

TEST_CASE_TABLE("random_orders", "[checks]", kinds) {
    unsigned racing = 0;
    for (uint64_t number = 0; number < PROGRAMS; number++) {
        program p = {.draws = number << 32, .has_global_flags = row->has_global_flags};
        for (unsigned word = 0; word < WORDS; word++) {
            add_word(&p, word);
            racing += p.races[word];
        }
        const scenario source = {"random",
                                 .arch = "gfx942",
                                 .body = body_of(&p),
                                 .workgroups = GROUPS,
                                 .descriptor = ".amdhsa_user_sgpr_count 8",
                                 .contents = (const uint32_t[1024]){0}};
        const emu_kernel *kernel = scenario_kernel(&source);
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            const emu_launch_settings settings = {.checks = WC_CHECK_GLOBAL_RACE | WC_CHECK_MISSING_FENCE |
                                                            WC_CHECK_LDS_RACE,
                                                  .jit = chosen_jit(),
                                                  .seed = seed};
            const char *findings = launch_scenario(&source, kernel, WAVES_PER_GROUP, settings);
            CHECK_FALSE(strstr(findings, "which a signal puts first"));
            for (unsigned word = 0; word < WORDS; word++) {
                bool was_found = false;
                for (unsigned byte = 4 * word; byte < 4 * word + 4; byte++)
                    was_found |= strstr(findings, wc_sprintf("memory %u byte", byte)) != NULL;
                CAPTURE(number, seed, word);
                INFO("%s", p.stories[word]);
                CHECK_EQ(was_found, p.races[word]);
            }
        }
    }
    CHECK_GT(racing, PROGRAMS * WORDS / 8);
    CHECK_LT(racing, PROGRAMS * WORDS * 3 / 4);
}
