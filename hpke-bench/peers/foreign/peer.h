/* The C interface of a peer that is not a Rust crate of this workspace. src/abi.rs mirrors it, and
 * src/request.rs says what each verb takes and gives.
 *
 * A peer called NAME exports:
 *
 *   const char *peer_NAME_version(void);
 *   uintptr_t peer_NAME_new(const Case *);    zero if it lacks the suite or the mode
 *   int peer_NAME_run(uintptr_t, Request *);  DONE, FAILED or NOT_OFFERED
 *   void peer_NAME_free(uintptr_t);
 *
 * The case outlives the party. The pointer to no bytes is null. */

#pragma once

#include <stddef.h>
#include <stdint.h>

enum { DONE, FAILED, NOT_OFFERED };
enum { GENERATE, DERIVE, ENCAP, DECAP, SENDER, RECEIVER, SEAL, OPEN, SEAL_RECORD, OPEN_RECORD, EXPORT, VERBS };
enum { ALLOCATED, CALLERS, IN_PLACE };
enum { MODE_PSK = 1, MODE_AUTH = 2 };

typedef struct {
    const uint8_t *at;
    size_t len;
} Bytes;

typedef struct {
    Bytes private_key, public_key;
} Keys;

typedef struct {
    uint16_t kem, kdf, aead, mode;
    Bytes info, psk, psk_id;
    Keys recipient, sender;
} Case;

typedef struct {
    uint8_t verb, buffer, from_bytes;
    /* Whether the output is wanted. If not, `room` is only scratch. */
    uint8_t keep;
    size_t times;
    Bytes enc, aad;
    /* One input. For OPEN_RECORD, the others follow it. */
    uint8_t *text;
    size_t text_len;
    /* For the output, or for the text of an error. It exceeds an input by 4 KiB. */
    uint8_t *room;
    size_t room_len, written;
} Request;
