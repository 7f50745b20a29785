/* The forms of the model's structures, each named after its structure. */
#pragma once

#include "ctl/forms/form.h"
#include "model/trigger.h"

extern const struct form session_form, channel_form, event_rule_form, channel_context_form,
	map_channel_form, snapshot_output_form, rotation_schedules_form, trigger_form;
/* These write what their namesakes do, but read into the kernel domain. */
extern const struct form kernel_event_rule_form, kernel_map_channel_form;
/* A rule in a trigger's condition. */
extern const struct form trigger_rule_form;

/* The `read` and `write` of a session's <domains>. */
void domains_write(struct form_writer *writer, const char *name, const void *session);
int domains_read(struct form_reader *reader, struct element *element, void *session);

/* Likewise for a list of struct process_tracker. */
void trackers_write(struct form_writer *writer, const char *name, const void *trackers);
int trackers_read(struct form_reader *reader, struct element *element, void *trackers);
/* The <trackers> of LTTng 2.11 and earlier. */
int trackers_read_old(struct form_reader *reader, struct element *element, enum trace_domain domain,
		      struct list *trackers);
/* As `track` and `untrack` report them: each value with its success, and no value as "all". */
void trackers_write_changes(struct form_writer *writer, const struct list *trackers);

/* A `char *` that is an output, in place: a <ctrl_url> and, for a relay, a <data_url>. */
void output_write_urls(struct form_writer *writer, const char *name, const void *output);
/* The `read` of those two, in this order. */
int output_read_control_url(struct form_reader *reader, struct element *element, void *output);
int output_read_data_url(struct form_reader *reader, struct element *element, void *output);

/* Likewise for the texts that a trigger captures. */
void captures_write(struct form_writer *writer, const char *name, const void *captures);
int captures_read_form(struct form_reader *reader, struct element *element, void *captures);

/* Leaves `*trigger` NULL, with a warning, for one that waits for the events of an agent. */
int trigger_read(struct form_reader *reader, struct element *element, struct trigger **trigger);

#define NO_AGENTS "Sillage has no Java or Python agent"
