/* Where a channel lies, and how it is reached, by the user's settings. */
#include "fetch/fetch.h"
#include "sources/conda/conda.h"

#define USUAL_CHANNEL "conda-forge"

/* conda_channels has reported a file that cannot be read. */
static const json_t *user_setting(const char *key)
{
	const json_t *settings;

	condarc_read(&settings, IGNORED);
	return json_object_get(settings, key);
}

static const char *first_text(const json_t *value)
{
	struct list texts = condarc_texts(value);

	return texts.count ? texts.items[0] : NULL;
}

const struct setting *conda_setting(const struct task *task, const char *key)
{
	const struct setting *own = setting_find(&task->layer->settings, key);
	const char *alias = equal(key, "mirror") ? first_text(user_setting("channel_alias")) : NULL;

	if (own || !alias || getenv(task->source->mirror_variable))
		return own;
	return MAKE(struct setting, .key = key, .value = alias);
}

/* The channel's URL if the layer or the user gives one, and else its name. */
static const char *locate(const struct task *task, const char *name)
{
	const char *mirrored = first_text(json_object_get(user_setting("mirrored_channels"), name));
	const char *custom = first_text(json_object_get(user_setting("custom_channels"), name));
	const char *mirror = task_mirror(task);

	if (strstr(name, "://"))
		return url_trim(name);
	if (layer_text(task->layer, "mirror") || getenv(task->source->mirror_variable))
		return mirror ? path_join(mirror, name) : name;
	if (mirrored)
		return url_trim(mirrored);
	if (custom)
		return path_join(url_trim(custom), name);
	LIST_EACH (const char, url, condarc_texts(user_setting("channels")))
		if (strstr(url, "://") && equal(path_base(url_trim(url)), name))
			return url_trim(url);
	return mirror ? path_join(mirror, name) : name;
}

/* A name among the user's own channels may stand for several. */
static struct list members_of(const char *name)
{
	struct list members = condarc_texts(
		equal(name, "defaults")
			? user_setting("default_channels")
			: json_object_get(user_setting("custom_multichannels"), name));

	if (!members.count && !text_matches(name, "defaults|nodefaults"))
		list_add(&members, name);
	return members;
}

static struct list channel_names(const struct task *task)
{
	struct list names = layer_words(task->layer, "channels");

	if (names.count)
		return names;
	LIST_EACH (const char, name, condarc_texts(user_setting("channels")))
		list_append(&names, members_of(name));
	return names.count ? names : LIST_OF(USUAL_CHANNEL);
}

int conda_channels(const struct task *task, struct list *channels, struct error *err)
{
	const json_t *settings;

	if (condarc_read(&settings, err) < 0)
		return -1;

	struct list listed = condarc_texts(json_object_get(settings, "channels"));

	if (!layer_text(task->layer, "channels") && text_in(&listed, "defaults") &&
	    !members_of("defaults").count)
		notice("layer '%s' leaves out your channel 'defaults', since 'default_channels' "
		       "does not say where that is",
		       task->layer->name);
	LIST_EACH (const char, name, channel_names(task))
		text_add_once(channels, locate(task, name));
	return 0;
}

static const char *proxy_for(const char *scheme)
{
	return first_text(json_object_get(user_setting("proxy_servers"), scheme));
}

static const char *certificates(void)
{
	const char *file = first_text(user_setting("ssl_verify"));

	return file && *file == '/' ? file : NULL;
}

void conda_network_variables(struct list *env)
{
	const char *file = certificates() ? certificates() : host_certificates();

	if (file)
		list_add(env, format("SSL_CERT_FILE=%s", file));
	if (proxy_for("http"))
		list_add(env, format("HTTP_PROXY=%s", proxy_for("http")));
	if (proxy_for("https"))
		list_add(env, format("HTTPS_PROXY=%s", proxy_for("https")));
}

/* A package lies at CHANNEL/PLATFORM/FILE. Wherever the lock was made, it is fetched from where
 * this user has that channel, with that address's password or token. */
void conda_prepare_transfer(struct task *task, struct transfer *transfer)
{
	if (url_is_local(transfer->url))
		return;

	const char *channel = text_copy(transfer->url, strlen(transfer->url));

	for (int i = 0; i < 2; i++)
		*strrchr(channel, '/') = '\0';

	const char *below = transfer->url + strlen(channel);

	LIST_EACH (const char, name, channel_names(task)) {
		const char *place = locate(task, name);
		bool is_it = equal(url_shown(place), channel) || equal(path_base(channel), name) ||
			     layer_words(task->layer, "channels").count == 1;

		if (is_it && strstr(place, "://")) {
			transfer->url = path_join(place, below);
			break;
		}
	}
	transfer->proxy = proxy_for(after_prefix(transfer->url, "https:") ? "https" : "http");
	transfer->more_certificates = certificates();
}
