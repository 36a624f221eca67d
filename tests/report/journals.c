#include "journals.h"

#include <string.h>

const char *run_of(const char *target, const char *name, const char *members) {
    char *text = wc_sprintf(
        "{'wavecheck-journal':1,'suite':'unit','target':'%s','host':'rack7','seed':77,'cases':['%s']}\n%s",
        target, name, members ? wc_sprintf("{'result':{'name':'%s',%s}}\n", name, members) : "");
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return text;
}
