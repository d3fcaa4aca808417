// Go's crypto/hpke as a peer of `cargo xtask interop`.
// The line protocol is described in src/bin/interop/peers/child.rs.
package main

import (
	"bufio"
	"crypto/hpke"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
)

func main() {
	var peer peer
	requests := bufio.NewScanner(os.Stdin)
	for requests.Scan() {
		fields, err := peer.answer(strings.Split(requests.Text(), " "))
		if err != nil {
			fmt.Printf("error %q\n", err)
			continue
		}
		reply := "ok"
		for _, field := range fields {
			reply += " " + hex.EncodeToString(field)
		}
		fmt.Println(reply)
	}
}

// peer holds the latest context, which is one of the two.
type peer struct {
	sender    *hpke.Sender
	recipient *hpke.Recipient
}

func (p *peer) answer(words []string) (reply [][]byte, err error) {
	fields := make([][]byte, len(words)-1)
	for i := range fields {
		if fields[i], err = hex.DecodeString(words[i+1]); err != nil {
			return nil, err
		}
	}
	switch verb := words[0]; verb {
	case "seal":
		return one(p.sender.Seal(fields[0], fields[1]))
	case "open":
		return one(p.recipient.Open(fields[0], fields[1]))
	case "export":
		context, length := string(fields[0]), int(binary.BigEndian.Uint16(fields[1]))
		if p.sender != nil {
			return one(p.sender.Export(context, length))
		}
		return one(p.recipient.Export(context, length))
	case "supports":
		if _, err := parseSuite(fields[0]); err != nil {
			return one([]byte{0}, nil)
		}
		return one([]byte{1}, nil)
	default:
		suite, err := parseSuite(fields[0])
		if err != nil {
			return nil, err
		}
		return p.setUp(verb, suite, fields)
	}
}

func (p *peer) setUp(verb string, s suite, fields [][]byte) ([][]byte, error) {
	*p = peer{}
	switch verb {
	case "derive":
		key, err := s.kem.DeriveKeyPair(fields[1])
		if err != nil {
			return nil, err
		}
		private, err := key.Bytes()
		return [][]byte{private, key.PublicKey().Bytes()}, err
	case "sender":
		key, err := s.kem.NewPublicKey(fields[4])
		if err != nil {
			return nil, err
		}
		var enc []byte
		enc, p.sender, err = hpke.NewSender(key, s.kdf, s.aead, fields[1])
		return one(enc, err)
	case "receiver":
		key, err := s.kem.NewPrivateKey(fields[4])
		if err != nil {
			return nil, err
		}
		p.recipient, err = hpke.NewRecipient(fields[6], key, s.kdf, s.aead, fields[1])
		return nil, err
	}
	return nil, errors.New("unknown request")
}

type suite struct {
	kem  hpke.KEM
	kdf  hpke.KDF
	aead hpke.AEAD
}

func parseSuite(header []byte) (suite, error) {
	if header[6] != 0 {
		return suite{}, errors.New("crypto/hpke has only the Base mode")
	}
	kem, kemErr := hpke.NewKEM(binary.BigEndian.Uint16(header))
	kdf, kdfErr := hpke.NewKDF(binary.BigEndian.Uint16(header[2:]))
	aead, aeadErr := hpke.NewAEAD(binary.BigEndian.Uint16(header[4:]))
	return suite{kem, kdf, aead}, errors.Join(kemErr, kdfErr, aeadErr)
}

func one(field []byte, err error) ([][]byte, error) {
	return [][]byte{field}, err
}
