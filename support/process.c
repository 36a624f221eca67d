#include "support/process.h"
#include "support/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/memory.h"

enum { OUTPUT, ERRORS, STREAMS };

/* Returns 0 or an errno. On success the caller owns the descriptors in `streams`. */
static int start(const char *const argv[], char *const environment[], pid_t *child,
                 struct pollfd streams[STREAMS]) {
    int pipes[STREAMS][2] = {{-1, -1}, {-1, -1}};
    int cause = pipe2(pipes[OUTPUT], O_CLOEXEC) == 0 && pipe2(pipes[ERRORS], O_CLOEXEC) == 0 ? 0 : errno;
    if (!cause) {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&actions, pipes[OUTPUT][1], STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, pipes[ERRORS][1], STDERR_FILENO);
        cause = posix_spawnp(child, argv[0], &actions, NULL, (char *const *)argv, environment);
        posix_spawn_file_actions_destroy(&actions);
    }
    for (int stream = 0; stream < STREAMS; stream++) {
        streams[stream] = (struct pollfd){.fd = pipes[stream][0], .events = POLLIN};
        if (pipes[stream][0] < 0)
            continue;
        close(pipes[stream][1]);
        if (cause)
            close(pipes[stream][0]);
    }
    return cause;
}

static void drain(struct pollfd *stream, wc_text *text) {
    char chunk[65536];
    const ssize_t length = read(stream->fd, chunk, sizeof chunk);
    if (length > 0) {
        wc_text_append(text, chunk, (size_t)length);
    } else if (length == 0 || errno != EINTR) {
        close(stream->fd);
        stream->fd = -1;
    }
}

static void collect(struct pollfd streams[STREAMS], double deadline, wc_process_result *result) {
    wc_text *const texts[STREAMS] = {&result->output, &result->errors};
    while ((streams[OUTPUT].fd >= 0 || streams[ERRORS].fd >= 0) && wc_now() < deadline) {
        if (poll(streams, STREAMS, 100) <= 0)
            continue;
        for (int stream = 0; stream < STREAMS; stream++)
            if (streams[stream].revents)
                drain(&streams[stream], texts[stream]);
    }
    for (int stream = 0; stream < STREAMS; stream++)
        if (streams[stream].fd >= 0)
            close(streams[stream].fd);
}

enum { NO_STATUS = -1 };

/* Leaves `status` alone if there is none to collect. */
static bool reap(pid_t child, double deadline, int *status) {
    for (useconds_t pause = 50; waitpid(child, status, WNOHANG) == 0; pause = WC_MIN(2 * pause, 10000U)) {
        if (wc_now() >= deadline)
            return false;
        usleep(pause);
    }
    return true;
}

bool wc_process_run(const char *const argv[], unsigned timeout_seconds, wc_process_result *result,
                    wc_error *error) {
    return wc_process_run_in(argv, environ, timeout_seconds, result, error);
}

bool wc_process_run_in(const char *const argv[], char *const environment[], unsigned timeout_seconds,
                       wc_process_result *result, wc_error *error) {
    *result = (wc_process_result){.exit_code = -1};
    pid_t child = 0;
    struct pollfd streams[STREAMS];
    const int cause = start(argv, environment, &child, streams);
    if (cause)
        return wc_error_set(error, "cannot run %s: %s", argv[0], strerror(cause));

    const double deadline = wc_now() + timeout_seconds;
    int status = NO_STATUS;
    collect(streams, deadline, result);
    if (wc_now() >= deadline || !reap(child, deadline, &status)) {
        kill(child, SIGKILL);
        reap(child, wc_now() + 1, &status);
        return wc_error_set(error, "%s did not finish in %u s", argv[0], timeout_seconds);
    }
    result->status_lost = status == NO_STATUS;
    if (result->status_lost)
        result->exit_code = 0;
    else if (WIFSIGNALED(status))
        result->signal = WTERMSIG(status);
    else
        result->exit_code = WEXITSTATUS(status);
    return true;
}

void wc_process_result_free(wc_process_result *result) {
    wc_text_free(&result->output);
    wc_text_free(&result->errors);
}

/* `folders` is separated by colons. */
static char *find_in(const char *folders, const char *subfolder, const char *name, const char *suffix) {
    while (folders && *folders) {
        const size_t length = strcspn(folders, ":");
        char *path = wc_format("%.*s%s/%s%s", (int)length, folders, subfolder, name, suffix);
        if (length && access(path, X_OK) == 0)
            return path;
        free(path);
        folders += length + (folders[length] == ':');
    }
    return NULL;
}

char *wc_find_llvm_tool(const char *name, wc_error *error) {
    const char *chosen = getenv("WAVECHECK_LLVM_BIN");
    if (chosen && *chosen) {
        char *path = find_in(chosen, "", name, "");
        if (!path)
            wc_error_set(error, "there is no %s in WAVECHECK_LLVM_BIN (%s)", name, chosen);
        return path;
    }
    const struct {
        const char *folders, *subfolder, *suffix;
    } places[] = {
        {getenv("PATH"), "", "-22"},
        {getenv("ROCM_PATH"), "/llvm/bin", ""},
        {"/opt/rocm", "/llvm/bin", ""},
        {getenv("PATH"), "", ""},
    };
    for (size_t i = 0; i < WC_COUNT(places); i++) {
        char *path = find_in(places[i].folders, places[i].subfolder, name, places[i].suffix);
        if (path)
            return path;
    }
    wc_error_set(error, "cannot find %s-22 or %s: install LLVM 22, or name its folder in WAVECHECK_LLVM_BIN",
                 name, name);
    return NULL;
}
