/* OpenSSL's OSSL_HPKE as a peer of `cargo xtask interop`.
 * The line protocol is described in src/bin/interop/peers/child.rs. */

#include <stdio.h>
#include <string.h>

#include <openssl/asn1.h>
#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hpke.h>

enum { MAX_FIELD = 4096, MAX_FIELDS = 7 };

/* The bytes are followed by a zero, since OpenSSL takes a PSK's id as a C string. */
typedef struct {
    unsigned char bytes[MAX_FIELD + 1];
    size_t len;
} Field;

/* The fields of `sender` and `receiver`. */
enum { SUITE, INFO, PSK, PSK_ID, RECIPIENT, SENDER, ENC };

static Field in[MAX_FIELDS], out[2];
static OSSL_HPKE_CTX *context;

static uint16_t u16(const unsigned char *bytes) { return (uint16_t)(bytes[0] << 8 | bytes[1]); }

static OSSL_HPKE_SUITE suite(void) {
    const unsigned char *ids = in[SUITE].bytes;
    return (OSSL_HPKE_SUITE){u16(ids), u16(ids + 2), u16(ids + 4)};
}

static int mode(void) { return in[SUITE].bytes[6]; }

/* OpenSSL wants a null pointer for an empty input. */
static const unsigned char *or_null(const Field *field) { return field->len ? field->bytes : NULL; }

/* The KEM's NIST curve, or null for X25519 and X448. */
static const char *nist_curve(void) {
    switch (suite().kem_id) {
    case OSSL_HPKE_KEM_ID_P256: return "P-256";
    case OSSL_HPKE_KEM_ID_P384: return "P-384";
    case OSSL_HPKE_KEM_ID_P521: return "P-521";
    default: return NULL;
    }
}

static EVP_PKEY *import_private(const Field *field) {
    if (!nist_curve()) {
        const char *name = suite().kem_id == OSSL_HPKE_KEM_ID_X448 ? "X448" : "X25519";
        return EVP_PKEY_new_raw_private_key_ex(NULL, name, NULL, field->bytes, field->len);
    }
    /* A SEC1 ECPrivateKey: version 1, the scalar, the curve. Reading one computes its public key. */
    unsigned char der[MAX_FIELD + 32] = {0x30, 0, 0x02, 0x01, 0x01, 0x04, (unsigned char)field->len};
    memcpy(der + 7, field->bytes, field->len);
    unsigned char *curve = der + 7 + field->len, *end = curve + 2;
    curve[0] = 0xa0;
    curve[1] = (unsigned char)i2d_ASN1_OBJECT(OBJ_nid2obj(EC_curve_nist2nid(nist_curve())), &end);
    der[1] = (unsigned char)(end - der - 2);
    const unsigned char *cursor = der;
    return d2i_PrivateKey(EVP_PKEY_EC, NULL, &cursor, end - der);
}

static int derive(void) {
    EVP_PKEY *key = NULL;
    BIGNUM *scalar = NULL;
    int ok = OSSL_HPKE_keygen(suite(), out[1].bytes, &out[1].len, &key, in[1].bytes, in[1].len, NULL, NULL);
    if (ok && nist_curve()) {
        out[0].len = out[1].len / 2;
        ok = EVP_PKEY_get_bn_param(key, OSSL_PKEY_PARAM_PRIV_KEY, &scalar)
            && BN_bn2binpad(scalar, out[0].bytes, (int)out[0].len) > 0;
    } else if (ok) {
        ok = EVP_PKEY_get_raw_private_key(key, out[0].bytes, &out[0].len);
    }
    BN_free(scalar);
    EVP_PKEY_free(key);
    return ok;
}

static int new_context(int role) {
    OSSL_HPKE_CTX_free(context);
    context = OSSL_HPKE_CTX_new(mode(), suite(), role, NULL, NULL);
    return context
        && (!(mode() & OSSL_HPKE_MODE_PSK)
            || OSSL_HPKE_CTX_set1_psk(context, (const char *)in[PSK_ID].bytes, in[PSK].bytes, in[PSK].len));
}

static int sender(void) {
    EVP_PKEY *key = import_private(&in[SENDER]);
    int ok = key && new_context(OSSL_HPKE_ROLE_SENDER)
        && (!(mode() & OSSL_HPKE_MODE_AUTH) || OSSL_HPKE_CTX_set1_authpriv(context, key))
        && OSSL_HPKE_encap(context, out[0].bytes, &out[0].len, in[RECIPIENT].bytes, in[RECIPIENT].len,
                           or_null(&in[INFO]), in[INFO].len);
    EVP_PKEY_free(key);
    return ok;
}

static int receiver(void) {
    EVP_PKEY *key = import_private(&in[RECIPIENT]);
    int ok = key && new_context(OSSL_HPKE_ROLE_RECEIVER)
        && (!(mode() & OSSL_HPKE_MODE_AUTH) || OSSL_HPKE_CTX_set1_authpub(context, in[SENDER].bytes, in[SENDER].len))
        && OSSL_HPKE_decap(context, in[ENC].bytes, in[ENC].len, key, or_null(&in[INFO]), in[INFO].len);
    EVP_PKEY_free(key);
    return ok;
}

static int seal_next(void) {
    return OSSL_HPKE_seal(context, out[0].bytes, &out[0].len, or_null(&in[0]), in[0].len, in[1].bytes, in[1].len);
}

static int open_next(void) {
    return OSSL_HPKE_open(context, out[0].bytes, &out[0].len, or_null(&in[0]), in[0].len, in[1].bytes, in[1].len);
}

static int export_secret(void) {
    out[0].len = u16(in[1].bytes);
    return out[0].len <= MAX_FIELD && OSSL_HPKE_export(context, out[0].bytes, out[0].len, or_null(&in[0]), in[0].len);
}

static int supports(void) {
    out[0] = (Field){{OSSL_HPKE_suite_check(suite()) == 1}, 1};
    return 1;
}

static const struct {
    const char *verb;
    int (*run)(void);
    int replies;
} REQUESTS[] = {
    {"supports", supports, 1}, {"derive", derive, 2},  {"sender", sender, 1},        {"receiver", receiver, 0},
    {"seal", seal_next, 1},    {"open", open_next, 1}, {"export", export_secret, 1},
};

static int parse_fields(char *rest) {
    memset(in, 0, sizeof in);
    for (Field *field = in; rest; field++) {
        const char *hex = strsep(&rest, " ");
        if (field == in + MAX_FIELDS || !OPENSSL_hexstr2buf_ex(field->bytes, MAX_FIELD, &field->len, hex, '\0'))
            return 0;
    }
    return 1;
}

static void answer(char *line) {
    const char *verb = strsep(&line, " ");
    out[0].len = out[1].len = MAX_FIELD;
    ERR_clear_error();
    for (size_t i = 0; i < sizeof REQUESTS / sizeof *REQUESTS; i++) {
        if (strcmp(verb, REQUESTS[i].verb) != 0 || !parse_fields(line) || !REQUESTS[i].run())
            continue;
        printf("ok");
        for (const Field *field = out; field < out + REQUESTS[i].replies; field++) {
            printf(" ");
            for (size_t at = 0; at < field->len; at++)
                printf("%02x", field->bytes[at]);
        }
        return;
    }
    printf("error %s", ERR_error_string(ERR_get_error(), NULL));
}

int main(void) {
    static char line[MAX_FIELDS * (2 * MAX_FIELD + 1) + 16];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        answer(line);
        printf("\n");
        fflush(stdout);
    }
    OSSL_HPKE_CTX_free(context);
    return 0;
}
