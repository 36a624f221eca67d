/* Lists the mutants of the instructions that run, or puts one mutant into the code. */
#include "emulator/mutation.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "checks/checks.h"
#include "mutation/mutants.h"
#include "support/file.h"
#include "support/memory.h"
#include "support/random.h"

/* A routine is known by its text, since a generated one has no lasting name or address. */
typedef struct mutant_id {
    uint64_t routine, op, index, random, used_bits;
} mutant_id;

struct emu_mutation {
    int list; /* -1 when injecting */
    atomic_uint_fast64_t instructions;
    mutant_id id;
};

/* Stands between the engine and an operation's own handler. Control handlers need the operation's true
 * address and plan, so this hangs from its instruction instead. */
typedef struct interposer {
    wc_instruction instruction;
    emu_handler *run;
    emu_mutant mutant;
    struct emu_mutation *mutation;
    const emu_routine *routine;
    uint64_t routine_hash;
    bool counts_wait_states;
    atomic_uint effects_listed;
} interposer;

static bool parse_id(const char *spec, mutant_id *id) {
    uint64_t *fields[] = {&id->routine, &id->op, &id->index, &id->random, &id->used_bits};
    for (size_t i = 0; i < WC_COUNT(fields); i++) {
        char *end = NULL;
        *fields[i] = strtoull(spec, &end, 16);
        if (end == spec || *end != (i + 1 < WC_COUNT(fields) ? '.' : '\0'))
            return false;
        spec = end + 1;
    }
    return true;
}

struct emu_mutation *emu_mutation_open(const char *spec, wc_error *error) {
    struct emu_mutation *mutation = wc_calloc(1, sizeof *mutation);
    mutation->list = -1;
    if (wc_starts_with(spec, "list:")) {
        const char *path = spec + strlen("list:");
        mutation->list = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
        if (mutation->list >= 0)
            return mutation;
        wc_error_set(error, "cannot write the list of mutants to %s: %s", path, strerror(errno));
    } else if (parse_id(spec, &mutation->id)) {
        return mutation;
    } else {
        wc_error_set(error, "\"%s\" is not a mutant; `wavecheck mutate` prints their names", spec);
    }
    free(mutation);
    return NULL;
}

void emu_mutation_free(struct emu_mutation *mutation) {
    if (mutation && mutation->list >= 0)
        close(mutation->list);
    free(mutation);
}

static interposer *interposer_of(const emu_op *op) {
    return (interposer *)op->instruction;
}

static interposer *interpose(emu_routine *routine, emu_op *op, emu_handler *run) {
    interposer *between = emu_routine_alloc(routine, sizeof *between);
    between->instruction = *op->instruction;
    between->run = op->run;
    op->instruction = &between->instruction;
    op->run = run;
    return between;
}

enum { HAS_RUN = 1U << 31, HAS_EFFECT = 1U << 30 };

/* A fault in an instruction that does nothing is no fault: a wait with nothing to wait for, the barrier of a
 * lone wave, s_nop as mere padding, a vector instruction with no active lane. For a wait, the counters that
 * it needs. */
static unsigned effects_of(const emu_wave *wave, const interposer *between) {
    const wc_instruction *instruction = &between->instruction;
    if (instruction->unit == WC_UNIT_CONTROL && wc_starts_with(instruction->mnemonic, "s_wait"))
        return HAS_EFFECT | (wave->check ? emu_check_stalled_on(wave) : HAS_EFFECT - 1);
    if (instruction->unit == WC_UNIT_CONTROL && wc_starts_with(instruction->mnemonic, "s_barrier"))
        return wave->group->wave_count > 1 ? HAS_EFFECT : 0;
    if (instruction->unit == WC_UNIT_CONTROL && strcmp(instruction->mnemonic, "s_nop") == 0)
        return between->counts_wait_states ? HAS_EFFECT : 0;
    const bool is_scalar = instruction->unit == WC_UNIT_CONTROL || instruction->unit == WC_UNIT_SALU ||
                           instruction->unit == WC_UNIT_SMEM;
    return is_scalar || emu_exec(wave) ? HAS_EFFECT : 0;
}

/* One write, so that the lines of threads and processes do not mix. */
static void write_lines(const struct emu_mutation *mutation, wc_text *lines) {
    if (!wc_write_all(mutation->list, wc_text_string(lines), lines->length))
        wc_panic("cannot write the list of mutants: %s", strerror(errno));
    wc_text_free(lines);
}

/* How wide the result that `op` has just written is. The bits above a lane number or a truth value are mostly
 * masked off or ignored, so flipping one would show nothing. */
static unsigned used_bits_of(const emu_wave *wave, const emu_op *op) {
    const wc_operand *result = &op->instruction->operands[0];
    uint32_t used = 0;
    const bool is_vector =
        result->written && (result->kind == WC_OPERAND_VGPR || result->kind == WC_OPERAND_AGPR);
    for (uint64_t left = is_vector ? emu_exec(wave) : 0; left; left &= left - 1)
        for (unsigned i = 0; i < result->count; i++)
            used |= wave->v[emu_row_of(result) + i][__builtin_ctzll(left)];
    return used ? 32 - (unsigned)__builtin_clz(used) : 32;
}

static void list_mutants(const emu_wave *wave, const emu_op *op, unsigned effects) {
    const interposer *between = interposer_of(op);
    const uint64_t random =
        (uint32_t)wc_mix64(wave->group->launch->seed + between->routine_hash + op->address);
    emu_mutant_list mutants;
    const unsigned used_bits = used_bits_of(wave, op);
    emu_mutants_of(between->routine, op, random, used_bits, &mutants);
    wc_text lines = {0};
    for (unsigned i = 0; i < mutants.count; i++) {
        const emu_mutant *mutant = &mutants.items[i];
        wc_text_printf(&lines, "%" PRIx64 ".%tx.%x.%" PRIx64 ".%x\t%s\t%s\t%s+0x%" PRIx64 "\t%s\t%s\n",
                       between->routine_hash, op - between->routine->ops, i, random, used_bits, mutant->kind,
                       effects & (mutant->counters ? mutant->counters : HAS_EFFECT) ? "live" : "idle",
                       between->routine->function->name, op->address - between->routine->function->address,
                       op->instruction->text, mutant->change);
    }
    write_lines(between->mutation, &lines);
}

static void run_listing(emu_wave *wave, const emu_op *op) {
    interposer *between = interposer_of(op);
    const unsigned effects = HAS_RUN | effects_of(wave, between);
    between->run(wave, op);
    if (effects & ~atomic_load_explicit(&between->effects_listed, memory_order_relaxed) &&
        effects & ~atomic_fetch_or(&between->effects_listed, effects))
        list_mutants(wave, op, effects);
    /* Tells how long a mutant may run before it counts as endless. */
    const uint64_t count =
        atomic_fetch_add_explicit(&between->mutation->instructions, 1, memory_order_relaxed) + 1;
    if ((count & (count - 1)) == 0) {
        wc_text line = {0};
        wc_text_printf(&line, "instructions\t%" PRIu64 "\n", count);
        write_lines(between->mutation, &line);
    }
}

static void run_nothing(emu_wave *wave, const emu_op *op) {
    (void)wave, (void)op;
}

static void flip_lowest_bit(emu_wave *wave, const wc_operand *operand) {
    if (operand->kind == WC_OPERAND_SGPR)
        wave->s[operand->first] ^= 1;
    for (unsigned lane = 0; operand->kind != WC_OPERAND_SGPR && lane < wave->lanes; lane++)
        wave->v[emu_row_of(operand)][lane] ^= 1;
}

static void run_flipping_source(emu_wave *wave, const emu_op *op) {
    const interposer *between = interposer_of(op);
    const wc_operand *source = &op->instruction->operands[between->mutant.operand];
    flip_lowest_bit(wave, source);
    between->run(wave, op);
    if (!wc_operands_overlap(source, &op->instruction->operands[0]))
        flip_lowest_bit(wave, source);
}

static void run_flipping_result(emu_wave *wave, const emu_op *op) {
    const interposer *between = interposer_of(op);
    uint64_t active = emu_exec(wave);
    between->run(wave, op);
    if (!active)
        return;
    for (unsigned skip = between->mutant.lane % (unsigned)__builtin_popcountll(active); skip; skip--)
        active &= active - 1;
    const unsigned lane = (unsigned)__builtin_ctzll(active), bit = between->mutant.bit;
    const wc_operand *result = &op->instruction->operands[0];
    if (result->kind == WC_OPERAND_SGPR)
        wave->s[result->first + lane / 32] ^= 1U << lane % 32;
    else
        wave->v[emu_row_of(result) + bit / 32][lane] ^= 1U << bit % 32;
}

/* With no mnemonic, it is not even a wait state. */
static void remove_op(emu_op *op) {
    static const wc_instruction nothing = {.text = "(dropped)", .unit = WC_UNIT_OTHER};
    op->instruction = &nothing;
    op->run = run_nothing;
    op->transfers_control = false;
}

/* Half a barrier would only hang. */
static void remove_barrier_wait(const emu_routine *routine, emu_op *signal) {
    for (emu_op *op = signal; op < routine->ops + routine->op_count; op++) {
        if (strcmp(op->instruction->mnemonic, "s_barrier_wait") == 0) {
            remove_op(op);
            return;
        }
    }
}

static void inject(emu_routine *routine, emu_op *op, const emu_mutant *mutant) {
    switch (mutant->action) {
    case EMU_MUTANT_REWRITE: emu_lower_text(routine, op, mutant->change); break;
    case EMU_MUTANT_SILENCE: op->run = run_nothing; break;
    case EMU_MUTANT_FLIP_SOURCE: interpose(routine, op, run_flipping_source)->mutant = *mutant; break;
    case EMU_MUTANT_FLIP_RESULT: interpose(routine, op, run_flipping_result)->mutant = *mutant; break;
    case EMU_MUTANT_REMOVE:
        if (strcmp(op->instruction->mnemonic, "s_barrier_signal") == 0)
            remove_barrier_wait(routine, op);
        remove_op(op);
        break;
    }
}

void emu_mutation_visit(struct emu_mutation *mutation, emu_routine *routine) {
    uint64_t hash = wc_hash_string(routine->wave_size, routine->function->name);
    for (size_t i = 0; i < routine->op_count; i++)
        hash = wc_hash_string(hash, routine->ops[i].instruction->text);

    const bool counts_wait_states = wc_arch_has(routine->module->arch, "HazardWaitStates");
    for (size_t i = 0; mutation->list >= 0 && i < routine->op_count; i++) {
        interposer *between = interpose(routine, &routine->ops[i], run_listing);
        between->mutation = mutation;
        between->routine = routine;
        between->routine_hash = hash;
        between->counts_wait_states = counts_wait_states;
    }
    const mutant_id *id = &mutation->id;
    if (mutation->list >= 0 || id->routine != hash || id->op >= routine->op_count)
        return;
    emu_mutant_list mutants;
    emu_mutants_of(routine, &routine->ops[id->op], id->random, (unsigned)id->used_bits, &mutants);
    if (id->index < mutants.count)
        inject(routine, &routine->ops[id->op], &mutants.items[id->index]);
}
