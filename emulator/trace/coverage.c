#include "trace/coverage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/debugging.h"
#include "emulator/source.h"
#include "support/file.h"

enum { INSTRUCTION_ALIGNMENT = 4 };

/* The strings are the module's, and each has one address. */
typedef struct site {
    const char *file, *function;
    unsigned line;
} site;

struct emu_coverage {
    WC_LIST(site) sites; /* sorted, and in the order of the block's counters */
    wc_coverage_block *block;
};

static char *log_path;

bool emu_coverage_open(wc_error *error) {
    const char *path = getenv(WC_ENVIRONMENT_COVERAGE_LOG);
    if (log_path || !path)
        return true;
    if (access(path, R_OK | W_OK) != 0)
        return wc_error_set(error, "cannot open %s, so the coverage would be lost", path);
    log_path = wc_strdup(path);
    return true;
}

static int compare_numbers(uintptr_t a, uintptr_t b) {
    return (a > b) - (a < b);
}

static int compare_sites(const void *left, const void *right) {
    const site *a = left, *b = right;
    return a->file != b->file   ? compare_numbers((uintptr_t)a->file, (uintptr_t)b->file)
           : a->line != b->line ? compare_numbers(a->line, b->line)
                                : compare_numbers((uintptr_t)a->function, (uintptr_t)b->function);
}

wc_coverage_counter *emu_coverage_counter(const emu_module *module, const char *file, unsigned line,
                                          const char *function) {
    const struct emu_coverage *coverage = module->coverage;
    const site *found = bsearch(&(site){file, function, line}, coverage->sites.items, coverage->sites.count,
                                sizeof(site), compare_sites);
    return found ? &coverage->block->counters[found - coverage->sites.items] : NULL;
}

const emu_source_line *emu_function_line(const emu_module *module, const emu_function *function) {
    for (uint64_t offset = 0; offset < function->size; offset += INSTRUCTION_ALIGNMENT) {
        const emu_source_line *line = emu_source_line_at(module, function->address + offset);
        while (line && line->inlined_at)
            line = line->inlined_at;
        if (line && line->line)
            return line;
    }
    return NULL;
}

/* A name such as <stdin> is no file that a report could show. */
static void add_site(struct emu_coverage *coverage, const emu_source_line *line, const char *function) {
    if (line && line->line && !wc_ends_with(line->file, ">") && !emu_is_system_source(line->file))
        WC_PUSH(&coverage->sites, (site){line->file, function, line->line});
}

/* From the line table alone, so that code that never runs is never decoded. Returns whether it has a line. */
static bool list_sites(struct emu_coverage *coverage, const emu_module *module) {
    bool has_lines = false;
    for (size_t i = 0; module->has_line_table && i < module->function_count; i++) {
        const emu_function *function = &module->functions[i];
        add_site(coverage, emu_function_line(module, function), function->name);
        const emu_source_line *previous = NULL;
        for (uint64_t offset = 0; offset < function->size; offset += INSTRUCTION_ALIGNMENT) {
            const emu_source_line *here = emu_source_line_at(module, function->address + offset);
            for (const emu_source_line *line = here; line && here != previous; line = line->inlined_at)
                add_site(coverage, line, NULL);
            previous = here;
            has_lines |= here != NULL;
        }
    }
    site *sites = coverage->sites.items;
    if (!sites)
        return has_lines;
    qsort(sites, coverage->sites.count, sizeof *sites, compare_sites);
    size_t kept = 0;
    for (size_t i = 0; i < coverage->sites.count; i++)
        if (!kept || compare_sites(&sites[kept - 1], &sites[i]) != 0)
            sites[kept++] = sites[i];
    coverage->sites.count = kept;
    return has_lines;
}

static uint32_t append_string(wc_text *block, const char *string) {
    const size_t offset = block->length;
    wc_text_append(block, string, strlen(string) + 1);
    return (uint32_t)offset;
}

static void append_zeros(wc_text *block, size_t count) {
    void *zeros = wc_calloc(count, 1);
    wc_text_append(block, zeros, count);
    free(zeros);
}

static wc_text write_block(const struct emu_coverage *coverage, const char *kernel_without_lines) {
    wc_text bytes = {0};
    const size_t count = coverage->sites.count, page = (size_t)sysconf(_SC_PAGESIZE);
    append_zeros(&bytes, sizeof(wc_coverage_block) + count * sizeof(wc_coverage_counter));
    uint32_t file = 0;
    for (size_t i = 0; i < count; i++) {
        const site *at = &coverage->sites.items[i];
        if (i == 0 || at->file != at[-1].file)
            file = append_string(&bytes, at->file);
        const uint32_t function = at->function ? append_string(&bytes, at->function) : 0;
        ((wc_coverage_block *)bytes.data)->counters[i] =
            (wc_coverage_counter){.file = file, .line = at->line, .function = function};
    }
    const uint32_t kernel = kernel_without_lines ? append_string(&bytes, kernel_without_lines) : 0;
    append_zeros(&bytes, page - bytes.length % page);
    *(wc_coverage_block *)bytes.data = (wc_coverage_block){
        .bytes = bytes.length, .counter_count = (uint32_t)count, .kernel_without_lines = kernel};
    return bytes;
}

static wc_coverage_block *share_block(const wc_text *bytes) {
    const int log = open(log_path, O_RDWR | O_CLOEXEC);
    if (log < 0)
        return NULL;
    const off_t offset = flock(log, LOCK_EX) == 0 ? lseek(log, 0, SEEK_END) : -1;
    void *block = offset >= 0 && wc_write_all(log, bytes->data, bytes->length)
                      ? mmap(NULL, bytes->length, PROT_READ | PROT_WRITE, MAP_SHARED, log, offset)
                      : MAP_FAILED;
    flock(log, LOCK_UN); /* the mapping would keep it */
    close(log);
    return block == MAP_FAILED ? NULL : block;
}

bool emu_coverage_is_on(void) {
    return log_path || getenv(WC_ENVIRONMENT_COVERAGE_LOG);
}

bool emu_coverage_add_module(emu_module *module, wc_error *error) {
    if (!log_path)
        return true;
    struct emu_coverage *coverage = module->coverage = wc_calloc(1, sizeof *coverage);
    const bool lacks_lines = !list_sites(coverage, module) && module->kernels.count;
    if (!coverage->sites.count && !lacks_lines) {
        emu_coverage_drop_module(module);
        return true;
    }
    char *kernel = lacks_lines ? emu_demangle(module->kernels.items[0].name) : NULL;
    wc_text bytes = write_block(coverage, kernel);
    coverage->block = share_block(&bytes);
    const bool shared =
        coverage->block || wc_error_set(error, "cannot record its coverage: %s", strerror(errno));
    wc_text_free(&bytes);
    free(kernel);
    if (lacks_lines)
        emu_coverage_drop_module(module);
    return shared;
}

void emu_coverage_drop_module(emu_module *module) {
    struct emu_coverage *coverage = module->coverage;
    if (!coverage)
        return;
    if (coverage->block)
        munmap(coverage->block, coverage->block->bytes);
    free(coverage->sites.items);
    free(coverage);
    module->coverage = NULL;
}

void emu_coverage_add_image(const void *image, size_t length, const wc_arch *arch) {
    emu_module *module = NULL;
    if (emu_module_load(image, length, arch, &module, NULL) == EMU_OK)
        emu_module_unload(module);
}
