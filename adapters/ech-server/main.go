// A crypto/tls server with Encrypted Client Hello, on loopback, for `cargo xtask recipes`.
//
// It writes root.der and its ECHConfigLists into the folder that it is given, prints two
// addresses, and serves until its standard input closes. The second address takes only P-256,
// which is not rustls's first choice, so it forces a HelloRetryRequest.
package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hpke"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"time"
)

const publicName, privateName = "public.test", "private.test"

type suite struct{ kem, kdf, aead uint16 }

var suites = map[string]suite{
	"x25519": {0x0020, 1, 1},
	"p256":   {0x0010, 1, 3},
	"p384":   {0x0011, 2, 2},
	"p521":   {0x0012, 3, 2},
	"x-wing": {0x647a, 1, 1},
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: ech-server FOLDER")
	}
	certificate := selfSigned()
	publish("root.der", certificate.Certificate[0])

	config := &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{certificate}}
	for name, suite := range suites {
		key := echKey(byte(len(config.EncryptedClientHelloKeys)), suite)
		config.EncryptedClientHelloKeys = append(config.EncryptedClientHelloKeys, key)
		publish(name+".ech", vector(nil, key.Config))
	}
	// The server does not keep this key, as if it had been rotated out.
	publish("stale.ech", vector(nil, echKey(99, suites["x25519"]).Config))

	retrying := config.Clone()
	retrying.CurvePreferences = []tls.CurveID{tls.CurveP256}
	fmt.Println(serve(config), serve(retrying))
	io.Copy(io.Discard, os.Stdin)
}

func serve(config *tls.Config) net.Addr {
	listener := must(tls.Listen("tcp", "127.0.0.1:0", config))
	go func() {
		for {
			go greet(must(listener.Accept()).(*tls.Conn))
		}
	}()
	return listener.Addr()
}

// greet tells the client what the server saw of the handshake.
func greet(conn *tls.Conn) {
	defer conn.Close()
	if err := conn.Handshake(); err != nil {
		log.Print("handshake: ", err)
		return
	}
	state := conn.ConnectionState()
	fmt.Fprintf(conn, "ech=%t name=%s retry=%t\n", state.ECHAccepted, state.ServerName, state.HelloRetryRequest)
}

func echKey(id byte, suite suite) tls.EncryptedClientHelloKey {
	key := must(must(hpke.NewKEM(suite.kem)).GenerateKey())
	contents := u16([]byte{id}, suite.kem)
	contents = vector(contents, key.PublicKey().Bytes())
	contents = vector(contents, u16(u16(nil, suite.kdf), suite.aead))
	const maximumNameLength = 32
	contents = append(contents, maximumNameLength, byte(len(publicName)))
	contents = append(contents, publicName...)
	contents = vector(contents, nil) // No extensions.
	const version = 0xfe0d
	return tls.EncryptedClientHelloKey{Config: vector(u16(nil, version), contents), PrivateKey: must(key.Bytes())}
}

func selfSigned() tls.Certificate {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		DNSNames:  []string{publicName, privateName},
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().Add(time.Hour),
	}
	template.Subject.CommonName = publicName
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
}

func publish(name string, data []byte) {
	if err := os.WriteFile(filepath.Join(os.Args[1], name), data, 0o644); err != nil {
		log.Fatal(err)
	}
}

var u16 = binary.BigEndian.AppendUint16

// vector appends data after its length in two bytes.
func vector(out, data []byte) []byte {
	return append(u16(out, uint16(len(data))), data...)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
