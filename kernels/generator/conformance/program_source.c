/* A program as text. */
#include <stdlib.h>
#include <string.h>

#include "program.h"
#include "support/embed.h"

WC_EMBED_TEXT(wc_program_prelude, WC_PROGRAM_PRELUDE);

size_t wc_program_results(const wc_program *program) {
    size_t count = 0;
    for (size_t i = 0; i < program->statements.count; i++)
        count += program->statements.items[i].is_reported;
    return count;
}

char *wc_program_body(const wc_program *program) {
    wc_text statements = {0}, body = {0};
    for (size_t i = 0, result = 0; i < program->statements.count; i++) {
        const wc_statement *statement = &program->statements.items[i];
        wc_text_printf(&statements, "    %s\n", statement->text);
        if (statement->is_reported)
            wc_text_printf(&statements, "    REPORT(%zu, %s);\n", result++, statement->variable);
    }
    for (size_t i = 0; i < program->declarations.count; i++)
        if (strstr(wc_text_string(&statements), program->declarations.items[i].variable))
            wc_text_printf(&body, "    %s\n", program->declarations.items[i].text);
    wc_text_printf(&body, "%s", wc_text_string(&statements));
    wc_text_free(&statements);
    return wc_text_take(&body);
}

char *wc_program_source(const wc_program *program) {
    char *body = wc_program_body(program);
    char *source =
        wc_format("enum { THREADS = %d, BLOCKS = %d, INPUTS = %d, CELLS = %d, RESULTS = %zu };\n\n%s\n"
                  "INLINE void run_statements() {\n%s}\n",
                  WC_PROGRAM_THREADS, WC_PROGRAM_BLOCKS, WC_PROGRAM_INPUTS, WC_PROGRAM_CELLS,
                  wc_program_results(program), wc_program_prelude, body);
    free(body);
    return source;
}
