#ifndef SUPPORT_EMBED_H
#define SUPPORT_EMBED_H

/* Defines `const char name[]`, a string that holds the file at the absolute `path` as it was at build time.
 * The compiler does not report the file as a dependency: name it in the source's OBJECT_DEPENDS. */
#define WC_EMBED_TEXT(name, path)             \
    __asm__(".pushsection .rodata\n"          \
            ".global " #name "\n"             \
            ".hidden " #name "\n" #name ":\n" \
            ".incbin \"" path "\"\n"          \
            ".byte 0\n"                       \
            ".popsection\n");                 \
    extern const char name[] __attribute__((visibility("hidden")))

#endif
