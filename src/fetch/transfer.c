#include "box/box.h"
#include "box/places.h"
#include "fetch/fetch.h"

enum { RETRIES = 4, STALL_SECONDS = 30, FIRST_PAUSE_MS = 250, MOST_DOUBLINGS = 5 };

struct attempt {
	struct transfer *transfer;
	uint64_t size; /* of the file so far */
	int write_error;
	CURLcode result;
	long status;
	char detail[CURL_ERROR_SIZE];
};

static size_t receive(const char *data, size_t one, size_t size, void *context)
{
	struct attempt *attempt = context;
	struct transfer *transfer = attempt->transfer;

	(void)one;
	transfer->is_too_long = attempt->size + size > transfer->most;
	if (transfer->is_too_long)
		return 0;
	if (fd_write(transfer->fd, data, size) < 0) {
		attempt->write_error = errno;
		return 0;
	}
	attempt->size += size;
	progress_show(transfer->progress, attempt->size);
	return size;
}

/* The curl command reads these variables, and the library does not. */
const char *host_certificates(void)
{
	LIST_EACH (const char, variable, LIST_OF("CURL_CA_BUNDLE", "SSL_CERT_FILE")) {
		const char *file = getenv(variable);

		if (file && *file)
			return path_absolute(file);
	}
	return NULL;
}

static void configure(CURL *curl, const struct transfer *transfer, long stall)
{
	curl_easy_reset(curl);
	curl_easy_setopt(curl, CURLOPT_URL, transfer->url);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, format("crossbox/%s", build_version));
	curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
	/* libcurl follows no redirection to file://. */
	curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
	curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
	curl_easy_setopt(curl, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, stall);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall);
	curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 256 * 1024L);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
	curl_easy_setopt(curl, CURLOPT_PROXY, transfer->proxy);
	if (host_certificates())
		curl_easy_setopt(curl, CURLOPT_CAINFO, host_certificates());
}

static void perform(CURL *curl, struct attempt *attempt)
{
	curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)attempt->size);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, attempt);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, attempt->detail);
	attempt->result = curl_easy_perform(curl);
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &attempt->status);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
}

static bool is_transient(const struct attempt *attempt)
{
	switch (attempt->result) {
	case CURLE_HTTP_RETURNED_ERROR:
		return attempt->status == 408 || attempt->status == 429 || attempt->status >= 500;
	case CURLE_COULDNT_RESOLVE_PROXY:
	case CURLE_COULDNT_RESOLVE_HOST:
	case CURLE_COULDNT_CONNECT:
	case CURLE_OPERATION_TIMEDOUT:
	case CURLE_PARTIAL_FILE:
	case CURLE_GOT_NOTHING:
	case CURLE_SEND_ERROR:
	case CURLE_RECV_ERROR:
	case CURLE_SSL_CONNECT_ERROR:
	case CURLE_HTTP2:
	case CURLE_HTTP2_STREAM:
		return true;
	default:
		return false;
	}
}

static int explain(const struct attempt *attempt, struct error *err)
{
	struct transfer *transfer = attempt->transfer;
	const char *url = url_shown(transfer->url);
	const char *why = *attempt->detail ? attempt->detail : curl_easy_strerror(attempt->result);
	long status = attempt->result == CURLE_HTTP_RETURNED_ERROR ? attempt->status : 0;

	if (attempt->write_error) {
		errno = attempt->write_error;
		return fail_errno(err, "cannot save %s in the store", url);
	}
	if (status)
		why = format("the server answers HTTP %ld", status);
	error_set(err, 0, "cannot download %s: %s", url, why);
	transfer->is_gone =
		status == 404 || status == 410 || attempt->result == CURLE_FILE_COULDNT_READ_FILE;
	if (transfer->is_gone)
		return -1;
	if (status == 401 || status == 403 || status == 407)
		return advise(err, "if the server or proxy needs a password, give it in ~/.netrc "
				   "or in the mirror's or proxy's URL");
	if (attempt->result == CURLE_PEER_FAILED_VERIFICATION)
		return advise(err, "if your site has its own authority, set SSL_CERT_FILE to it");
	return advise(err, "check the network, and http_proxy and https_proxy; "
			   "the next try goes on from here");
}

static bool refuses_range(const struct attempt *attempt)
{
	return attempt->result == CURLE_RANGE_ERROR || attempt->status == 416 ||
	       attempt->result == CURLE_BAD_DOWNLOAD_RESUME;
}

static bool try_more_certificates(CURL *curl, const struct attempt *attempt)
{
	struct transfer *transfer = attempt->transfer;

	if (attempt->result != CURLE_PEER_FAILED_VERIFICATION || !transfer->more_certificates)
		return false;
	curl_easy_setopt(curl, CURLOPT_CAINFO, transfer->more_certificates);
	transfer->more_certificates = NULL;
	return true;
}

static int perform_with_retries(CURL *curl, struct transfer *transfer, uint64_t retries,
				struct error *err)
{
	for (uint64_t failures = 0, furthest = 0;;) {
		uint64_t start = (uint64_t)lseek(transfer->fd, 0, SEEK_END);
		struct attempt attempt = {.transfer = transfer, .size = start};

		perform(curl, &attempt);
		if (start && refuses_range(&attempt) && ftruncate(transfer->fd, 0) == 0)
			continue;
		if (try_more_certificates(curl, &attempt))
			continue;
		if (attempt.result == CURLE_OK || transfer->is_too_long)
			return 0;
		/* Only tries that bring no new bytes count, or a large file could never get through
		 * a connection that keeps breaking. */
		if (attempt.size > start && attempt.size > furthest) {
			furthest = attempt.size;
			failures = 0;
		}
		if (!is_transient(&attempt) || failures == retries)
			return explain(&attempt, err);
		usleep(1000U * FIRST_PAUSE_MS
		       << (failures < MOST_DOUBLINGS ? failures : MOST_DOUBLINGS));
		failures++;
	}
}

int transfer_run(void **connections, struct transfer *transfer, struct error *err)
{
	uint64_t retries = RETRIES, stall = STALL_SECONDS;

	if (environment_number("CROSSBOX_RETRIES", &retries, err) < 0 ||
	    environment_number("CROSSBOX_STALL_SECONDS", &stall, err) < 0)
		return -1;
	if (!*connections && !(*connections = curl_easy_init()))
		return fail(err, "cannot start libcurl\ncheck its installation");
	configure(*connections, transfer, (long)stall);
	return perform_with_retries(*connections, transfer, retries, err);
}
