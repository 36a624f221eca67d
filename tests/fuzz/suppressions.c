/* Suppression files. */
#include "emulator/suppressions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    emu_suppressions list = {0};
    wc_json file;
    wc_error error;
    const emu_finding finding = {
        .kind = EMU_LDS_RACE, .kernel = "_Z4scanPi", .instruction = "ds_read_b32 v0, v1"};
    if (wc_json_parse(&file, "fuzz", data, size, &error) && emu_suppressions_add(&list, &file))
        emu_suppressions_match(&list, &finding, "scan(int*)");
    wc_json_free(&file);
    emu_suppressions_free(&list);
    return 0;
}
