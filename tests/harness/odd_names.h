#ifndef ODD_NAMES_H
#define ODD_NAMES_H

static const char *const odd_names[] = {
    "a,b",  "a;b",       "[a]",        "a]b[",   "say \"hi\"", "\"quoted\"", "it's",        "<a>&amp;",
    "]]>",  "a\\b\\",    "\\x41",      "A",      "a",          "star*",      "*",           "starry",
    "-s",   "~a",        "exclude:a",  " a",     "a ",         "# SKIP",     "${HOME}",     "$(false)",
    "%s%n", "tab\there", "two\nlines", "bell\a", "größe ≤ 波", "É",          "broken \xff",
};

#endif
