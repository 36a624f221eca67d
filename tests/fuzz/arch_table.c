/* Users' tables, and a row as text. A file that is refused must leave the table as it was. */
#include <stdlib.h>

#include "arch/table.h"
#include "support/error.h"
#include "support/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void use_row(const wc_arch *row) {
    char *text = wc_arch_to_text(row);
    wc_arch *copy = wc_arch_from_text(text, NULL);
    if (!copy || wc_arch_find(wc_arch_name(row), NULL) != row)
        wc_panic("a row that was accepted cannot be found or copied: %s", text);
    wc_arch_free(copy);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const size_t rows = wc_arch_count(), capabilities = wc_capability_count();
    wc_error error;
    if (!wc_arch_table_parse("fuzz.json", bytes, length, &error) &&
        (wc_arch_count() != rows || wc_capability_count() != capabilities))
        wc_panic("a refused file changed the table: %s", error.message);
    for (size_t i = 0; i < wc_arch_count(); i++)
        use_row(wc_arch_at(i));
    wc_arch_table_reset();

    char *text = wc_strndup((const char *)bytes, length);
    wc_arch_find(text, &error);
    wc_arch_free(wc_arch_from_text(text, &error));
    free(text);
    return 0;
}
