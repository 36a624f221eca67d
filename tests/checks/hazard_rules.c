/* The hazard rules against LLVM's, both ways, on random sequences: once LLVM has placed its nops the rules
 * must find nothing, and with any of them shortened by one they must find a hazard. */
#include <stdlib.h>
#include <string.h>
#include <wavecheck/wavecheck.h>

#include "arch/hazards.h"
#include "arch/matrix.h"
#include "common/scratch.h"
#include "instruction_pool.h"
#include "support/file.h"
#include "support/process.h"
#include "support/random.h"

WC_SUITE_OPTION(sequence_count, "--sequences", "N", "random sequences for each row of hazard_rules (600)");

typedef struct configuration {
    const char *name, *needs, *arch;
    unsigned wave_size;
    bool replays;
} configuration;

static const configuration configurations[] = {
    {"gfx908", NULL, "gfx908", 64, false},      {"gfx90a", NULL, "gfx90a", 64, false},
    {"gfx90a_xnack", NULL, "gfx90a", 64, true}, {"gfx942", NULL, "gfx942", 64, false},
    {"gfx950", NULL, "gfx950", 64, false},      {"gfx1030", NULL, "gfx1030", 32, false},
    {"gfx1100", NULL, "gfx1100", 32, false},    {"gfx1100_wave64", NULL, "gfx1100", 64, false},
    {"gfx1151", NULL, "gfx1151", 32, false},    {"gfx1201", NULL, "gfx1201", 32, false},
    {"gfx1250", NULL, "gfx1250", 32, false},    {"gfx1031", NULL, "gfx1031", 32, false},
    {"gfx1101", NULL, "gfx1101", 32, false},    {"gfx1102", NULL, "gfx1102", 32, false},
    {"gfx1103", NULL, "gfx1103", 32, false},    {"gfx1150", NULL, "gfx1150", 32, false},
    {"gfx1200", NULL, "gfx1200", 32, false},
};

enum { SEQUENCE_LENGTH = 5, LONGEST_LISTING = 128 };

static const char *write_mir(const configuration *row, const wc_arch *arch, size_t sequences) {
    wc_text mir = {0};
    uint64_t random = wc_random();
    wc_text_printf(&mir, "--- |\n");
    for (size_t i = 0; i < sequences; i++)
        wc_text_printf(&mir, "  define amdgpu_kernel void @k%zu() { ret void }\n", i);
    for (size_t i = 0; i < sequences; i++) {
        wc_text_printf(
            &mir, "...\n---\nname: k%zu\nmachineFunctionInfo: {isEntryFunction: true}\nbody: |\n  bb.0:\n",
            i);
        for (unsigned j = 0; j < SEQUENCE_LENGTH; j++)
            append_random_instruction(&mir, arch, row->wave_size, &random);
        wc_text_printf(&mir, "    S_ENDPGM 0\n");
    }
    write_file("sequences.mir", wc_text_string(&mir));
    wc_text_free(&mir);
    return "sequences.mir";
}

static char *place_nops(const configuration *row, const wc_arch *arch, size_t sequences) {
    wc_error error;
    char *llc = NULL;
    REQUIRE_OK(llc = wc_find_llvm_tool("llc", &error), error);
    wc_defer(free, llc);
    const char *xnack = row->replays ? ",+xnack" : ",-xnack";
    const program_result result =
        RUN_EXPECTING(0, llc, "-mtriple=amdgcn", wc_sprintf("-mcpu=%s", row->arch),
                      wc_sprintf("-mattr=+wavefrontsize%u%s", row->wave_size, xnack), "-asm-verbose=false",
                      "-start-before=post-RA-hazard-rec", write_mir(row, arch, sequences), "-o", "-");
    return wc_sprintf("%s", result.output);
}

typedef struct listing {
    wc_instruction instructions[LONGEST_LISTING];
    size_t count;
    bool has_acc_moves;
} listing;

static bool is_nop(const wc_instruction *instruction) {
    return wc_opcode_is_separator(instruction->opcode);
}

/* Null if there is none. The instruction at `weakened`, if any, is one wait state shorter. */
static const char *first_hazard(const wc_hazard_model *model, const listing *code, size_t weakened) {
    wc_hazard_state state = {0};
    wc_hazard hazard = {0};
    for (size_t i = 0; i < code->count && !wc_hazard_find(model, &state, &code->instructions[i], &hazard);
         i++) {
        wc_instruction next = code->instructions[i];
        if (i != weakened || (strcmp(next.mnemonic, "s_nop") == 0 && next.operands[0].integer-- > 0))
            wc_hazard_advance(model, &state, &next, i);
    }
    wc_hazard_state_free(&state);
    return hazard.rule;
}

static void fail_listing(const listing *code, const char *problem) {
    wc_text text = {0};
    for (size_t i = 0; i < code->count; i++)
        wc_text_printf(&text, "\n%2zu  %s", i, code->instructions[i].text);
    const char *lines = wc_sprintf("%s", wc_text_string(&text));
    wc_text_free(&text);
    FAIL_CHECK("%s:%s", problem, lines);
}

/* LLVM 22 stops looking at the first speed of WMMA that it finds, and so can fall short of its own figures.
 */
static bool mixes_wmmas(const listing *code) {
    const char *seen = NULL;
    for (size_t i = 0; i < code->count; i++) {
        const char *mnemonic = code->instructions[i].mnemonic;
        if (code->instructions[i].unit != WC_UNIT_MATRIX || code->instructions[i].opcode->matrix->is_mfma)
            continue;
        if (seen && strcmp(seen, mnemonic) != 0)
            return true;
        seen = mnemonic;
    }
    return false;
}

/* Nor does it look for hazards of the move that it puts between v_cmpx and a permlane. */
static bool has_own_move(const listing *code) {
    for (size_t i = 0; i + 2 < code->count; i++) {
        const wc_instruction *move = &code->instructions[i];
        if (strcmp(move->mnemonic, "v_mov_b32") == 0 &&
            wc_operands_overlap(&move->operands[0], &move->operands[1]) &&
            wc_starts_with(move[is_nop(move + 1) ? 2 : 1].mnemonic, "v_permlane"))
            return true;
    }
    return false;
}

/* The places where LLVM asks for more than the rule that it cites. */
static bool is_extra_caution(const wc_hazard_model *model, const listing *code, size_t nop) {
    const wc_instruction *next = &code->instructions[nop + 1];
    const bool follows_load = code->instructions[nop - 1].access == WC_ACCESS_LOAD ||
                              (nop > 1 && code->instructions[nop - 2].access == WC_ACCESS_LOAD);
    /* It keeps DPP from a load's result as from a VALU's, and takes a load to LDS for a VALU. */
    if ((next->is_dpp && follows_load) || next->access == WC_ACCESS_LOAD_TO_LDS)
        return true;
    /* It parts a load from one that needs its result, as a wait would in real code. */
    for (unsigned i = 1; next->access == WC_ACCESS_LOAD && follows_load && i < next->explicit_count; i++)
        if (wc_operands_overlap(&code->instructions[nop - 1].operands[0], &next->operands[i]))
            return true;
    /* On gfx908 it goes by the slowest MFMA nearby, whichever registers that one uses. */
    unsigned mfmas = 0;
    for (size_t i = 0; i < nop; i++)
        mfmas += code->instructions[i].unit == WC_UNIT_MATRIX;
    if (code->has_acc_moves && mfmas > 1 &&
        (wc_starts_with(next->mnemonic, "v_accvgpr") || next->unit == WC_UNIT_MATRIX ||
         next->opcode->form == WC_FORM_S_NOP))
        return true;
    /* It waits after rewriting a lane mask whether or not anything reads it. */
    return model->exposes_masks && !wc_instruction_modifier(&code->instructions[nop], "depctr_va_vdst") &&
           strcmp(code->instructions[nop].mnemonic, "s_waitcnt_depctr") == 0;
}

typedef struct agreement {
    size_t sequences, nops, needed;
} agreement;

static void compare(const wc_hazard_model *model, const listing *code, agreement *counts) {
    counts->sequences++;
    const char *alarm = first_hazard(model, code, SIZE_MAX);
    if (alarm && !mixes_wmmas(code) && !has_own_move(code))
        fail_listing(code, wc_sprintf("LLVM does not know that %s", alarm));
    for (size_t i = 0; i < code->count && !alarm; i++) {
        if (!is_nop(&code->instructions[i]))
            continue;
        counts->nops++;
        if (first_hazard(model, code, i))
            counts->needed++;
        else if (!is_extra_caution(model, code, i))
            fail_listing(code, wc_sprintf("no rule needs all of line %zu", i));
    }
}

TEST_CASE_TABLE("hazard_rules", "[calibration]", configurations) {
    wc_error error;
    const wc_arch *arch = NULL;
    REQUIRE_OK(arch = wc_arch_find(row->arch, &error), error);
    uint64_t sequences = 600;
    REQUIRE(!sequence_count || wc_parse_unsigned(sequence_count, 1000000, &sequences));
    enter_scratch_folder();

    const wc_hazard_model model = wc_hazard_model_of(
        arch, row->wave_size, WC_HAZARDS_PRECAUTIONS | (row->replays ? WC_HAZARDS_OF_REPLAYS : 0));
    listing *code = WC_NEW(listing, 1);
    code->has_acc_moves = wc_arch_has(arch, "HazardAccVgprMoves");
    agreement counts = {0};
    for (char *rest = place_nops(row, arch, sequences); rest;) {
        const char *line = strsep(&rest, "\n");
        if (line[0] != '\t' || line[1] == '.')
            continue;
        wc_instruction *instruction = &code->instructions[code->count++];
        if (code->count == LONGEST_LISTING ||
            !wc_instruction_parse(line + 1, row->wave_size, instruction, &error))
            FAIL("cannot take `%s`", line);
        if (strcmp(instruction->mnemonic, "s_endpgm") == 0) {
            compare(&model, code, &counts);
            code->count = 0;
        }
    }
    SUCCEED("%zu of %zu nops are needed", counts.needed, counts.nops);
    CHECK_EQ(counts.sequences, sequences);
    CHECK_EQ(counts.needed > 0, model.rule_count > 0);
}
