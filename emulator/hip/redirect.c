/* An audit library for the dynamic linker (rtld-audit(7)), which `wavecheck exec` names in LD_AUDIT. It turns
 * every request for libamdhip64 into one for the emulator beside it. LD_LIBRARY_PATH would lose to an RPATH
 * and to a dlopen of a full path, and the program would then run on something else without a word. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#define LIBRARY "libamdhip64.so"

unsigned la_version(unsigned version) {
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    static char path[PATH_MAX];
    const char *slash = strrchr(name, '/'), *file = slash ? slash + 1 : name;
    Dl_info self;
    if (flag != LA_SER_ORIG || strncmp(file, LIBRARY, strlen(LIBRARY)) != 0 || !dladdr(path, &self))
        return (char *)name;
    const char *version = file + strlen(LIBRARY), *folder_end = strrchr(self.dli_fname, '/');
    if (!folder_end)
        return (char *)name;
    /* Only the major version is kept. A request with none gets HIP 6, whose library has both layouts. */
    snprintf(path, sizeof path, "%.*s/" LIBRARY ".%.*s", (int)(folder_end - self.dli_fname), self.dli_fname,
             *version ? (int)strcspn(version + 1, ".") : 1, *version ? version + 1 : "6");
    return path;
}
