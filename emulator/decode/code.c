/* The functions of a module, decoded and lowered as they are first reached. */
#include "decode/code.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "checks/checks.h"
#include "decode/disassembler.h"
#include "decode/routine.h"
#include "support/memory.h"

/* Starting the disassembler costs as much as decoding about this many bytes, so a small function brings its
 * neighbours along: they are often its callees, or the next kernels to run. */
enum { BATCH_BYTES = 16 * 1024 };

typedef enum stage { UNTOUCHED, DECODED, LOWERED, CHECKABLE } stage;

typedef struct slot {
    _Atomic stage stage;
    WC_LIST(emu_line) lines; /* while DECODED */
    emu_routine *routine;
} slot;

struct emu_code {
    const emu_module *module;
    pthread_mutex_t lock;
    slot *slots[2]; /* for wave32 and wave64: one for each function */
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

void emu_code_free(struct emu_code *code) {
    if (!code)
        return;
    for (size_t i = 0; i < WC_COUNT(code->slots); i++) {
        for (size_t function = 0; function < code->module->function_count; function++) {
            drop_lines(&code->slots[i][function]);
            emu_routine_free(code->slots[i][function].routine);
        }
        free(code->slots[i]);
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
    while (decoding.first > 0 && slots[decoding.first - 1].stage == UNTOUCHED &&
           span_of(functions, decoding.first - 1, index) <= batch_bytes)
        decoding.first--;
    while (decoding.end < code->module->function_count && slots[decoding.end].stage == UNTOUCHED &&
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
        slots[i].stage = DECODED;
    return true;
}

static emu_routine *lower(struct emu_code *code, unsigned wave_size, size_t index, uint64_t batch_bytes,
                          wc_error *error) {
    const slot *function = &code->slots[wave_size == 64][index];
    if (function->stage == UNTOUCHED && !decode(code, wave_size, index, batch_bytes, error))
        return NULL;
    return emu_routine_create(code->module, &code->module->functions[index], wave_size, function->lines.items,
                              function->lines.count);
}

static bool make_ready(const emu_launch *launch, unsigned wave_size, size_t index, wc_error *error) {
    struct emu_code *code = launch->kernel->module->code;
    slot *function = &code->slots[wave_size == 64][index];
    if (function->stage < LOWERED) {
        function->routine = lower(code, wave_size, index, BATCH_BYTES, error);
        if (!function->routine)
            return false;
        drop_lines(function);
        if (launch->mutation)
            emu_mutation_visit(launch->mutation, function->routine);
        function->stage = LOWERED;
    }
    if (launch->checks && function->stage < CHECKABLE) {
        emu_check_prepare(function->routine);
        function->stage = CHECKABLE;
    }
    return true;
}

static int compare_function(const void *key, const void *element) {
    const uint64_t address = *(const uint64_t *)key;
    const emu_function *function = element;
    if (holds(function, address))
        return 0;
    return address < function->address ? -1 : 1;
}

const emu_op *emu_code_find(const emu_launch *launch, unsigned wave_size, uint64_t address,
                            emu_finding_kind *kind, wc_error *error) {
    const emu_module *module = launch->kernel->module;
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
    const slot *function = &module->code->slots[wave_size == 64][index];
    if (function->stage < (launch->checks ? CHECKABLE : LOWERED)) {
        pthread_mutex_lock(&module->code->lock);
        const bool ready = make_ready(launch, wave_size, index, error);
        pthread_mutex_unlock(&module->code->lock);
        if (!ready) {
            *kind = EMU_NOT_MODELLED;
            wc_error_prefix(error, "cannot decode %s", found->name);
            return NULL;
        }
    }
    const emu_op *op = emu_routine_op_at(function->routine, address);
    if (!op)
        wc_error_set(error, "a jump to 0x%" PRIx64 ", where no instruction of %s starts", address,
                     found->name);
    return op;
}

bool emu_code_survey(const emu_kernel *any_kernel, emu_survey_visitor *visit, void *context,
                     wc_error *error) {
    const emu_module *module = any_kernel->module;
    const unsigned wave_size = emu_kernel_allocation(any_kernel).wave_size;
    struct emu_code *code = emu_code_create(module); /* its own, so that no routine is kept for long */
    bool decoded = true;
    for (size_t index = 0; index < module->function_count && decoded; index++) {
        emu_routine *routine = lower(code, wave_size, index, 64 * (uint64_t)BATCH_BYTES, error);
        decoded = routine;
        for (size_t i = 0; routine && i < routine->op_count; i++) {
            const emu_op *op = &routine->ops[i];
            visit(context, op->instruction->mnemonic, op->instruction->text, emu_op_refusal(op));
        }
        emu_routine_free(routine);
        drop_lines(&code->slots[wave_size == 64][index]);
    }
    emu_code_free(code);
    return decoded;
}
