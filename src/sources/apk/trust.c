#include <nettle/asn1.h>
#include <nettle/base64.h>
#include <nettle/bignum.h>
#include <nettle/nettle-meta.h>
#include <nettle/rsa.h>

#include "base/digest.h"
#include "sources/apk/apk.h"

#define PEM_BEGIN "-----BEGIN PUBLIC KEY-----"
enum { MOST_KEY_BYTES = 1 << 16, MOST_KEY_BITS = 16384 };

static const struct {
	const char *prefix;
	const struct nettle_hash *hash;
	int (*verify)(const struct rsa_public_key *, const uint8_t *, const mpz_t);
} schemes[] = {
	{".SIGN.RSA.", &nettle_sha1, rsa_sha1_verify_digest},
	{".SIGN.RSA256.", &nettle_sha256, rsa_sha256_verify_digest},
	{".SIGN.RSA512.", &nettle_sha512, rsa_sha512_verify_digest},
};

static const uint8_t *hash_of(const struct nettle_hash *hash, const struct archive_file *segment)
{
	void *state = allocate(hash->context_size);
	uint8_t *digest = allocate(hash->digest_size);

	hash->init(state);
	hash->update(state, segment->size, segment->data);
	hash->digest(state, hash->digest_size, digest);
	return digest;
}

/* SubjectPublicKeyInfo: a sequence of the algorithm and a bit string with the key. */
static bool parse_key(const char *pem, struct rsa_public_key *key)
{
	const char *text = strstr(pem, PEM_BEGIN);
	uint8_t *der = allocate(strlen(pem));
	struct base64_decode_ctx decoder;
	struct asn1_der_iterator at;
	size_t size;

	if (!text)
		return false;
	text += strlen(PEM_BEGIN);
	base64_decode_init(&decoder);
	return base64_decode_update(&decoder, &size, der, strcspn(text, "-"), text) &&
	       asn1_der_iterator_first(&at, size, der) == ASN1_ITERATOR_CONSTRUCTED &&
	       asn1_der_decode_constructed_last(&at) == ASN1_ITERATOR_CONSTRUCTED &&
	       asn1_der_iterator_next(&at) == ASN1_ITERATOR_PRIMITIVE &&
	       at.type == ASN1_BITSTRING &&
	       asn1_der_decode_bitstring_last(&at) == ASN1_ITERATOR_CONSTRUCTED &&
	       rsa_public_key_from_der_iterator(key, MOST_KEY_BITS, &at);
}

/* Of an index's signatures against a keyring. */
struct check {
	const char *path, *confined_to;
	struct list keys;     /* their texts */
	const char *dangling; /* a link in the keyring that leads nowhere */
	const struct archive_file *signed_part;
	bool is_good;
};

static int try_signature(struct reader *reader, void *context, struct error *err)
{
	struct check *check = context;
	char *bytes;
	size_t size;
	mpz_t signature;

	if (reader_text(reader, &bytes, &size, err) < 0)
		return -1;
	nettle_mpz_init_set_str_256_u(signature, size, (uint8_t *)bytes);
	LIST_EACH (const char, pem, check->keys) {
		struct rsa_public_key key;

		rsa_public_key_init(&key);
		TABLE_EACH (scheme, schemes)
			if (after_prefix(reader->path, scheme->prefix) && parse_key(pem, &key) &&
			    scheme->verify(&key, hash_of(scheme->hash, check->signed_part),
					   signature))
				check->is_good = true;
		rsa_public_key_clear(&key);
	}
	mpz_clear(signature);
	return 0;
}

/* Alpine's folders of keys hold links to the keys. */
static int add_key(const struct tree_entry *entry, void *context, struct error *err)
{
	struct check *check = context;
	const char *path = path_join(check->path, entry->path), *pem = NULL;
	struct stat status;

	if (stat(path, &status) < 0) {
		check->dangling = path;
		return 0;
	}
	if (check->confined_to && !path_below(path_absolute(path), check->confined_to))
		return fail(
			err,
			"the key %s leads out of %s\nif you trust this box file, name it with --box",
			path, check->confined_to);
	if (S_ISREG(status.st_mode))
		pem = file_read_text(path, MOST_KEY_BYTES);
	if (pem)
		list_add(&check->keys, pem);
	return 0;
}

static int read_keys(struct check *check, struct error *err)
{
	const char *pem = file_read_text(check->path, MOST_KEY_BYTES);

	if (pem) {
		list_add(&check->keys, pem);
		return 0;
	}
	if (errno == EISDIR)
		return tree_walk(AT_FDCWD, check->path, add_key, check, err);
	return fail_errno(err,
			  "cannot read the keyring %s\n"
			  "set 'keyring' to the repository's public key, or to a folder of keys",
			  check->path);
}

int apk_check_index(const struct segments *index, const char *path, const char *confined_to,
		    struct error *err)
{
	struct check check = {path, confined_to, .signed_part = &index->parts[1]};

	if (read_keys(&check, err) < 0 ||
	    reader_each(&index->parts[0], try_signature, &check, err) < 0)
		return -1;
	if (check.is_good)
		return 0;
	error_set(err, 0, "no key in %s has signed %s", path, index->parts[0].name);
	if (check.dangling)
		return advise(
			err,
			"%s is a link to nothing; name the folder that such links mean, as in Alpine's usr/share/apk/keys",
			check.dangling);
	return advise(err, "give the keys of this release and architecture, or try another mirror");
}

static int find_data_hash(struct reader *reader, void *context, struct error *err)
{
	static const char field[] = "\ndatahash = ";
	char *text;

	if (!equal(reader->path, ".PKGINFO"))
		return 0;
	if (reader_text(reader, &text, NULL, err) < 0)
		return -1;
	text = strstr(text, field);
	if (text)
		*(char **)context = text_before(text + strlen(field), "\n");
	return 0;
}

int apk_check_package(const struct segments *package, const char *checksum, struct error *err)
{
	const struct archive_file *data = &package->parts[package->count - 1], *control = data - 1;
	char encoded[BASE64_ENCODE_RAW_LENGTH(SHA1_DIGEST_SIZE) + 1] = "", *data_hash = NULL;

	base64_encode_raw(encoded, SHA1_DIGEST_SIZE, hash_of(&nettle_sha1, control));
	if (equal(checksum, format("Q1%s", encoded)) &&
	    reader_each(control, find_data_hash, &data_hash, err) < 0)
		return -1;
	if (equal(data_hash, digest_of(data->data, data->size)))
		return 0;
	return fail(err,
		    "wrong checksum for %s: it is not the package that the signed index lists\n"
		    "try again, or use another mirror",
		    data->name);
}
