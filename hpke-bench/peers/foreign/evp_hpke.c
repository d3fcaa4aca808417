/* EVP_HPKE as a peer: BoringSSL's or AWS-LC's, according to the headers. */

#include <openssl/crypto.h>
#include <openssl/hpke.h>

#include "steps.h"

#ifdef OPENSSL_IS_AWSLC
#define PEER(name) peer_aws_lc_##name
#define VERSION AWSLC_VERSION_NUMBER_STRING
#else
/* BoringSSL has no versions of its own, so its build defines VERSION. */
#define PEER(name) peer_boringssl_##name
#endif

typedef struct {
    EVP_HPKE_KEY key;
    int parsed;
} Key;

struct Party {
    Case of;
    const EVP_HPKE_KEM *kem;
    const EVP_HPKE_KDF *kdf;
    const EVP_HPKE_AEAD *aead;
    Key recipient, sender;
    EVP_HPKE_CTX context;
};

static const EVP_HPKE_KEM *kem(uint16_t id) {
    switch (id) {
    case 0x0020: return EVP_hpke_x25519_hkdf_sha256();
    case 0x0041: return EVP_hpke_mlkem768();
    case 0x0042: return EVP_hpke_mlkem1024();
#ifdef OPENSSL_IS_AWSLC
    case 0x0040: return EVP_hpke_mlkem512();
#else
    case 0x0010: return EVP_hpke_p256_hkdf_sha256();
    case 0x647a: return EVP_hpke_xwing();
#endif
    default: return NULL;
    }
}

static const EVP_HPKE_KDF *kdf(uint16_t id) {
    switch (id) {
    case 1: return EVP_hpke_hkdf_sha256();
    case 2: return EVP_hpke_hkdf_sha384();
    default: return NULL;
    }
}

static const EVP_HPKE_AEAD *aead(uint16_t id) {
    switch (id) {
    case 1: return EVP_hpke_aes_128_gcm();
    case 2: return EVP_hpke_aes_256_gcm();
    case 3: return EVP_hpke_chacha20_poly1305();
    default: return NULL;
    }
}

static int parse(const Party *p, Key *key, Bytes bytes, int again) {
    if (again || !key->parsed) {
        EVP_HPKE_KEY_cleanup(&key->key);
        key->parsed = EVP_HPKE_KEY_init(&key->key, p->kem, bytes.at, bytes.len);
    }
    return key->parsed;
}

static int make_key(Party *p, Request *r) {
    EVP_HPKE_KEY key;
    EVP_HPKE_KEY_zero(&key);
    int ok =
#ifndef OPENSSL_IS_AWSLC
        r->verb == DERIVE ? EVP_HPKE_KEY_derive(&key, p->kem, r->text, r->text_len) :
#endif
                          EVP_HPKE_KEY_generate(&key, p->kem);
    if (ok && r->keep) {
        size_t len = 0;
        ok = EVP_HPKE_KEY_private_key(&key, r->room, &r->written, r->room_len)
            && EVP_HPKE_KEY_public_key(&key, end_of(r), &len, left_in(r));
        r->written += len;
    }
    EVP_HPKE_KEY_cleanup(&key);
    return ok;
}

/* This interface takes a public key only as bytes. */
static int sender(Party *p, Request *r) {
    Bytes to = p->of.recipient.public_key, info = p->of.info;
    EVP_HPKE_CTX_cleanup(&p->context);
    if (p->of.mode & MODE_AUTH)
        return parse(p, &p->sender, p->of.sender.private_key, 0)
            && EVP_HPKE_CTX_setup_auth_sender(&p->context, r->room, &r->written, r->room_len, &p->sender.key, p->kdf,
                                              p->aead, to.at, to.len, info.at, info.len);
    return EVP_HPKE_CTX_setup_sender(&p->context, r->room, &r->written, r->room_len, p->kem, p->kdf, p->aead, to.at,
                                     to.len, info.at, info.len);
}

static int receiver(Party *p, Request *r) {
    Bytes from = p->of.sender.public_key, info = p->of.info;
    if (!parse(p, &p->recipient, p->of.recipient.private_key, r->from_bytes))
        return 0;
    EVP_HPKE_CTX_cleanup(&p->context);
    if (p->of.mode & MODE_AUTH)
        return EVP_HPKE_CTX_setup_auth_recipient(&p->context, &p->recipient.key, p->kdf, p->aead, r->enc.at,
                                                 r->enc.len, info.at, info.len, from.at, from.len);
    return EVP_HPKE_CTX_setup_recipient(&p->context, &p->recipient.key, p->kdf, p->aead, r->enc.at, r->enc.len,
                                        info.at, info.len);
}

static int seal_next(Party *p, uint8_t *out, size_t *len, const uint8_t *in, const Request *r) {
    return EVP_HPKE_CTX_seal(&p->context, out, len, *len, in, r->text_len, r->aad.at, r->aad.len);
}

static int open_next(Party *p, uint8_t *out, size_t *len, const uint8_t *in, const Request *r) {
    return EVP_HPKE_CTX_open(&p->context, out, len, *len, in, r->text_len, r->aad.at, r->aad.len);
}

static int seal_once(Party *p, Request *r) { return sender(p, r) && append(seal_next, p, r); }

static int open_once(Party *p, Request *r) { return receiver(p, r) && append(open_next, p, r); }

static int seal_record(Party *p, Request *r) { return record(seal_next, p, r); }

static int open_record(Party *p, Request *r) { return record(open_next, p, r); }

static int export_secret(Party *p, Request *r) {
    r->written = r->text_len;
    return EVP_HPKE_CTX_export(&p->context, r->room, r->text_len, r->aad.at, r->aad.len);
}

static Step *const STEPS[VERBS] = {
#ifndef OPENSSL_IS_AWSLC
    [DERIVE] = make_key,
#endif
    [GENERATE] = make_key,       [SENDER] = sender,           [RECEIVER] = receiver,    [SEAL] = seal_once,
    [SEAL_RECORD] = seal_record, [OPEN_RECORD] = open_record, [EXPORT] = export_secret, [OPEN] = open_once,
};

EXPORTED const char *PEER(version)(void) { return VERSION; }

EXPORTED uintptr_t PEER(new)(const Case *of) {
    if (!kem(of->kem) || !kdf(of->kdf) || !aead(of->aead) || of->mode & MODE_PSK)
        return 0;
    Party *p = malloc(sizeof *p);
    if (!p)
        abort();
    *p = (Party){.of = *of, .kem = kem(of->kem), .kdf = kdf(of->kdf), .aead = aead(of->aead)};
    EVP_HPKE_KEY_zero(&p->recipient.key);
    EVP_HPKE_KEY_zero(&p->sender.key);
    EVP_HPKE_CTX_zero(&p->context);
    return (uintptr_t)p;
}

EXPORTED int PEER(run)(uintptr_t party, Request *r) { return repeat(STEPS[r->verb], (Party *)party, r); }

EXPORTED void PEER(free)(uintptr_t party) {
    Party *p = (Party *)party;
    EVP_HPKE_KEY_cleanup(&p->recipient.key);
    EVP_HPKE_KEY_cleanup(&p->sender.key);
    EVP_HPKE_CTX_cleanup(&p->context);
    free(p);
}
