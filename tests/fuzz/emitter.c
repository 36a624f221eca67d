/* Any text, emitted line by line, ends in a listing or an error. The first byte picks the target. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wavecheck/emitter.h>

#include "support/memory.h"
#include "support/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void emit_line(wc_emitter *e, const char *line) {
    if (wc_ends_with(line, ":")) {
        wc_label label;
        snprintf(label.name, sizeof label.name, "%.*s", (int)strlen(line) - 1, line);
        wc_emit_label(e, label);
    } else if (*line) {
        wc_emit(e, "%s", line);
    } else {
        wc_emit_barrier(e);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const targets[] = {"gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"};
    if (size == 0)
        return 0;
    const wc_arch *arch = wc_arch_find(targets[data[0] % WC_COUNT(targets)], NULL);
    wc_emitter *e = wc_emitter_create(arch, &(wc_kernel_options){.name = "k"});
    for (int i = 0; i < 32; i++) {
        wc_sgprs(e, 1);
        wc_vgprs(e, 1);
    }
    char *text = wc_strndup((const char *)data + 1, size - 1), *rest = text;
    while (rest)
        emit_line(e, strsep(&rest, "\n"));
    free(text);

    wc_error error = {""};
    wc_generated *kernel = wc_emitter_finish(e, &error);
    if (kernel ? wc_generated_count(kernel, "s_endpgm") == 0 : !error.message[0])
        abort();
    wc_generated_free(kernel);
    return 0;
}
