/* Sessions and triggers that are not set to take anything, or to keep it. */
#include <stdio.h>
#include <string.h>

#include "cli/doctor/exam.h"

#define PLACE_SIZE 640

/* What the enabled rules of a session come to, with those of the triggers that count in it. */
struct coverage {
	size_t rules[DOMAIN_KERNEL + 1];
	bool takes_an_event; /* of user space */
};

static void cover(const struct exam *exam, const struct event_rule *rule, struct coverage *coverage)
{
	coverage->rules[event_rule_domain(rule)]++;
	coverage->takes_an_event = coverage->takes_an_event || rule_takes_an_event(exam, rule);
}

static bool counts_in(const struct trigger *trigger, const struct session *session,
		      const struct map_channel *map)
{
	const struct action *action;

	list_for_each(action, &trigger->actions)
		if (action->kind == ACTION_INCREMENT && action->domain == map->domain &&
		    !strcmp(action->session, session->name) && !strcmp(action->channel, map->name))
			return true;
	return false;
}

static void survey_map(struct exam *exam, const struct session *session,
		       const struct map_channel *map, struct coverage *coverage)
{
	const struct trigger *trigger;
	bool is_fed = map->stats.key_count; /* by a trigger that we may not see */

	list_for_each(trigger, &exam->triggers) {
		if (!counts_in(trigger, session, map))
			continue;
		is_fed = true;
		if (trigger->condition.rule)
			cover(exam, trigger->condition.rule, coverage);
	}
	if (!is_fed)
		finding(&exam->findings, FINDING_PROBLEM,
			"no trigger counts in map channel `%s` of session `%s`\n"
			"Add one with `sillage add-trigger ... --action=incr-map-value`.",
			map->name, session->name);
}

static void survey_channel(struct exam *exam, const struct session *session,
			   const struct channel *channel, struct coverage *coverage)
{
	const char *domain = channel->domain == DOMAIN_KERNEL ? "-k" : "-u";
	const struct event_rule *rule;
	size_t enabled = 0;

	if (!channel->enabled) {
		finding(&exam->findings, FINDING_PROBLEM,
			"%schannel `%s` of session `%s` is disabled\n"
			"sillage enable-channel %s --session=%s %s",
			domain_adjective(channel->domain), channel->name, session->name, domain,
			shell_word(session->name).text, shell_word(channel->name).text);
		return;
	}
	list_for_each(rule, &channel->rules) {
		enabled += rule->enabled;
		if (rule->enabled)
			cover(exam, rule, coverage);
	}
	if (!enabled)
		finding(&exam->findings, FINDING_PROBLEM,
			"%schannel `%s` of session `%s` has no enabled rule\n"
			"sillage enable-event %s --session=%s --channel=%s PATTERN",
			domain_adjective(channel->domain), channel->name, session->name, domain,
			shell_word(session->name).text, shell_word(channel->name).text);
}

static void check_tracker(struct exam *exam, const struct session *session,
			  const struct process_tracker *tracker, const char *domain)
{
	const char *attribute = tracked_attribute_names[tracker->attribute];
	const struct patient *patient = exam->patient;

	if (!patient && !tracker->values.count)
		finding(&exam->findings, FINDING_PROBLEM,
			"session `%s` tracks no %s, so it takes no process\n"
			"sillage track %s --session=%s --%s --all",
			session->name, attribute, domain, shell_word(session->name).text,
			attribute);
	if (!patient || tracker_find_value(tracker, patient->ids[tracker->attribute]) ||
	    (patient->has_own_users &&
	     (tracker->attribute == TRACKED_VUID || tracker->attribute == TRACKED_VGID)))
		return;
	finding(&exam->findings, FINDING_PROBLEM,
		"session `%s` does not track the %s of process %d\n"
		"sillage track %s --session=%s --%s=%u",
		session->name, attribute, patient->pid, domain, shell_word(session->name).text,
		attribute, patient->ids[tracker->attribute]);
}

static void check_state(struct exam *exam, const struct session *session)
{
	const struct word name = shell_word(session->name);
	struct findings *findings = &exam->findings;

	if (!session->active)
		finding(findings, FINDING_PROBLEM, "session `%s` %s\nsillage start %s",
			session->name, session->was_started ? "is stopped" : "was never started",
			name.text);
	if (!session->channels.count && !session->map_channels.count)
		finding(findings, FINDING_PROBLEM,
			"session `%s` has no rule\nsillage enable-event -u --session=%s --all",
			session->name, name.text);
	if (!session->channels.count)
		return;
	if (session->is_snapshot)
		finding(findings, FINDING_NOTE,
			"session `%s` writes only snapshots\nsillage snapshot record --session=%s",
			session->name, name.text);
	else if (!session->output_path)
		finding(findings, FINDING_PROBLEM,
			"session `%s` has no output, so it writes no trace\n"
			"Create it again without `--no-output`.",
			session->name);
	else if (session->active)
		finding(findings, FINDING_NOTE,
			"session `%s` keeps its latest events in memory until a sub-buffer fills\n"
			"`sillage stop %s` or `sillage rotate %s` writes them to %s.",
			session->name, name.text, name.text, session->output_path);
}

static int check_channel_rules(struct exam *exam, const struct session *session,
			       const struct channel *channel, enum severity severity,
			       struct error *err)
{
	const struct event_rule *rule;
	char place[PLACE_SIZE];

	snprintf(place, sizeof(place), "channel `%s` of session `%s`", channel->name,
		 session->name);
	list_for_each(rule, &channel->rules)
		if (channel->enabled && rule->enabled &&
		    check_rule(exam, rule, place, severity, err))
			return -1;
	return 0;
}

/* A rule that misses the patient may be there for another program, if some other rule takes it. */
static enum severity weigh_miss(const struct exam *exam, const struct coverage *coverage)
{
	return exam->patient && coverage->takes_an_event ? FINDING_NOTE : FINDING_PROBLEM;
}

static int check_session(struct exam *exam, const struct session *session, size_t *user_rules,
			 struct error *err)
{
	const size_t problems_before = exam->findings.problems;
	const struct process_tracker *tracker;
	struct coverage coverage = { 0 };
	const struct map_channel *map;
	const struct channel *channel;

	check_state(exam, session);
	list_for_each(channel, &session->channels)
		survey_channel(exam, session, channel, &coverage);
	list_for_each(channel, &session->channels)
		if (check_channel_rules(exam, session, channel, weigh_miss(exam, &coverage), err))
			return -1;
	list_for_each(map, &session->map_channels)
		survey_map(exam, session, map, &coverage);
	list_for_each(tracker, &session->trackers)
		if (coverage.rules[DOMAIN_USER])
			check_tracker(exam, session, tracker, "-u");
	list_for_each(tracker, &session->kernel_trackers)
		if (coverage.rules[DOMAIN_KERNEL])
			check_tracker(exam, session, tracker, "-k");
	check_losses(exam, session);
	if (exam->findings.problems == problems_before)
		finding(&exam->findings, FINDING_FINE, "session `%s` is started", session->name);
	*user_rules += coverage.rules[DOMAIN_USER];
	return 0;
}

static int check_triggers(struct exam *exam, size_t *user_rules, struct error *err)
{
	struct coverage coverage = { 0 };
	const struct trigger *trigger;
	char place[PLACE_SIZE];

	list_for_each(trigger, &exam->triggers)
		if (trigger->condition.rule)
			cover(exam, trigger->condition.rule, &coverage);
	*user_rules += coverage.rules[DOMAIN_USER];
	list_for_each(trigger, &exam->triggers) {
		snprintf(place, sizeof(place), "trigger `%s`", trigger->name);
		if (trigger->condition.rule && check_rule(exam, trigger->condition.rule, place,
							  weigh_miss(exam, &coverage), err))
			return -1;
	}
	return 0;
}

static void tell_of_no_events(struct exam *exam)
{
	if (exam->patient && exam->patient->is_readable && !exam->patient->has_sillage)
		return;
	if (exam->patient)
		finding(&exam->findings, FINDING_NOTE,
			"the events of process %d cannot be listed, so rules were not checked\n"
			"A program lists them only if it can write to its home.",
			exam->patient->pid);
	else
		finding(&exam->findings, FINDING_PROBLEM,
			"no program with tracepoints is known here, so no rule has anything to "
			"match\nStart one; if it is running, `sillage doctor PID` says why it is "
			"not seen.");
}

static bool has_seen_events(const struct exam *exam)
{
	const struct session *session;
	const struct map_channel *map;
	const struct channel *channel;
	bool has_seen = false;

	list_for_each(session, &exam->sessions) {
		list_for_each(channel, &session->channels)
			has_seen |= channel->domain == DOMAIN_USER && channel->stats.recorded;
		list_for_each(map, &session->map_channels)
			has_seen |= map->domain == DOMAIN_USER && map->stats.key_count;
	}
	return has_seen;
}

int check_sessions(struct exam *exam, struct error *err)
{
	const struct session *session;
	size_t user_rules = 0;

	if (!exam->sessions.count)
		finding(&exam->findings, exam->triggers.count ? FINDING_NOTE : FINDING_PROBLEM,
			"you have no session\n"
			"sillage create && sillage enable-event -u --all && sillage start");
	if (rules_gather_events(exam, err))
		return -1;
	list_for_each(session, &exam->sessions)
		if (check_session(exam, session, &user_rules, err))
			return -1;
	if (check_triggers(exam, &user_rules, err))
		return -1;
	if (user_rules && !exam->events.count && (exam->patient || !has_seen_events(exam)))
		tell_of_no_events(exam);
	return 0;
}
