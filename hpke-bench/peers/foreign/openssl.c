/* OpenSSL's OSSL_HPKE as a peer. */

#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hpke.h>
#include <openssl/param_build.h>

#include "steps.h"

struct Party {
    Case of;
    OSSL_HPKE_SUITE suite;
    /* OpenSSL takes a PSK's id as a C string. */
    char *psk_id;
    /* What importing a key needs, fetched at the first. */
    EVP_PKEY_CTX *importer;
    EC_GROUP *group;
    EVP_PKEY *recipient, *sender;
    OSSL_HPKE_CTX *context;
};

/* The KEM's NIST curve, or null for X25519 and X448. */
static const char *nist_curve(const Party *p) {
    switch (p->suite.kem_id) {
    case OSSL_HPKE_KEM_ID_P256: return "P-256";
    case OSSL_HPKE_KEM_ID_P384: return "P-384";
    case OSSL_HPKE_KEM_ID_P521: return "P-521";
    default: return NULL;
    }
}

/* The length of the public key, which OpenSSL does not compute when it imports a scalar. Zero on failure. */
static size_t public_point(Party *p, const BIGNUM *scalar, uint8_t *out, size_t room) {
    if (!p->group)
        p->group = EC_GROUP_new_by_curve_name(EC_curve_nist2nid(nist_curve(p)));
    EC_POINT *point = EC_POINT_new(p->group);
    size_t len = point && EC_POINT_mul(p->group, point, scalar, NULL, NULL, NULL)
        ? EC_POINT_point2oct(p->group, point, POINT_CONVERSION_UNCOMPRESSED, out, room, NULL)
        : 0;
    EC_POINT_free(point);
    return len;
}

static int parse(Party *p, EVP_PKEY **key, Keys keys, int again) {
    if (*key && !again)
        return 1;
    EVP_PKEY_free(*key);
    *key = NULL;
    const char *curve = nist_curve(p), *type = curve ? "EC" : p->suite.kem_id == OSSL_HPKE_KEM_ID_X448 ? "X448" : "X25519";
    if (!p->importer)
        p->importer = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);

    Bytes secret = keys.private_key, public = keys.public_key;
    uint8_t point[133];
    BIGNUM *scalar = curve ? BN_bin2bn(secret.at, (int)secret.len, NULL) : NULL;
    if (scalar && !public.len)
        public = (Bytes){point, public_point(p, scalar, point, sizeof point)};
    OSSL_PARAM_BLD *fields = OSSL_PARAM_BLD_new();
    OSSL_PARAM *params = NULL;
    int ok = fields && p->importer
        && (curve ? scalar && OSSL_PARAM_BLD_push_utf8_string(fields, OSSL_PKEY_PARAM_GROUP_NAME, curve, 0)
                    && OSSL_PARAM_BLD_push_BN(fields, OSSL_PKEY_PARAM_PRIV_KEY, scalar)
                  : OSSL_PARAM_BLD_push_octet_string(fields, OSSL_PKEY_PARAM_PRIV_KEY, secret.at, secret.len))
        && (!public.len || OSSL_PARAM_BLD_push_octet_string(fields, OSSL_PKEY_PARAM_PUB_KEY, public.at, public.len))
        && (params = OSSL_PARAM_BLD_to_param(fields)) && EVP_PKEY_fromdata_init(p->importer) == 1
        && EVP_PKEY_fromdata(p->importer, key, EVP_PKEY_KEYPAIR, params) == 1;
    OSSL_PARAM_free(params);
    OSSL_PARAM_BLD_free(fields);
    BN_free(scalar);
    return ok;
}

/* With no input it generates, and with one it derives. */
static int make_key(Party *p, Request *r) {
    EVP_PKEY *key = NULL;
    BIGNUM *scalar = NULL;
    uint8_t public[133];
    size_t public_len = sizeof public, ikm_len = r->verb == DERIVE ? r->text_len : 0;
    int ok = OSSL_HPKE_keygen(p->suite, public, &public_len, &key, ikm_len ? r->text : NULL, ikm_len, NULL, NULL);
    if (ok && r->keep) {
        r->written = nist_curve(p) ? public_len / 2 : public_len;
        ok = nist_curve(p) ? EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_PRIV_KEY, &scalar)
                && BN_bn2binpad(scalar, r->room, (int)r->written) > 0
                           : EVP_PKEY_get_raw_private_key(key, r->room, &r->written);
        memcpy(end_of(r), public, public_len);
        r->written += public_len;
    }
    BN_free(scalar);
    EVP_PKEY_free(key);
    return ok;
}

static int new_context(Party *p, int role) {
    OSSL_HPKE_CTX_free(p->context);
    p->context = OSSL_HPKE_CTX_new(p->of.mode, p->suite, role, NULL, NULL);
    return p->context
        && (!(p->of.mode & MODE_PSK) || OSSL_HPKE_CTX_set1_psk(p->context, p->psk_id, p->of.psk.at, p->of.psk.len));
}

/* This interface takes a public key only as bytes. */
static int sender(Party *p, Request *r) {
    Bytes to = p->of.recipient.public_key, info = p->of.info;
    r->written = r->room_len;
    return new_context(p, OSSL_HPKE_ROLE_SENDER)
        && (!(p->of.mode & MODE_AUTH)
            || (parse(p, &p->sender, p->of.sender, 0) && OSSL_HPKE_CTX_set1_authpriv(p->context, p->sender)))
        && OSSL_HPKE_encap(p->context, r->room, &r->written, to.at, to.len, info.at, info.len);
}

static int receiver(Party *p, Request *r) {
    Bytes from = p->of.sender.public_key, info = p->of.info;
    return parse(p, &p->recipient, p->of.recipient, r->from_bytes) && new_context(p, OSSL_HPKE_ROLE_RECEIVER)
        && (!(p->of.mode & MODE_AUTH) || OSSL_HPKE_CTX_set1_authpub(p->context, from.at, from.len))
        && OSSL_HPKE_decap(p->context, r->enc.at, r->enc.len, p->recipient, info.at, info.len);
}

static int seal_next(Party *p, uint8_t *out, size_t *len, const uint8_t *in, const Request *r) {
    return OSSL_HPKE_seal(p->context, out, len, r->aad.at, r->aad.len, in, r->text_len);
}

static int open_next(Party *p, uint8_t *out, size_t *len, const uint8_t *in, const Request *r) {
    return OSSL_HPKE_open(p->context, out, len, r->aad.at, r->aad.len, in, r->text_len);
}

static int seal_once(Party *p, Request *r) { return sender(p, r) && append(seal_next, p, r); }

static int open_once(Party *p, Request *r) { return receiver(p, r) && append(open_next, p, r); }

static int seal_record(Party *p, Request *r) { return record(seal_next, p, r); }

static int open_record(Party *p, Request *r) { return record(open_next, p, r); }

static int export_secret(Party *p, Request *r) {
    r->written = r->text_len;
    return OSSL_HPKE_export(p->context, r->room, r->text_len, r->aad.at, r->aad.len);
}

static Step *const STEPS[VERBS] = {
    [GENERATE] = make_key,       [DERIVE] = make_key,         [SENDER] = sender,
    [RECEIVER] = receiver,       [SEAL] = seal_once,          [OPEN] = open_once,
    [SEAL_RECORD] = seal_record, [OPEN_RECORD] = open_record, [EXPORT] = export_secret,
};

EXPORTED const char *peer_openssl_version(void) { return OpenSSL_version(OPENSSL_VERSION_STRING); }

EXPORTED uintptr_t peer_openssl_new(const Case *of) {
    OSSL_HPKE_SUITE suite = {of->kem, of->kdf, of->aead};
    if (OSSL_HPKE_suite_check(suite) != 1) {
        ERR_clear_error();
        return 0;
    }
    Party *p = malloc(sizeof *p);
    char *psk_id = strndup(of->psk_id.len ? (const char *)of->psk_id.at : "", of->psk_id.len);
    if (!p || !psk_id)
        abort();
    *p = (Party){.of = *of, .suite = suite, .psk_id = psk_id};
    return (uintptr_t)p;
}

EXPORTED int peer_openssl_run(uintptr_t party, Request *r) {
    int status = repeat(STEPS[r->verb], (Party *)party, r);
    if (status == FAILED) {
        ERR_error_string_n(ERR_get_error(), (char *)r->room, r->room_len);
        r->written = strlen((char *)r->room);
        ERR_clear_error();
    }
    return status;
}

EXPORTED void peer_openssl_free(uintptr_t party) {
    Party *p = (Party *)party;
    OSSL_HPKE_CTX_free(p->context);
    EVP_PKEY_free(p->recipient);
    EVP_PKEY_free(p->sender);
    EVP_PKEY_CTX_free(p->importer);
    EC_GROUP_free(p->group);
    free(p->psk_id);
    free(p);
}
