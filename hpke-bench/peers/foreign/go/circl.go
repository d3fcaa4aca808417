package main

import (
	"errors"

	"github.com/cloudflare/circl/hpke"
	"github.com/cloudflare/circl/kem"
)

type circl struct {
	of                     setup
	suite                  hpke.Suite
	kem                    kem.Scheme
	private, senderPrivate parsed[kem.PrivateKey]
	public, senderPublic   parsed[kem.PublicKey]
	sealer                 hpke.Sealer
	opener                 hpke.Opener
}

func newCircl(of setup) library {
	kem, kdf, aead := hpke.KEM(of.kem), hpke.KDF(of.kdf), hpke.AEAD(of.aead)
	if !kem.IsValid() || !kdf.IsValid() || !aead.IsValid() {
		return nil
	}
	return &circl{of: of, suite: hpke.NewSuite(kem, kdf, aead), kem: kem.Scheme()}
}

func (c *circl) makeKey(ikm []byte, keep bool) (private, public []byte, err error) {
	var pk kem.PublicKey
	var sk kem.PrivateKey
	switch len(ikm) {
	case 0:
		pk, sk, err = c.kem.GenerateKeyPair()
	case c.kem.SeedSize():
		pk, sk = c.kem.DeriveKeyPair(ikm)
	default:
		// Its DHKEMs panic on a seed of any other length.
		err = errNotOffered
	}
	if err != nil || !keep {
		return nil, nil, err
	}
	private, privateErr := sk.MarshalBinary()
	public, publicErr := pk.MarshalBinary()
	return private, public, errors.Join(privateErr, publicErr)
}

func (c *circl) recipientPublic(again bool) (kem.PublicKey, error) {
	return c.public.get(c.kem.UnmarshalBinaryPublicKey, c.of.recipient.public, again)
}

func (c *circl) recipientPrivate(again bool) (kem.PrivateKey, error) {
	return c.private.get(c.kem.UnmarshalBinaryPrivateKey, c.of.recipient.private, again)
}

func (c *circl) encap() (enc, secret []byte, err error) {
	key, err := c.recipientPublic(false)
	if err != nil {
		return nil, nil, err
	}
	return c.kem.Encapsulate(key)
}

func (c *circl) decap(enc []byte) ([]byte, error) {
	key, err := c.recipientPrivate(false)
	if err != nil {
		return nil, err
	}
	return c.kem.Decapsulate(key, enc)
}

func (c *circl) sender(fromBytes bool) (enc []byte, err error) {
	key, err := c.recipientPublic(fromBytes)
	var own kem.PrivateKey
	if err == nil && c.of.hasAuth {
		own, err = c.senderPrivate.get(c.kem.UnmarshalBinaryPrivateKey, c.of.sender.private, false)
	}
	if err != nil {
		return nil, err
	}
	sender, err := c.suite.NewSender(key, c.of.info)
	c.opener = nil
	switch {
	case err != nil:
	case c.of.hasAuth && c.of.hasPSK:
		enc, c.sealer, err = sender.SetupAuthPSK(nil, own, c.of.psk, c.of.pskID)
	case c.of.hasAuth:
		enc, c.sealer, err = sender.SetupAuth(nil, own)
	case c.of.hasPSK:
		enc, c.sealer, err = sender.SetupPSK(nil, c.of.psk, c.of.pskID)
	default:
		enc, c.sealer, err = sender.Setup(nil)
	}
	return enc, err
}

func (c *circl) receiver(enc []byte, fromBytes bool) error {
	key, err := c.recipientPrivate(fromBytes)
	var theirs kem.PublicKey
	if err == nil && c.of.hasAuth {
		theirs, err = c.senderPublic.get(c.kem.UnmarshalBinaryPublicKey, c.of.sender.public, false)
	}
	if err != nil {
		return err
	}
	receiver, err := c.suite.NewReceiver(key, c.of.info)
	c.sealer = nil
	switch {
	case err != nil:
	case c.of.hasAuth && c.of.hasPSK:
		c.opener, err = receiver.SetupAuthPSK(enc, c.of.psk, c.of.pskID, theirs)
	case c.of.hasAuth:
		c.opener, err = receiver.SetupAuth(enc, theirs)
	case c.of.hasPSK:
		c.opener, err = receiver.SetupPSK(enc, c.of.psk, c.of.pskID)
	default:
		c.opener, err = receiver.Setup(enc)
	}
	return err
}

func (c *circl) seal(aad, text []byte) ([]byte, error) { return c.sealer.Seal(text, aad) }

func (c *circl) open(aad, text []byte) ([]byte, error) { return c.opener.Open(text, aad) }

func (c *circl) export(context []byte, length int) ([]byte, error) {
	if c.sealer != nil {
		return c.sealer.Export(context, uint(length)), nil
	}
	return c.opener.Export(context, uint(length)), nil
}
