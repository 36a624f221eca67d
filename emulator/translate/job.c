#include "translate/job.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct emu_job {
    emu_toolchain toolchain;
    char *source;
    unsigned lanes;
    bool may_compile;
    atomic_uint owners; /* the thread is one, until it is done */
    emu_library library;
};

/* The process in which one runs, so that a forked child starts with none. After a failure it stays taken, as
 * a broken compiler would fail for every chunk. */
static _Atomic pid_t compiler_taken_by;

void emu_job_free(emu_job *job) {
    if (!job || --job->owners)
        return;
    emu_library_free(&job->library);
    emu_toolchain_free(&job->toolchain);
    free(job->source);
    free(job);
}

static void *work(void *argument) {
    emu_job *job = argument;
    if (emu_library_make(&job->toolchain, job->source, job->lanes, job->may_compile, &job->library, NULL) &&
        job->may_compile)
        compiler_taken_by = 0;
    emu_job_free(job);
    return NULL;
}

/* The program's signals are for its own threads. */
static bool start_thread(emu_job *job) {
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pthread_t thread;
    const bool has_started = pthread_create(&thread, NULL, work, job) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    if (has_started)
        pthread_detach(thread);
    return has_started;
}

emu_job *emu_job_start(const char *source, unsigned lanes, bool may_compile) {
    if (may_compile && atomic_exchange(&compiler_taken_by, getpid()) == getpid())
        return NULL;
    emu_job *job = wc_calloc(1, sizeof *job);
    *job = (emu_job){.source = wc_strdup(source), .lanes = lanes, .may_compile = may_compile, .owners = 2};
    emu_toolchain_find(&job->toolchain);
    if (!start_thread(job))
        job->owners = 1;
    return job;
}

bool emu_job_is_done(emu_job *job, emu_library *library) {
    if (job->owners > 1)
        return false;
    *library = job->library;
    job->library = (emu_library){0};
    return true;
}
