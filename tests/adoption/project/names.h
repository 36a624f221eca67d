#ifndef NAMES_H
#define NAMES_H

static const char *const awkward_names[] = {
    "a,b",          "a;b",      "a",          "b",          "open [",      "close ]",
    "[tag]",        "]==] ]]",  "\"quoted\"", "it's",       "back\\slash", "ends in \\",
    "${prefix}",    "$<1:x>",   "@prefix@",   "<a> & <b>",  "star*",       "*",
    "~not",         "--help",   "#hash",      "(round)",    "line\nbreak", "tab\there",
    "bell\a\033[m", "cr\r\nlf", "größe 行列", "PROPERTIES", " padded ",    "# end of cases",
};

#endif
