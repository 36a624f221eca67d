/* A folder of journals, which many runs share and reuse: the names in it, and what it must forget. */
#ifndef RUNNER_JOURNAL_FOLDER_H
#define RUNNER_JOURNAL_FOLDER_H

#include "harness/session.h"

/* Null unless --journal names a folder. */
const char *wc_journal_folder(void);

/* Adds to the header which build of which program writes it, and when. */
void wc_folder_sign(json_t *header);
/* The same selection always gets the same name, whatever its seed and order, so a new run replaces the old
 * and
 * --resume finds it. The caller frees it. */
char *wc_folder_journal_path(const json_t *header, const wc_session *session);
/* Where a refusal is noted: under this target, specs and shard, or else for any run of the suite. The caller
 * frees it. */
char *wc_folder_refusal_path(const json_t *header, bool is_request_sound);

/* A pass under one seed says nothing of a failure under another. So such a journal at `path` is moved aside,
 * until its seed runs again. */
void wc_folder_keep_failures_of_other_seeds(const char *path, const json_t *header);
/* When a run starts, an earlier refusal of it no longer holds. */
void wc_folder_forget_refusals(const json_t *header);
/* Renames the journals that an earlier build of this program left for this target. Their cases may be gone.
 */
void wc_folder_retire_earlier_builds(const json_t *header);

#endif
