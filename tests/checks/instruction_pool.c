#include "instruction_pool.h"

#include <stdlib.h>

#include "support/memory.h"
#include "support/random.h"

/* %v4, %a4 and %s4 are four registers of a file, %x4 those of an accumulator, %m a lane mask, %c and %e as
 * much of VCC and EXEC as the wave has, %w its size, %d the result of a WMMA, %k the suffix of an MFMA, and
 * %= the first operand again. */
#define EXEC ", implicit $exec"
#define MODE ", implicit $mode" EXEC
#define MFMA(name, result, a, b) \
    "%x" #result " = V_MFMA_" name "_%k %v" #a ", %v" #b ", %x" #result ", 0, 0, 0" MODE

static const struct {
    const char *needs, *text;
} pool[] = {
    {.text = "%v1 = V_MOV_B32_e32 %v1" EXEC},
    {.text = "%v1 = V_MOV_B32_e32 %s1" EXEC},
    {.text = "%v1 = V_XOR_B32_e32 %v1, %v1" EXEC},
    {.text = "$vgpr100 = V_MOV_B32_e32 0" EXEC},
    {.text = "%v1 = V_RCP_F32_e32 %v1" MODE},
    {.text = "%v2 = V_SQRT_F64_e32 %v2" MODE},
    {.text = "%v2 = V_FMA_F64_e64 0, %v2, 0, %v2, 0, %v2, 0, 0" MODE},
    {.text = "%v1 = V_MOV_B32_dpp %=, %v1, 273, 15, 15, 0" EXEC},
    {.text = "%m = V_CMP_EQ_U32_e64 %v1, %v1" EXEC},
    {.text = "V_CMP_EQ_U32_e32 %v1, %v1, implicit-def $vcc" EXEC},
    {.text = "%v1 = V_CNDMASK_B32_e32 %v1, %v1, implicit $vcc" EXEC},
    {.text = "%v1 = V_CNDMASK_B32_e64 0, %v1, 0, %v1, %m" EXEC},
    {.text = "%v1 = V_DIV_FMAS_F32_e64 0, %v1, 0, %v1, 0, %v1, 0, 0, implicit $mode, implicit $vcc" EXEC},
    {.text = "%s1 = V_READFIRSTLANE_B32 %v1" EXEC},
    {.text = "%s1 = V_READLANE_B32 %v1, %s1"},
    {.text = "%v1 = V_WRITELANE_B32 0, %s1, %="},
    {.text = "%s1 = S_MOV_B32 %s1"},
    {.text = "%s1 = S_MOV_B32 0"},
    {.text = "%c = S_MOV_B%w 0"},
    {.text = "%m = S_MOV_B%w %c"},
    {.text = "%e = S_MOV_B%w -1"},
    {.text = "$m0 = S_MOV_B32 0"},
    {.text = "%s1 = S_LOAD_DWORD_IMM %s2, 0, 0"},
    {.text = "%v1 = GLOBAL_LOAD_DWORD_SADDR %s2, %v1, 0, 0" EXEC},
    {.text = "GLOBAL_STORE_DWORDX4 %v2, %v4, 0, 0" EXEC},
    {.text = "BUFFER_STORE_DWORDX4_OFFEN %v4, %v1, %s4, %s1, 0, 0, 0" EXEC},
    {.text = "%v1 = DS_READ_B32_gfx9 %v1, 0, 0" EXEC},
    {.text = "DS_WRITE_B32_gfx9 %v1, %v1, 0, 0" EXEC},
    {"HazardWaitStates", .text = "%m = V_CMPX_EQ_U32_e64 %v1, %v1, implicit-def $exec" EXEC},
    {"HazardWaitStates", .text = "%v1 = V_MOV_B32_sdwa 0, %v1, 0, 5, 0, 6" EXEC},
    {"HazardMfmaResults", .text = "%v1 = V_MAD_U16_gfx9_e64 8, %v1, 0, %v1, 0, %v1, 0, 0" EXEC},
    {"HazardWaitStates", .text = "%v1 = V_DOT4_I32_I8 8, %v1, 8, %v1, 8, %v1, 0, 0, 0" EXEC},
    {"HazardWaitStates", .text = "%v1 = V_DOT4_U32_U8 8, %v1, 8, %v1, 8, %v1, 0, 0, 0" EXEC},
    {"HazardWaitStates", .text = "S_SETREG_B32 %s1, 1, implicit-def $mode, implicit $mode"},
    {"HazardWaitStates", .text = "%s1 = S_GETREG_B32 1, implicit $mode"},
    {"HazardWaitStates", .text = "BUFFER_STORE_DWORDX4_OFFEN %v4, %v1, %s4, 0, 0, 0, 0" EXEC},
    {"HasGlobalLoadLds", .text = "GLOBAL_LOAD_LDS_DWORD %v2, 0, 0" EXEC ", implicit $m0"},
    {"HazardPermlaneSwap", .text = "$vgpr0, $vgpr1 = V_PERMLANE16_SWAP_B32_e32 $vgpr0, $vgpr1" EXEC},
    {"HasNaNoo", .text = "%v1 = V_CVT_PK_FP8_F32_e64 0, %v1, 0, %v1, %=, 0" MODE},
    {"HasNaNoo", .text = "%v1 = V_CVT_SR_FP8_F32_e64 0, %v1, 0, %v1, 0, %=, 0" MODE},
    {"HasNaNoo", .text = "%v1 = V_CVT_SR_FP8_F32_e64 0, %v1, 0, %v1, 4, %=, 0" MODE},
    {"HasMFMA_f8f6f4", .text = "%v1 = V_CVT_SCALEF32_PK_FP8_F32_e64 8, %v1, 0, %v1, 0, %v1, %=, 0" MODE},
    {"HasMFMA_f8f6f4", .text = "%v1 = V_CVT_SCALEF32_PK_FP4_F16_e64 0, %v1, 0, %v1, 0, %=, 0" MODE},
    {"HasMFMA_f8f6f4", .text = "%v1 = V_CVT_SCALEF32_PK_FP4_F16_e64 8, %v1, 0, %v1, 0, %=, 0" MODE},
    {"HasMFMA_f8f6f4", .text = "%v1 = V_CVT_SCALEF32_SR_PK_FP4_F16_e64 0, %v1, 0, %v1, 0, %v1, %=, 0" MODE},
    {"HasMFMA_f8f6f4", .text = "%v1 = V_CVT_SCALEF32_PK_F16_FP4_e64 4, %v1, 4, %v1, 0" MODE},
    {"HasFp8E5m3", .text = "%v8 = V_CVT_SCALE_PK8_F32_FP4_e64 %v1, %v1, 0" MODE},
    {"HasFp8E5m3", .text = "%v2 = V_PERM_PK16_B4_U4_e64 %v1, %v1, %v2" EXEC},
    {"HasPermLane16Select", .text = "V_CMPX_EQ_U32_nosdst_e32 %v1, %v1, implicit-def $exec" EXEC},
    {"HasPermLane16Select", .text = "%v1 = V_PERMLANE16_B32_e64 0, %v1, 0, %s1, 0, 0, %=, 0" EXEC},
    {"HasMFMA", .text = "%a1 = V_ACCVGPR_WRITE_B32_e64 %v1" EXEC},
    {"HasMFMA", .text = "%v1 = V_ACCVGPR_READ_B32_e64 %a1" EXEC},
    {"HasMFMA", .text = MFMA("F32_4X4X1F32", 4, 1, 1)},
    {"HasMFMA", .text = MFMA("F32_16X16X4F32", 4, 1, 1)},
    {"HasMFMA", .text = MFMA("F32_32X32X2F32", 16, 1, 1)},
    {"HasMFMA", .text = MFMA("F32_4X4X4F16", 4, 2, 2)},
    {"HasMFMA", .text = MFMA("F32_16X16X4F16", 16, 2, 2)},
    {"HasMFMA", .text = MFMA("F32_16X16X16F16", 4, 2, 2)},
    {"HasMFMA", .text = MFMA("F32_32X32X8F16", 16, 2, 2)},
    {"HasMFMA_f64", .text = MFMA("F64_4X4X4F64", 2, 2, 2)},
    {"HasMFMA_f64", .text = MFMA("F64_16X16X4F64", 8, 2, 2)},
    {"HasMFMA_xf32", .text = MFMA("F32_16X16X8XF32", 4, 2, 2)},
    {"HasMFMA_fp8", .text = MFMA("F32_32X32X16_FP8_BF8", 16, 2, 2)},
    {"HasMFMA_i8_16x16x64", .text = MFMA("I32_16X16X64_I8", 4, 4, 4)},
    {"HasMFMA_32x32x16_f16", .text = MFMA("F32_32X32X16_F16", 16, 4, 4)},
    {"HasMFMA_f8f6f4", .text = "%x4 = V_MFMA_F32_16X16X128_F8F6F4_f8_f6_%k %v8, %v6, %x4, 0, 2" MODE},
    {"HasMFMA_f8f6f4", .text = "%x16 = V_MFMA_F32_32X32X64_F8F6F4_f4_f6_%k %v4, %v6, %x16, 4, 2" MODE},
    {"HasSMFMAC", .text = "%v4 = V_SMFMAC_F32_16X16X32_F16_e64 %v2, %v4, %v1, 0, 0, %=" MODE},
    {"HasSMFMAC", .text = "%v16 = V_SMFMAC_I32_32X32X32_I8_e64 %v2, %v4, %v1, 0, 0, %=" MODE},
    {"HasMFMA_16x16x32_f16", .text = "%v4 = V_SMFMAC_F32_16X16X64_F16_e64 %v4, %v8, %v1, 0, 0, %=" MODE},
    {"HasMFMA_i8_16x16x64", .text = "%v16 = V_SMFMAC_F32_32X32X64_FP8_BF8_e64 %v4, %v8, %v1, 0, 0, %=" MODE},
    {"HasMFMA_scale_f8f6f4",
     .text = "%x4 = V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f4_%k %v4, %v4, %x4, 4, 4, %v1, %v1, 0, 0" MODE},
    {"HasMFMA_scale_f8f6f4",
     .text = "%x16 = V_MFMA_SCALE_F32_32X32X64_F8F6F4_f8_f4_%k %v8, %v4, %x16, 0, 4, %v1, %v1, 0, 0" MODE},
    {"HasSWMMAC_f32_16x16x32_f16",
     .text = "%d = V_SWMMAC_F32_16X16X32_F16_w32_twoaddr 8, %v4, 8, %v8, %=, %v1, 0, 0, 0" EXEC},
    {"HasWMMAReplicatedOperands",
     .text = "%d = V_WMMA_F32_16X16X16_F16_twoaddr_w%w 8, %v8, 8, %v8, 8, %=, 0, 0" EXEC},
    {"HasWMMA_f32_16x16x16_f8",
     .text = "%d = V_WMMA_F32_16X16X16_F16_w%w_twoaddr 8, %v4, 8, %v4, 8, %=, 0, 0" EXEC},
    {"HasWMMA_f32_16x16x4_f32",
     .text = "%d = V_WMMA_F32_16X16X4_F32_w32_twoaddr 8, %v2, 8, %v2, 8, %=, 0, 0, 0, 0" EXEC},
    {"HasWMMA_f32_16x16x32_f16",
     .text = "%d = V_WMMA_F32_16X16X32_F16_w32_twoaddr 8, %v8, 8, %v8, 8, %=, 0, 0, 0, 0" EXEC},
    {"HasWMMA_f32_16x16x32_f16",
     .text = "%d = V_WMMA_I32_16X16X64_IU8_w32_twoaddr 8, %v8, 8, %v8, %=, 0, 0, 0, 0" EXEC},
    {"HasWMMA_f32_16x16x32_f16",
     .text = "%d = V_WMMA_F32_16X16X64_FP8_FP8_w32_twoaddr %v8, %v8, 8, %=, 0, 0, 0, 0" EXEC},
    {"HasWMMA_f32_16x16x32_f16",
     .text = "%d = V_WMMA_F32_16X16X128_FP8_FP8_w32_twoaddr %v16, %v16, 8, %=, 0, 0, 0, 0" EXEC},
    {"HasWMMA_f32_16x16x32_f16",
     .text = "%d = V_WMMA_F32_16X16X128_F8F6F4_f8_f6_w32_twoaddr %v16, %v12, 8, %=, 0, 2, 0, 0" EXEC},
    {"HasWMMA_f8f6f4",
     .text = "%d = V_WMMA_F32_16X16X128_F8F6F4_f6_f4_w32_twoaddr %v12, %v8, 8, %=, 2, 4, 0, 0" EXEC},
    {"HasWMMA_f8f6f4", .text = "%d = V_WMMA_SCALE_F32_16X16X128_F8F6F4_f8_f8_w32_twoaddr %v16, %v16, 8, %=, "
                               "%v1, %v1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0" EXEC},
    {"HasWMMA_f8f6f4", .text = "%d = V_WMMA_SCALE16_F32_16X16X128_F8F6F4_f4_f4_w32_twoaddr %v8, %v8, 8, %=, "
                               "%v2, %v2, 4, 4, 0, 0, 0, 0, 0, 0, 0, 0" EXEC},
    {"HasWMMA_f8f6f4", .text = "%v16 = V_WMMA_F32_32X16X128_F4_w32_twoaddr %v16, %v8, 8, %=, 0, 0" EXEC},
    {"HasWMMA_f8f6f4", .text = "%v16 = V_WMMA_SCALE16_F32_32X16X128_F4_w32_twoaddr %v16, %v8, 8, %=, %v2, "
                               "%v2, 0, 0, 0, 0, 0, 0, 0, 0" EXEC},
    {"HasWMMA_bf16_16x16x32_bf16",
     .text = "%v4 = V_WMMA_BF16F32_16X16X32_BF16_w32_twoaddr 8, %v8, 8, %v8, 8, 0, 0, 0, 0, 0" EXEC},
    {"HasWMMA_f32_16x16x32_f16",
     .text = "%d = V_SWMMAC_F32_16X16X64_F16_w32_twoaddr 8, %v8, 8, %v16, %=, %v1, 0, 0, 0, 0, 0" EXEC},
    {"HasWMMA_i32_16x16x64_iu8",
     .text = "%d = V_SWMMAC_I32_16X16X128_IU8_w32_twoaddr 8, %v8, 8, %v16, %=, %v2, 0, 0, 0, 0, 0" EXEC},
    {"HasWMMA_f32_16x16x64_f8",
     .text = "%d = V_SWMMAC_F32_16X16X128_FP8_FP8_w32_twoaddr %v8, %v16, %=, %v2, 0, 0, 0" EXEC},
};

typedef struct tuple {
    char file;
    unsigned first, count;
} tuple;

static tuple random_tuple(char file, unsigned count, uint64_t *random) {
    static const unsigned singles[] = {0, 0, 1, 3, 32}, vectors[] = {0, 0, 0, 2, 32},
                          scalars[] = {0, 0, 0, 4, 4};
    const unsigned *firsts = count == 1 ? singles : file == 's' ? scalars : vectors;
    return (tuple){file, firsts[wc_next_random(random) % WC_COUNT(singles)], count};
}

static void append_tuple(wc_text *mir, tuple registers) {
    for (unsigned i = 0; i < registers.count; i++)
        wc_text_printf(mir, "%c%cgpr%u", i ? '_' : '$', registers.file, registers.first + i);
}

void append_random_instruction(wc_text *mir, const wc_arch *arch, unsigned wave_size, uint64_t *random) {
    size_t choice = 0;
    do
        choice = wc_next_random(random) % WC_COUNT(pool);
    while (pool[choice].needs && !wc_arch_has(arch, pool[choice].needs));
    const char accumulators =
        wc_arch_has(arch, "HazardAccVgprMoves") || wc_next_random(random) % 4 == 0 ? 'a' : 'v';
    tuple first = {0};
    wc_text_printf(mir, "    ");
    for (const char *text = pool[choice].text; *text;) {
        if (*text++ != '%') {
            wc_text_append(mir, text - 1, 1);
            continue;
        }
        const char code = *text++;
        char *end = NULL;
        tuple registers = first;
        switch (code) {
        case 'w': wc_text_printf(mir, "%u", wave_size); continue;
        case 'c': wc_text_printf(mir, wave_size == 64 ? "$vcc" : "$vcc_lo"); continue;
        case 'e': wc_text_printf(mir, wave_size == 64 ? "$exec" : "$exec_lo"); continue;
        case 'k': wc_text_printf(mir, accumulators == 'a' ? "e64" : "vgprcd_e64"); continue;
        case '=': break;
        case 'm': registers = random_tuple('s', wave_size / 32, random); break;
        case 'd': registers = random_tuple('v', 256 / wave_size, random); break;
        default:
            registers = random_tuple((char)(code == 'x' ? accumulators : code),
                                     (unsigned)strtoul(text, &end, 10), random);
            text = end;
        }
        first = first.count ? first : registers;
        append_tuple(mir, registers);
    }
    wc_text_printf(mir, "\n");
}
