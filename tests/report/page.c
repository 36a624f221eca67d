/* The HTML page, driven in headless Chromium. */
#include <string.h>
#include <unistd.h>

#include "journals.h"
#include "support/text.h"

#define FAILED_WITH(attachment)                                                                         \
    "'status':'failed','reproduce':'unit --rng-seed 77','events':[{'type':'failure','kind':'mismatch'," \
    "'message':'" ODD_TEXT_AS_JSON "','attachment':" attachment "}]"

/* Runs after the page's own script, uses it as a person would, and prints what it then sees. */
static const char driver[] =
    "<script>\n"
    "const all = selector => [...document.querySelectorAll(selector)], seen = [];\n"
    "const rows = () => all('#cases tbody tr').length;\n"
    "const type = text => { byId('search').value = text; byId('search').oninput(); };\n"
    "const open = name => { type(name); all('#cases button')[0].click(); };\n"
    "seen.push(`first page ${rows()}`);\n"
    "byId('more').click();\n"
    "seen.push(`all ${rows()}`);\n"
    "all('#changes button')[0].click();\n"
    "seen.push(`failures ${rows()}`);\n"
    "for (const name of ['waves', 'exchange', 'errors']) {\n"
    "  open(name);\n"
    "  seen.push(`${name} ${all('svg rect.failed').length} of ${all('svg rect').length}`);\n"
    "}\n"
    "seen.push(`command ${byId('details').textContent.includes('unit --rng-seed 77')}`);\n"
    "seen.push(`text ${byId('details').textContent.includes('<' + '/script><img src=x')}`);\n"
    "open('injected');\n"
    "seen.push(`images ${all('img').length}`);\n"
    "all('#changes button')[0].click();\n"
    "type('');\n"
    "for (const look of ['failed', 'wrong number', 'finding', 'refusal', 'Any status']) {\n"
    "  byId('status').value = look;\n"
    "  byId('status').onchange();\n"
    "  seen.push(`${look} ${rows()} ${all('#cases button')[0].textContent}`);\n"
    "}\n"
    "open('refused');\n"
    "seen.push(`excused ${byId('details').textContent.includes('says nothing of the kernel')}`);\n"
    "type('');\n"
    "byId('target').selectedIndex = 2;\n"
    "byId('target').onchange();\n"
    "seen.push(`${all('#cases thead th')[1].textContent} ${rows()}`, all('#setups td')[6].textContent);\n"
    "document.body.textContent = seen.join(', ');\n"
    "</script>\n";

static void write_journal(void) {
    wc_text journal = {0};
    wc_text_printf(
        &journal, "%s%s%s%s%s",
        run_of("gfx942", "a.waves",
               FAILED_WITH(
                   "{'type':'lane-map','wave-size':32,'waves':[{'block':0,'wave':1,'lanes':'..XXU-'}]}")),
        run_of(
            "gfx942", "a.exchange",
            FAILED_WITH(
                "{'type':'lane-map','registers':[{'name':'v0','expected':['1','0'],'actual':['1','1']}]}")),
        run_of("gfx942", "a.errors",
               FAILED_WITH("{'type':'error-map','rows':4,'columns':8,'cell-rows':2,'cell-columns':2,"
                           "'cells':['0090','1003']}")),
        run_of("gfx942", ODD_TEXT_AS_JSON, FAILED_WITH("{'type':'error-map'}")),
        run_of("gfx1100", "a.skip", SKIPPED));
    wc_text_printf(&journal, "%s%s",
                   run_of("gfx942", "a.racy", FAILED_BY(FAILURE("mismatch") "," FAILURE("finding"))),
                   run_of("gfx942", "0.refused", FAILED_BY(FAILURE("refusal"))));
    for (int i = 0; i < 300; i++)
        wc_text_printf(&journal, "%s", run_of("gfx942", wc_sprintf("b.%d", i), PASSED));
    write_file("journal", journal.data);
    wc_text_free(&journal);
}

TEST_CASE("page.works_in_chromium") {
    require_program("chromium");
    const char *folder = enter_scratch_folder();
    write_journal();
    write_file("page.html", wc_sprintf("%s%s", REPORT(1, "journal", "--html", "-").output, driver));
    const char *document =
        RUN_EXPECTING(0, "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                      "--disable-background-networking", "--disable-component-update", "--disable-sync",
                      "--user-data-dir=profile", "--dump-dom", wc_sprintf("file://%s/page.html", folder),
                      geteuid() == 0 ? "--no-sandbox" : NULL)
            .output;
    CHECK_CONTAINS(document,
                   "first page 100, all 307, failures 6, waves 2 of 6, exchange 1 of 2, errors 3 of 8, "
                   "command true, text true, images 0, failed 6 ≠, wrong number 4 ≠, finding 1 F, refusal 1 "
                   "R, Any status 100 ≠, excused true, gfx1100 1, rack7");
}
