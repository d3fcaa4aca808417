package main

import (
	"crypto/hpke"
	"errors"
)

// standard is crypto/hpke, which has only the Base mode.
type standard struct {
	of        setup
	kem       hpke.KEM
	kdf       hpke.KDF
	aead      hpke.AEAD
	private   parsed[hpke.PrivateKey]
	public    parsed[hpke.PublicKey]
	sending   *hpke.Sender
	receiving *hpke.Recipient
}

func newStandard(of setup) library {
	kem, kemErr := hpke.NewKEM(of.kem)
	kdf, kdfErr := hpke.NewKDF(of.kdf)
	aead, aeadErr := hpke.NewAEAD(of.aead)
	if of.hasPSK || of.hasAuth || errors.Join(kemErr, kdfErr, aeadErr) != nil {
		return nil
	}
	return &standard{of: of, kem: kem, kdf: kdf, aead: aead}
}

func (s *standard) makeKey(ikm []byte, keep bool) (private, public []byte, err error) {
	var key hpke.PrivateKey
	if ikm == nil {
		key, err = s.kem.GenerateKey()
	} else {
		key, err = s.kem.DeriveKeyPair(ikm)
	}
	if err != nil || !keep {
		return nil, nil, err
	}
	private, err = key.Bytes()
	return private, key.PublicKey().Bytes(), err
}

func (s *standard) encap() (enc, secret []byte, err error) { return nil, nil, errNotOffered }

func (s *standard) decap([]byte) ([]byte, error) { return nil, errNotOffered }

func (s *standard) sender(fromBytes bool) (enc []byte, err error) {
	key, err := s.public.get(s.kem.NewPublicKey, s.of.recipient.public, fromBytes)
	if err == nil {
		s.receiving = nil
		enc, s.sending, err = hpke.NewSender(key, s.kdf, s.aead, s.of.info)
	}
	return enc, err
}

func (s *standard) receiver(enc []byte, fromBytes bool) error {
	key, err := s.private.get(s.kem.NewPrivateKey, s.of.recipient.private, fromBytes)
	if err == nil {
		s.sending = nil
		s.receiving, err = hpke.NewRecipient(enc, key, s.kdf, s.aead, s.of.info)
	}
	return err
}

func (s *standard) seal(aad, text []byte) ([]byte, error) { return s.sending.Seal(aad, text) }

func (s *standard) open(aad, text []byte) ([]byte, error) { return s.receiving.Open(aad, text) }

func (s *standard) export(context []byte, length int) ([]byte, error) {
	if s.sending != nil {
		return s.sending.Export(string(context), length)
	}
	return s.receiving.Export(string(context), length)
}
