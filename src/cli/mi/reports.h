/* What commands put in the document of mi.h. Without `--mi`, each of these does nothing. */
#pragma once

#include "cli/mi/mi.h"
#include "ctl/forms/form.h"
#include "ctl/saving.h"

void mi_version(void);

void mi_session(const struct session *session, enum form_view view);
/* The same for a session that is still there. */
void mi_session_named(const char *name);
/* Its name alone, and with `active` whether it is started. */
void mi_session_state(const char *name, const bool *active);
/* A list of sessions, for `list` and `status`. */
void mi_sessions(const struct list *sessions, enum form_view view);

/* For `list --userspace`: the start, then each application with its struct event_info. */
void mi_begin_applications(void);
void mi_application(const struct application *application, const struct list *events);
/* For `list --kernel`, of struct event_info. */
void mi_kernel_events(const struct list *events, bool are_syscalls);

void mi_enabled_channels(const char *session, enum trace_domain domain, const struct list *names);
void mi_disabled_channels(const struct list *names);
void mi_enabled_rules(const struct list *rules);
/* No pattern is all of them. */
void mi_disabled_rules(const char *channel, const struct list *patterns);
/* `types` is as `add-context --type` takes it; those that are only listed were not added. */
void mi_contexts(enum trace_domain domain, const char *types, bool were_added);
void mi_trackers(const struct list *trackers);

void mi_trigger(const struct trigger *trigger, enum form_view view);

void mi_rotation(const struct session *session);
void mi_rotation_schedules(const char *session, struct rotation_schedules schedules);
void mi_regenerate(const char *target);
/* The first comes before either of the others. Members that are zero are left out. */
void mi_snapshot_action(const char *action);
void mi_snapshot(const char *session, const struct snapshot_output *output, bool with_size);
void mi_snapshot_outputs(const struct session *session);

void mi_save(const struct save_options *options);
void mi_load(const struct load_options *options);
