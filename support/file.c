#include "support/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/memory.h"

bool wc_read_to_end(int descriptor, const char *path, size_t limit, wc_text *contents, wc_error *error) {
    char chunk[65536];
    for (size_t total = 0; total <= limit;) {
        const ssize_t length = read(descriptor, chunk, sizeof chunk);
        if (length < 0 && errno == EINTR)
            continue;
        if (length < 0)
            return wc_error_set(error, "cannot read %s: %s", path, strerror(errno));
        wc_text_append(contents, chunk, (size_t)length);
        if (length == 0)
            return true;
        total += (size_t)length;
    }
    return wc_error_set(error, "%s is larger than the limit of %zu bytes", path, limit);
}

bool wc_file_read(const char *path, size_t limit, wc_text *contents, wc_error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return wc_error_set(error, "cannot open %s: %s", path, strerror(errno));
    const bool whole = wc_read_to_end(descriptor, path, limit, contents, error);
    close(descriptor);
    return whole;
}

bool wc_write_all(int descriptor, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool wc_file_write(const char *path, const void *bytes, size_t length, wc_error *error) {
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return wc_error_set(error, "cannot create %s: %s", path, strerror(errno));
    int cause = wc_write_all(descriptor, bytes, length) ? 0 : errno;
    if (close(descriptor) != 0 && !cause)
        cause = errno;
    return !cause || wc_error_set(error, "cannot write %s: %s", path, strerror(cause));
}

static bool make_directories(const char *path, mode_t mode, wc_error *error) {
    char *partial = wc_format("%s/", path);
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); slash && made; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        struct stat status;
        if (mkdir(partial, mode) != 0) {
            const int cause = errno == EEXIST ? ENOTDIR : errno;
            if (stat(partial, &status) != 0 || !S_ISDIR(status.st_mode))
                made = wc_error_set(error, "cannot create the folder %s: %s", partial, strerror(cause));
        }
        *slash = '/';
    }
    free(partial);
    return made;
}

bool wc_make_directories(const char *path, wc_error *error) {
    return make_directories(path, 0777, error);
}

bool wc_make_private_directories(const char *path, wc_error *error) {
    return make_directories(path, 0700, error);
}

bool wc_memory_file_open(wc_memory_file *file, const void *bytes, size_t length, wc_error *error) {
    /* Children inherit the descriptor, and so reach it through their own /proc/self. */
    file->descriptor = memfd_create("wavecheck", 0);
    if (file->descriptor < 0 || !wc_write_all(file->descriptor, bytes, length)) {
        wc_error_set(error, "cannot make a file in memory: %s", strerror(errno));
        wc_memory_file_close(file);
        return false;
    }
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    return true;
}

void wc_memory_file_close(wc_memory_file *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

char *wc_directory_of_code(const void *address) {
    Dl_info symbol;
    struct link_map *object = NULL;
    /* The loader's name for the program itself is empty. */
    const bool in_library = dladdr1(address, &symbol, (void **)&object, RTLD_DL_LINKMAP) && object->l_name[0];
    char *path = realpath(in_library ? object->l_name : "/proc/self/exe", NULL);
    if (!path)
        return wc_strdup(".");
    char *slash = strrchr(path, '/');
    slash[slash == path] = '\0';
    return path;
}
