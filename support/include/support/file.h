#ifndef SUPPORT_FILE_H
#define SUPPORT_FILE_H

#include "support/text.h"

/* Appends the file to `contents`; refuses one larger than `limit` bytes. */
bool wc_file_read(const char *path, size_t limit, wc_text *contents, wc_error *error);
/* The same for an open file, which messages call `path`. */
bool wc_read_to_end(int descriptor, const char *path, size_t limit, wc_text *contents, wc_error *error);
/* Every write is checked, so a full disk is an error. */
bool wc_file_write(const char *path, const void *bytes, size_t length, wc_error *error);
bool wc_write_all(int descriptor, const void *bytes, size_t length);
/* Like mkdir -p. */
bool wc_make_directories(const char *path, wc_error *error);
/* The same, and those that it makes are closed to other users. */
bool wc_make_private_directories(const char *path, wc_error *error);

/* A file in memory that vanishes with its descriptor, and that a child process can open at `path`. */
typedef struct wc_memory_file {
    int descriptor;
    char path[48];
} wc_memory_file;

bool wc_memory_file_open(wc_memory_file *file, const void *bytes, size_t length, wc_error *error);
void wc_memory_file_close(wc_memory_file *file);

/* The folder of the program or shared library that holds `address`. The caller frees it. */
char *wc_directory_of_code(const void *address);

#endif
