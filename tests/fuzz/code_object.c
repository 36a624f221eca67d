/* Code objects and offload bundles. */
#include <stdlib.h>

#include "emulator/module.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    emu_module *module = NULL;
    wc_error error = {""};
    if (emu_module_load(data, size, wc_arch_find("gfx942", NULL), &module, &error) != EMU_OK) {
        if (!error.message[0])
            abort();
        return 0;
    }
    /* What the engine relies on. */
    for (size_t i = 1; i < module->function_count; i++)
        if (module->functions[i - 1].address >= module->functions[i].address)
            abort();
    emu_module_kernel(module, "describe", &error);
    emu_module_variable(module, "absent", &error);
    emu_module_unload(module);
    return 0;
}
