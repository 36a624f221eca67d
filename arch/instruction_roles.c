/* Applies an opcode's roles to the operands and modifiers of one instruction. */
#include "instruction_roles.h"

#include <string.h>

#include "support/memory.h"

static bool has(const wc_instruction *instruction, const char *modifier) {
    return wc_instruction_modifier(instruction, modifier);
}

static wc_cache_policy cache_policy_of(const wc_instruction *instruction) {
    static const char *const scopes[] = {[WC_SCOPE_CU] = "SCOPE_CU",
                                         [WC_SCOPE_SE] = "SCOPE_SE",
                                         [WC_SCOPE_DEVICE] = "SCOPE_DEV",
                                         [WC_SCOPE_SYSTEM] = "SCOPE_SYS"};
    wc_cache_policy policy = {.glc = has(instruction, "glc"),
                              .slc = has(instruction, "slc"),
                              .dlc = has(instruction, "dlc"),
                              .scc = has(instruction, "scc"),
                              .sc0 = has(instruction, "sc0"),
                              .sc1 = has(instruction, "sc1"),
                              .nt = has(instruction, "nt")};
    const wc_modifier *scope = wc_instruction_modifier(instruction, "scope");
    for (unsigned i = 0; scope && i < WC_COUNT(scopes); i++)
        if (wc_span_equals(scope->value, scopes[i]))
            policy.scope = i;
    return policy;
}

/* Each generation spells "return the old value" in its own way. */
static bool asks_for_return(const wc_instruction *instruction) {
    const wc_modifier *hint = wc_instruction_modifier(instruction, "th");
    return instruction->cache_policy.glc || instruction->cache_policy.sc0 ||
           (hint && memmem(hint->value.start, hint->value.length, "RETURN", strlen("RETURN")));
}

static wc_access access_of(const wc_instruction *instruction) {
    const wc_access access = instruction->opcode->access;
    if (access == WC_ACCESS_LOAD && has(instruction, "lds"))
        return WC_ACCESS_LOAD_TO_LDS;
    return access == WC_ACCESS_ATOMIC && asks_for_return(instruction) ? WC_ACCESS_ATOMIC_RETURN : access;
}

typedef struct roles {
    unsigned results; /* how many leading operands are written */
    bool reads_results;
    wc_implicit reads, writes;
} roles;

/* A scalar instruction's flag is SCC. A VALU's is an operand, or VCC if the text has too few for that. */
static void add_operation_roles(const wc_opcode *opcode, unsigned operands, roles *found) {
    const wc_operation *operation = opcode->operation;
    const bool flag_in = operation->flags & WC_FLAG_IN, flag_out = operation->flags & WC_FLAG_OUT;
    found->results = operation->result != WC_TYPE_none;
    if (opcode->unit == WC_UNIT_SALU) {
        found->reads |= flag_in ? WC_IMPLICIT_SCC : 0;
        found->writes |= flag_out ? WC_IMPLICIT_SCC : 0;
        return;
    }
    const unsigned values = found->results + wc_operation_source_count(operation) - opcode->reads_results;
    if (flag_out && operands > values)
        found->results++;
    else if (flag_out && !(found->writes & WC_IMPLICIT_EXEC)) /* from gfx10 on, v_cmpx writes EXEC alone */
        found->writes |= WC_IMPLICIT_VCC;
    if (flag_in && operands <= values + flag_out)
        found->reads |= WC_IMPLICIT_VCC;
}

static void add_access_roles(const wc_instruction *instruction, roles *found) {
    const wc_access access = instruction->access;
    if (access == WC_ACCESS_LOAD || access == WC_ACCESS_ATOMIC_RETURN)
        found->results = 1;
    if (access == WC_ACCESS_ATOMIC_RETURN)
        found->reads_results = instruction->unit == WC_UNIT_BUFFER || instruction->unit == WC_UNIT_SMEM;
    if (access == WC_ACCESS_LOAD_TO_LDS && !instruction->opcode->is_asynchronous)
        found->reads |= WC_IMPLICIT_M0;
}

/* Marks the explicit operands in [first, end), and adds the implicit registers to those of `all`. */
static void mark_operands(wc_instruction *instruction, const wc_opcode *opcode, unsigned first, unsigned end,
                          roles *all) {
    roles found = {opcode->results, opcode->reads_results, opcode->implicit_reads, opcode->implicit_writes};
    if (opcode->operation)
        add_operation_roles(opcode, end - first, &found);
    add_access_roles(instruction, &found);
    for (unsigned i = first; i < end; i++) {
        instruction->operands[i].written = i - first < found.results;
        instruction->operands[i].read =
            i - first >= found.results || found.reads_results || opcode->merges_result;
    }
    if (instruction->access == WC_ACCESS_LOAD && opcode->half && first < end)
        instruction->operands[first].half = opcode->half;
    all->reads |= found.reads;
    all->writes |= found.writes;
}

static void add_implicit_operands(wc_instruction *instruction, const roles *all, unsigned wave_size) {
    const struct {
        wc_implicit which;
        uint16_t first, count;
    } registers[WC_MAX_IMPLICIT_OPERANDS] = {
        {WC_IMPLICIT_EXEC, WC_SGPR_EXEC, (uint16_t)(wave_size / 32)},
        {WC_IMPLICIT_VCC, WC_SGPR_VCC, (uint16_t)(wave_size / 32)},
        {WC_IMPLICIT_SCC, WC_SGPR_SCC, 1},
        {WC_IMPLICIT_M0, WC_SGPR_M0, 1},
    };
    for (size_t i = 0; i < WC_COUNT(registers); i++)
        if ((all->reads | all->writes) & registers[i].which)
            instruction->operands[instruction->operand_count++] = (wc_operand){
                .kind = WC_OPERAND_SGPR,
                .first = registers[i].first,
                .count = registers[i].count,
                .read = all->reads & registers[i].which,
                .written = all->writes & registers[i].which,
                .implicit = true,
                .text = {"", 0},
            };
}

void wc_instruction_assign_roles(wc_instruction *instruction, unsigned wave_size) {
    const wc_opcode *opcode = instruction->opcode;
    instruction->cache_policy = cache_policy_of(instruction);
    instruction->access = access_of(instruction);
    roles all = {.reads = wc_unit_is_scalar(opcode->unit) || opcode->ignores_exec ? 0 : WC_IMPLICIT_EXEC};
    const unsigned split = instruction->dual_opcode ? instruction->dual_operand : instruction->explicit_count;
    mark_operands(instruction, opcode, 0, split, &all);
    if (instruction->dual_opcode)
        mark_operands(instruction, instruction->dual_opcode, split, instruction->explicit_count, &all);
    add_implicit_operands(instruction, &all, wave_size);
}
