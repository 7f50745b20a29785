/*
 * Joins sites to events as objects are loaded and unloaded, in any order.
 *
 * Events, and the sites that find theirs by name, are chained in one hash table through their own
 * memory, so each costs a constant time and nothing is allocated. catalog_lock() guards it all. It
 * is taken before the loader's list lock (dl_iterate_phdr), under which no constructor runs.
 */
#include "base/atomic.h"
#include "base/macros.h"
#include "probe/binding.h"
#include "probe/catalog.h"
#include "probe/site.h"
#include "probe/state.h"

#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

struct bucket {
	struct sillage_site *sites;
	struct sillage_event *events;
};

/* What is kept in a provider's `library`. */
struct __attribute__((may_alias)) registration {
	size_t depth;
	struct batch *batch;
};

static struct bucket buckets[2048];

static struct bucket *bucket_of(const char *name)
{
	uint32_t hash = 0;

	for (; *name; name++)
		hash = hash * 31 + (unsigned char)*name;
	return &buckets[hash % ARRAY_SIZE(buckets)];
}

/* A signature is source text: spacing means nothing, and C spells C++'s bool as _Bool. */
static char signature_next(const char **text)
{
	*text += strspn(*text, " ");
	if (!strncmp(*text, "_Bool", strlen("_Bool"))) {
		*text += strlen("_B");
		return 'b';
	}
	return *(*text)++;
}

static bool signatures_match(const char *a, const char *b)
{
	if (!strcmp(a, b))
		return true;
	for (char next; (next = signature_next(&a)) == signature_next(&b);)
		if (!next)
			return true;
	return false;
}

/*
 * An event in the site's own object is best: it is there for as long as the site is. Of those, the
 * last of sillage_trace() is, as it leads to the others that the site may guard.
 */
static bool is_better(const struct sillage_event *event, const struct sillage_site *site,
		      const struct sillage_event *current)
{
	if (current && event->home != site->home)
		return false;
	if (current && current->home == site->home &&
	    (event->signature || (!current->signature && event->binding < current->binding)))
		return false;
	if (strcmp(event->description.name, site->name) != 0)
		return false;
	return !site->signature ||
	       (event->signature && signatures_match(event->signature, site->signature));
}

static void bind_to_best(struct sillage_site *site, const struct bucket *bucket)
{
	const struct sillage_event *best = NULL;

	for (const struct sillage_event *event = bucket->events; event; event = event->next)
		if (is_better(event, site, best))
			best = event;
	if (best) {
		site_bind(site, best);
	} else if (site->event) {
		site_unbind(site);
		/* do_tracepoint() calls the probe without testing the site. */
		__atomic_store_n(&site->probe, NULL, __ATOMIC_RELEASE);
	}
}

/* The link that points to the site, or else the one that ends the chain. */
static struct sillage_site **link_to(const struct sillage_site *site, struct bucket *bucket)
{
	struct sillage_site **link = &bucket->sites;

	while (*link && *link != site)
		link = &(*link)->next;
	return link;
}

/*
 * The sites stay bound: either they are about to be unmapped, or the process is exiting and their
 * providers never will be.
 */
static void remove_sites(struct sillage_object *object)
{
	catalog_lock();
	for (struct sillage_site *const *entry = object->sites; entry != object->sites_end;
	     entry++) {
		struct sillage_site *site = *entry;

		if (!site || site->home != object)
			continue;
		struct sillage_site **link = link_to(site, bucket_of(site->name));

		if (*link)
			*link = site->next;
	}
	state_note_end(object);
	catalog_unlock();
}

static void add_sites(struct sillage_object *object)
{
	/* The destructor does these two the other way round, so one of us sees the other. */
	__atomic_store_n(&object->remove_sites, remove_sites, __ATOMIC_SEQ_CST);
	if (!__atomic_load_n(&object->is_live, __ATOMIC_SEQ_CST))
		return;

	for (struct sillage_site *const *entry = object->sites; entry != object->sites_end;
	     entry++) {
		struct sillage_site *site = *entry;

		if (!site)
			continue;
		struct bucket *bucket = bucket_of(site->name);
		struct sillage_site **link = link_to(site, bucket);

		/* The loader gives all the objects that export a site the same one. */
		if (*link)
			continue;
		site->next = NULL;
		*link = site;
		bind_to_best(site, bucket);
	}
}

static struct sillage_object *object_in_notes(char *notes, size_t size, size_t alignment)
{
	for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
		const ElfW(Nhdr) *note = (const void *)(notes + at);
		size_t content = ROUND_UP(at + sizeof(*note) + note->n_namesz, alignment);

		at = ROUND_UP(content + note->n_descsz, alignment);
		if (at <= size && note->n_type == SILLAGE_ABI &&
		    note->n_descsz == sizeof(int32_t) &&
		    note->n_namesz == sizeof(SILLAGE_NOTE_NAME) &&
		    !memcmp(note + 1, SILLAGE_NOTE_NAME, sizeof(SILLAGE_NOTE_NAME)))
			return (void *)(notes + content + *(const int32_t *)(notes + content));
	}
	return NULL;
}

static int add_noted_sites(struct dl_phdr_info *info, size_t size UNUSED, void *data UNUSED)
{
	struct sillage_object *object = NULL;

	for (size_t i = 0; i < info->dlpi_phnum && !object; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];

		if (segment->p_type == PT_NOTE)
			object = object_in_notes((char *)(info->dlpi_addr + segment->p_vaddr),
						 segment->p_memsz, segment->p_align == 8 ? 8 : 4);
	}
	if (object)
		add_sites(object);
	return 0;
}

/* Objects that start once the library is loaded call sillage_add_sites() themselves. */
static void add_earlier_sites(void)
{
	static bool is_done;

	if (!is_done)
		dl_iterate_phdr(add_noted_sites, NULL);
	is_done = true;
}

/* An object's events of sillage_trace() have no signature, and are all in one provider. */
static void link_namesake(const struct sillage_event *event, const struct bucket *bucket)
{
	const struct sillage_event *other =
		event->home && !event->signature ? bucket->events : NULL;

	while (other && (other->home != event->home || other->signature ||
			 strcmp(other->description.name, event->description.name) != 0))
		other = other->next;
	if (other && other->binding < event->binding)
		store_release(&((struct sillage_binding *)event->binding)->namesake,
			      other->binding);
}

static void add_event(struct sillage_event *event, const struct sillage_object *home)
{
	struct bucket *bucket = bucket_of(event->description.name);

	event->home = home;
	link_namesake(event, bucket);
	event->next = bucket->events;
	bucket->events = event;
	if (event->site)
		site_bind(event->site, event);
	for (struct sillage_site *site = bucket->sites; site; site = site->next)
		if (is_better(event, site, site->event))
			site_bind(site, event);
}

/* Sites in the event's own object stay bound, for late destructors and for other threads. */
static void remove_event(struct sillage_event *event)
{
	struct bucket *bucket = bucket_of(event->description.name);
	struct sillage_event **link = &bucket->events;

	while (*link != event)
		link = &(*link)->next;
	*link = event->next;
	for (struct sillage_site *site = bucket->sites; site; site = site->next)
		if (site->event == event && site->home != event->home)
			bind_to_best(site, bucket);
}

static bool has_events(const struct sillage_provider *provider)
{
	for (struct sillage_event *const *entry = provider->events; entry != provider->events_end;
	     entry++)
		if (*entry)
			return true;
	return false;
}

static struct batch *add_provider(const struct sillage_provider *provider)
{
	struct batch *batch = has_events(provider) ? catalog_add(provider) : NULL;

	if (!batch)
		return NULL;
	add_earlier_sites();
	for (struct sillage_event *const *entry = provider->events; entry != provider->events_end;
	     entry++)
		if (*entry)
			add_event(*entry, provider->home);
	return batch;
}

/* Last in, first out, so that each event is found near the head of its chain. */
static void remove_provider(const struct sillage_provider *provider, struct batch *batch)
{
	for (struct sillage_event *const *entry = provider->events_end; entry != provider->events;)
		if (*--entry)
			remove_event(*entry);
	catalog_withdraw(batch);
	state_note_end(provider);
}

void sillage_register(struct sillage_provider *provider)
{
	struct registration *registration = (struct registration *)provider->library;
	int saved_errno = errno;

	if (provider->abi != SILLAGE_ABI)
		return;
	if (!load_relaxed(&registration->depth))
		state_note_start(provider);
	catalog_lock();
	if (registration->depth++ == 0)
		registration->batch = add_provider(provider);
	catalog_unlock();
	errno = saved_errno;
}

void sillage_unregister(struct sillage_provider *provider)
{
	struct registration *registration = (struct registration *)provider->library;
	int saved_errno = errno;

	if (provider->abi != SILLAGE_ABI)
		return;
	catalog_lock();
	if (registration->depth && --registration->depth == 0 && registration->batch)
		remove_provider(provider, registration->batch);
	catalog_unlock();
	errno = saved_errno;
}

void sillage_add_sites(struct sillage_object *object)
{
	state_note_start(object);
	catalog_lock();
	add_sites(object);
	catalog_unlock();
}
