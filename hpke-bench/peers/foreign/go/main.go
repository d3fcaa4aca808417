// Go's crypto/hpke and CIRCL as peers, built with -buildmode=c-shared. ../peer.h has the interface.
package main

// #include "../peer.h"
import "C"

import (
	"errors"
	"runtime"
	"runtime/cgo"
	"runtime/debug"
	"unsafe"
)

func main() {}

// setup is a Case, as slices of the caller's memory.
type setup struct {
	kem, kdf, aead    uint16
	hasPSK, hasAuth   bool
	info, psk, pskID  []byte
	recipient, sender keys
}

type keys struct{ private, public []byte }

// library is one party of either library. It keeps its parsed keys and its latest context.
type library interface {
	// makeKey derives from ikm, or generates if that is nil. It serializes only if asked to keep.
	makeKey(ikm []byte, keep bool) (private, public []byte, err error)
	encap() (enc, secret []byte, err error)
	decap(enc []byte) ([]byte, error)
	sender(fromBytes bool) (enc []byte, err error)
	receiver(enc []byte, fromBytes bool) error
	seal(aad, text []byte) ([]byte, error)
	open(aad, text []byte) ([]byte, error)
	export(context []byte, length int) ([]byte, error)
}

var errNotOffered = errors.New("not offered")

// parsed is a key that is parsed at its first use.
type parsed[T any] struct {
	value T
	valid bool
}

func (p *parsed[T]) get(parse func([]byte) (T, error), bytes []byte, again bool) (_ T, err error) {
	if again || !p.valid {
		p.value, err = parse(bytes)
		p.valid = err == nil
	}
	return p.value, err
}

func slice(at *C.uint8_t, length C.size_t) []byte {
	return unsafe.Slice((*byte)(at), length)
}

func view(bytes C.Bytes) []byte { return slice(bytes.at, bytes.len) }

func newParty(c *C.Case, make func(setup) library) C.uintptr_t {
	party := make(setup{
		uint16(c.kem), uint16(c.kdf), uint16(c.aead), c.mode&C.MODE_PSK != 0, c.mode&C.MODE_AUTH != 0,
		view(c.info), view(c.psk), view(c.psk_id),
		keys{view(c.recipient.private_key), view(c.recipient.public_key)},
		keys{view(c.sender.private_key), view(c.sender.public_key)},
	})
	if party == nil {
		return 0
	}
	return C.uintptr_t(cgo.NewHandle(party))
}

func run(handle C.uintptr_t, r *C.Request) C.int {
	first, second, err := repeat(cgo.Handle(handle).Value().(library), r)
	room := slice(r.room, r.room_len)
	switch {
	case err == errNotOffered:
		return C.NOT_OFFERED
	case err != nil:
		r.written = C.size_t(copy(room, err.Error()))
		return C.FAILED
	case r.keep != 0:
		length := copy(room, first)
		r.written = C.size_t(length + copy(room[length:], second))
	}
	return C.DONE
}

// repeat makes all of a request's calls on this side, so that entering Go is paid once.
func repeat(party library, r *C.Request) (first, second []byte, err error) {
	if r.buffer != C.ALLOCATED {
		return nil, nil, errNotOffered
	}
	enc, aad, text := view(r.enc), view(r.aad), slice(r.text, r.text_len)
	fromBytes, keep := r.from_bytes != 0, r.keep != 0
	for done := C.size_t(0); done < r.times && err == nil; done++ {
		switch r.verb {
		case C.GENERATE:
			first, second, err = party.makeKey(nil, keep)
		case C.DERIVE:
			first, second, err = party.makeKey(text, keep)
		case C.ENCAP:
			first, second, err = party.encap()
		case C.DECAP:
			first, err = party.decap(enc)
		case C.SENDER:
			first, err = party.sender(fromBytes)
		case C.RECEIVER:
			err = party.receiver(enc, fromBytes)
		case C.SEAL:
			if first, err = party.sender(fromBytes); err == nil {
				second, err = party.seal(aad, text)
			}
		case C.OPEN:
			if err = party.receiver(enc, fromBytes); err == nil {
				first, err = party.open(aad, text)
			}
		case C.SEAL_RECORD:
			first, err = party.seal(aad, text)
		case C.OPEN_RECORD:
			first, err = party.open(aad, slice(r.text, (done+1)*r.text_len)[done*r.text_len:])
		case C.EXPORT:
			first, err = party.export(aad, len(text))
		}
	}
	return first, second, err
}

//export peer_go_version
func peer_go_version() *C.char { return C.CString(runtime.Version()) }

//export peer_go_new
func peer_go_new(c *C.Case) C.uintptr_t { return newParty(c, newStandard) }

//export peer_go_run
func peer_go_run(handle C.uintptr_t, r *C.Request) C.int { return run(handle, r) }

//export peer_go_free
func peer_go_free(handle C.uintptr_t) { cgo.Handle(handle).Delete() }

//export peer_circl_version
func peer_circl_version() *C.char {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "github.com/cloudflare/circl" {
				return C.CString(module.Version)
			}
		}
	}
	return C.CString("unknown")
}

//export peer_circl_new
func peer_circl_new(c *C.Case) C.uintptr_t { return newParty(c, newCircl) }

//export peer_circl_run
func peer_circl_run(handle C.uintptr_t, r *C.Request) C.int { return run(handle, r) }

//export peer_circl_free
func peer_circl_free(handle C.uintptr_t) { cgo.Handle(handle).Delete() }
