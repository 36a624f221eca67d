/* The functions of a module, decoded and lowered as they are first reached. */
#include "decode/code.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "decode/disassembler.h"
#include "decode/routine.h"
#include "machine/entry.h"
#include "support/memory.h"
#include "support/text.h"

/* Starting the disassembler costs as much as decoding about this many bytes, so a small function brings its
 * neighbours along: they are often its callees, or the next kernels to run. */
enum { BATCH_BYTES = 16 * 1024 };

typedef struct slot {
    bool is_decoded;
    WC_LIST(emu_line) lines;
} slot;

struct emu_code_version {
    struct emu_code *code;
    unsigned wave_size;
    emu_listener preparers[EMU_MAX_LISTENERS];
    struct emu_code_version *older;
    _Atomic(emu_routine *) routines[]; /* one for each function; null until it is reached */
};

struct emu_code {
    const emu_module *module;
    pthread_mutex_t lock;
    slot *slots[2]; /* for wave32 and wave64: one for each function */
    emu_code_version *newest;
};

/* The functions [first, end) that one run of the disassembler covers. */
typedef struct batch {
    const emu_function *functions;
    slot *slots;
    size_t first, end;
} batch;

struct emu_code *emu_code_create(const emu_module *module) {
    struct emu_code *code = wc_calloc(1, sizeof *code);
    code->module = module;
    pthread_mutex_init(&code->lock, NULL);
    for (size_t i = 0; i < WC_COUNT(code->slots); i++)
        code->slots[i] = wc_calloc(module->function_count, sizeof(slot));
    return code;
}

static void drop_lines(slot *function) {
    for (size_t i = 0; i < function->lines.count; i++)
        free(function->lines.items[i].text);
    free(function->lines.items);
    function->lines.items = NULL;
    function->lines.count = function->lines.capacity = 0;
}

static void free_with_copies(emu_routine *routine) {
    while (routine) {
        emu_routine *copy = routine->next_copy;
        emu_routine_free(routine);
        routine = copy;
    }
}

void emu_code_free(struct emu_code *code) {
    if (!code)
        return;
    const size_t functions = code->module->function_count;
    for (size_t i = 0; i < WC_COUNT(code->slots); i++) {
        for (size_t function = 0; function < functions; function++)
            drop_lines(&code->slots[i][function]);
        free(code->slots[i]);
    }
    while (code->newest) {
        emu_code_version *version = code->newest;
        code->newest = version->older;
        for (size_t function = 0; function < functions; function++)
            free_with_copies(version->routines[function]);
        free(version);
    }
    pthread_mutex_destroy(&code->lock);
    free(code);
}

static bool holds(const emu_function *function, uint64_t address) {
    return address - function->address < function->size;
}

static void file_line(void *context, uint64_t address, const char *text) {
    const batch *decoding = context;
    for (size_t i = decoding->first; i < decoding->end && decoding->functions[i].address <= address; i++)
        if (holds(&decoding->functions[i], address))
            WC_PUSH(&decoding->slots[i].lines, (emu_line){address, wc_strdup(text)});
}

static uint64_t span_of(const emu_function *functions, size_t first, size_t last) {
    return functions[last].address + functions[last].size - functions[first].address;
}

static bool decode(struct emu_code *code, unsigned wave_size, size_t index, uint64_t batch_bytes,
                   wc_error *error) {
    const emu_function *functions = code->module->functions;
    slot *slots = code->slots[wave_size == 64];
    batch decoding = {functions, slots, index, index + 1};
    while (decoding.first > 0 && !slots[decoding.first - 1].is_decoded &&
           span_of(functions, decoding.first - 1, index) <= batch_bytes)
        decoding.first--;
    while (decoding.end < code->module->function_count && !slots[decoding.end].is_decoded &&
           span_of(functions, decoding.first, decoding.end) <= batch_bytes)
        decoding.end++;

    const uint64_t start = functions[decoding.first].address;
    uint64_t end = start;
    for (size_t i = decoding.first; i < decoding.end; i++)
        end = WC_MAX(end, functions[i].address + functions[i].size);
    if (end > start && !emu_disassemble(code->module, wave_size, start, end, file_line, &decoding, error))
        /* The bytes that broke the disassembler may be a neighbour's. */
        return decoding.end - decoding.first > 1 && decode(code, wave_size, index, 0, error);
    for (size_t i = decoding.first; i < decoding.end; i++)
        slots[i].is_decoded = true;
    return true;
}

static emu_routine *lower(struct emu_code *code, unsigned wave_size, size_t index, uint64_t batch_bytes,
                          wc_error *error) {
    const slot *function = &code->slots[wave_size == 64][index];
    if (!function->is_decoded && !decode(code, wave_size, index, batch_bytes, error))
        return NULL;
    return emu_routine_create(code->module, &code->module->functions[index], wave_size, function->lines.items,
                              function->lines.count, NULL);
}

emu_code_version *emu_code_version_of(const emu_module *module, unsigned wave_size,
                                      const emu_listener *listeners) {
    struct emu_code *code = module->code;
    emu_listener preparers[EMU_MAX_LISTENERS] = {0}, *next = preparers;
    for (; listeners && listeners->observer; listeners++)
        if (listeners->observer->prepare)
            *next++ = *listeners;
    pthread_mutex_lock(&code->lock);
    emu_code_version *version = code->newest;
    while (version &&
           (version->wave_size != wave_size || memcmp(version->preparers, preparers, sizeof preparers) != 0))
        version = version->older;
    if (!version) {
        version = wc_calloc(1, sizeof *version + module->function_count * sizeof *version->routines);
        version->code = code;
        version->wave_size = wave_size;
        memcpy(version->preparers, preparers, sizeof preparers);
        version->older = code->newest;
        code->newest = version;
    }
    pthread_mutex_unlock(&code->lock);
    return version;
}

static const emu_routine *make_ready(emu_code_version *version, size_t index, wc_error *error) {
    pthread_mutex_lock(&version->code->lock);
    emu_routine *routine = version->routines[index];
    if (!routine && (routine = lower(version->code, version->wave_size, index, BATCH_BYTES, error))) {
        EMU_NOTIFY(version->preparers, prepare, routine);
        version->routines[index] = routine;
    }
    pthread_mutex_unlock(&version->code->lock);
    return routine;
}

static emu_routine *find_copy(const emu_routine *original, uint32_t setting) {
    emu_routine *copy = original->next_copy;
    while (copy && copy->settings[0].assumed != setting)
        copy = copy->next_copy;
    return copy;
}

static const emu_routine *copy_for(emu_code_version *version, size_t index, uint32_t setting) {
    emu_routine *original = version->routines[index], *copy = find_copy(original, setting);
    if (copy)
        return copy;
    pthread_mutex_lock(&version->code->lock);
    if (!(copy = find_copy(original, setting))) {
        const slot *function = &version->code->slots[version->wave_size == 64][index];
        copy = emu_routine_create(original->module, original->function, version->wave_size,
                                  function->lines.items, function->lines.count, &setting);
        EMU_NOTIFY(version->preparers, prepare, copy);
        copy->next_copy = original->next_copy;
        original->next_copy = copy;
    }
    pthread_mutex_unlock(&version->code->lock);
    return copy;
}

static int compare_function(const void *key, const void *element) {
    const uint64_t address = *(const uint64_t *)key;
    const emu_function *function = element;
    if (holds(function, address))
        return 0;
    return address < function->address ? -1 : 1;
}

const emu_op *emu_code_find(emu_code_version *version, uint64_t address, uint32_t setting,
                            emu_finding_kind *kind, wc_error *error) {
    const emu_module *module = version->code->module;
    const emu_function *found =
        module->function_count
            ? bsearch(&address, module->functions, module->function_count, sizeof *found, compare_function)
            : NULL;
    *kind = EMU_STRAY_ACCESS;
    if (!found) {
        wc_error_set(error, "a jump to 0x%" PRIx64 ", which is in no function of the code object", address);
        return NULL;
    }
    const size_t index = (size_t)(found - module->functions);
    const emu_routine *routine = version->routines[index];
    if (!routine && !(routine = make_ready(version, index, error))) {
        *kind = EMU_NOT_MODELLED;
        wc_error_prefix(error, "cannot decode %s", found->name);
        return NULL;
    }
    const emu_op *op = emu_routine_op_at(routine, address);
    if (!op)
        wc_error_set(error, "a jump to 0x%" PRIx64 ", where no instruction of %s starts", address,
                     found->name);
    else if (!emu_op_suits(routine, op, setting))
        return copy_for(version, index, setting)->ops + (op - routine->ops);
    return op;
}

/* A function that is no kernel is taken to serve the first. */
static unsigned wave_size_of(const emu_module *module, const emu_function *function) {
    for (size_t i = 0; i < module->kernels.count; i++)
        if (module->kernels.items[i].entry == function->address)
            return module->kernels.items[i].wave_size;
    return module->kernels.items[0].wave_size;
}

static void survey_descriptors(const emu_module *module, emu_survey_visitor *visit, void *context) {
    for (size_t i = 0; i < module->kernels.count; i++) {
        wc_error refusal;
        if (emu_entry_is_modelled(&module->kernels.items[i], &refusal))
            continue;
        char *text = wc_format("the descriptor of %s", module->kernels.items[i].name);
        visit(context, NULL, text, refusal.message);
        free(text);
    }
}

/* What follows a word that LLVM rejects may be its operands, so the rest of that block is no further cause.
 */
static void survey_routine(const emu_routine *routine, emu_survey_visitor *visit, void *context) {
    const emu_basic_block *out_of_step = NULL;
    for (const emu_op *op = routine->ops; op < routine->ops + routine->op_count; op++) {
        const wc_instruction *instruction = op->instruction;
        const char *refusal = op->kind == EMU_OP_refusal ? op->plan.refusal : op->caveat;
        if (!refusal || op->block != out_of_step)
            visit(context, instruction->opcode->name, instruction->text, refusal);
        if (instruction->text[0] == '.')
            out_of_step = op->block;
    }
}

bool emu_code_survey(const emu_module *module, emu_survey_visitor *visit, void *context, wc_error *error) {
    survey_descriptors(module, visit, context);
    struct emu_code *code = emu_code_create(module);
    bool decoded = true;
    for (size_t index = 0; index < module->function_count && decoded; index++) {
        const unsigned wave_size = wave_size_of(module, &module->functions[index]);
        emu_routine *routine = lower(code, wave_size, index, 64 * (uint64_t)BATCH_BYTES, error);
        decoded = routine;
        if (routine)
            survey_routine(routine, visit, context);
        emu_routine_free(routine);
        drop_lines(&code->slots[wave_size == 64][index]);
    }
    emu_code_free(code);
    return decoded;
}
