/* What is known of how the suite was built: where its kernels are, for which targets, and with what. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/table.h"
#include "choice.h"
#include "support/text.h"

static const char preferred_target[] = "gfx942";

static wc_build build;

void wc_note_build(wc_build more) {
    build.targets = build.targets ? build.targets : more.targets;
    if (!build.compiler_version)
        build = (wc_build){build.targets, more.hip_version, more.compiler_version};
}

const wc_build *wc_get_build(void) {
    return &build;
}

char *wc_kernel_folder(const wc_arch *target) {
    const char *chosen = getenv("WAVECHECK_KERNEL_PATH");
    if (chosen && *chosen)
        return wc_format("%s/%s", chosen, wc_arch_processor(target));
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return NULL;
    *strrchr(program, '/') = '\0';
    char *folder = wc_format("%s/../share/wavecheck/kernels/%s", program, wc_arch_processor(target));
    free(program);
    return folder;
}

static bool is_listed(const wc_arch *target) {
    char *const names = wc_strdup(build.targets);
    bool listed = false;
    for (char *rest = names; rest && !listed;) {
        const wc_arch *row = wc_arch_find(strsep(&rest, ","), NULL);
        listed = row && strcmp(wc_arch_processor(row), wc_arch_processor(target)) == 0;
    }
    free(names);
    return listed;
}

/* Suites share the folders of kernels, so those are only a second best. */
static bool was_built_for(const wc_arch *target) {
    if (build.targets)
        return is_listed(target);
    char *folder = wc_kernel_folder(target);
    const bool exists = folder && access(folder, F_OK) == 0;
    free(folder);
    return exists;
}

const wc_arch *wc_default_emulated_target(void) {
    const wc_arch *preferred = wc_arch_find(preferred_target, NULL);
    if (was_built_for(preferred))
        return preferred;
    for (size_t i = 0; i < wc_arch_count(); i++)
        if (wc_can_emulate(wc_arch_at(i)) && was_built_for(wc_arch_at(i)))
            return wc_arch_at(i);
    return preferred;
}
