/* Only a child that was cloned with no exit signal is hidden from wait(), and exec gives it one again. So the
 * tool is the child of a *keeper*, which never execs. The keeper borrows the memory of the calling thread,
 * which sleeps meanwhile, and takes no lock, since it may outlive the thread that holds it. */
#include "translate/tool.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/file.h"
#include "support/memory.h"

enum { STREAMS = 3, STACK_BYTES = 1 << 18, TIMEOUT_SECONDS = 120, MOST_OUTPUT_BYTES = 1 << 28 };

/* By the name that ThreadSanitizer leaves alone: it takes every clone() for a fork. */
extern __typeof__(clone) emu_clone __asm__("__clone");

typedef struct order {
    const char *const *argv;
    char *const *environment;
    pid_t program;
    wc_memory_file streams[STREAMS];
} order;

/* All signals are blocked. Returns 0 if the tool succeeded. */
static int keep(void *argument) {
    const order *given = argument;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    for (int stream = 0; stream < STREAMS; stream++)
        dup2(given->streams[stream].descriptor, stream);
    syscall(SYS_close_range, STREAMS, ~0U, 0);
    pid_t tool = 0;
    if (getppid() != given->program ||
        posix_spawn(&tool, given->argv[0], NULL, NULL, (char *const *)given->argv, given->environment) != 0)
        return 1;
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGCHLD);
    sigaddset(&endings, SIGTERM);
    int ending = 0, status = 1;
    do
        ending = sigtimedwait(&endings, NULL, &(struct timespec){.tv_sec = TIMEOUT_SECONDS});
    while (ending < 0 && errno == EINTR);
    if (ending != SIGCHLD)
        kill(tool, SIGKILL);
    waitpid(tool, &status, 0);
    return status != 0;
}

static bool run_keeper(order *given) {
    char *stack = wc_realloc(NULL, STACK_BYTES, 1);
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    const pid_t keeper = emu_clone(keep, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, given);
    int status = 1;
    if (keeper > 0)
        waitpid(keeper, &status, __WALL);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    free(stack);
    return status == 0;
}

static bool read_stream(const wc_memory_file *stream, wc_text *text, wc_error *error) {
    lseek(stream->descriptor, 0, SEEK_SET);
    return wc_read_to_end(stream->descriptor, "what a tool wrote", MOST_OUTPUT_BYTES, text, error);
}

static bool complain(const order *given, wc_error *error) {
    wc_text complaint = {0};
    read_stream(&given->streams[STDERR_FILENO], &complaint, NULL);
    wc_error_set(error, "%s failed: %s", given->argv[0],
                 complaint.length ? complaint.data : "it gave no reason");
    wc_text_free(&complaint);
    return false;
}

bool emu_run_tool(const char *const argv[], char *const environment[], const wc_text *input, wc_text *output,
                  wc_error *error) {
    order given = {.argv = argv, .environment = environment, .program = getpid()};
    int opened = 0;
    while (opened < STREAMS && wc_memory_file_open(&given.streams[opened], wc_text_string(input),
                                                   opened == STDIN_FILENO ? input->length : 0, error))
        opened++;
    const bool is_done = opened == STREAMS && (run_keeper(&given) || complain(&given, error)) &&
                         read_stream(&given.streams[STDOUT_FILENO], output, error);
    while (opened-- > 0)
        wc_memory_file_close(&given.streams[opened]);
    return is_done;
}
