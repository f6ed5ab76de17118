package nodecrypto

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"strings"

	"github.com/loc-host/loc-host/engine/internal/vm/globals/webcrypto"
)

// A container is a way to write a key in DER.
type container struct {
	name    string // as the option "type" of Node.js has it
	label   string // in PEM
	private bool
	parse   func(der []byte) (any, error)
	// marshal gives errContainer for a key that the container cannot hold.
	marshal func(material any) ([]byte, error)
}

var containers = []container{
	{"spki", "PUBLIC KEY", false, x509.ParsePKIXPublicKey, x509.MarshalPKIXPublicKey},
	{"pkcs8", "PRIVATE KEY", true, x509.ParsePKCS8PrivateKey, x509.MarshalPKCS8PrivateKey},
	{"pkcs1", "RSA PRIVATE KEY", true, parseAs(x509.ParsePKCS1PrivateKey), marshalPKCS1},
	{"pkcs1", "RSA PUBLIC KEY", false, parseAs(x509.ParsePKCS1PublicKey), marshalPKCS1},
	{"sec1", "EC PRIVATE KEY", true, parseAs(x509.ParseECPrivateKey), marshalSEC1},
	{label: "CERTIFICATE", parse: parseCertificate},
}

var (
	errContainer = &Error{Class: "Error", Code: "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", Message: "the key cannot be written in this type of encoding"}
	errNoKey     = &Error{Class: "Error", Code: "ERR_OSSL_UNSUPPORTED", Message: "the data holds no valid key of the type that is needed here"}
	errEncrypted = errors.New("an encrypted key is not supported: decrypt it first, with `openssl pkey`")
)

func parseAs[Material any](parse func([]byte) (Material, error)) func([]byte) (any, error) {
	return func(der []byte) (any, error) { return parse(der) }
}

func parseCertificate(der []byte) (any, error) {
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	return certificate.PublicKey, nil
}

func marshalPKCS1(material any) ([]byte, error) {
	switch key := material.(type) {
	case *rsa.PrivateKey:
		return x509.MarshalPKCS1PrivateKey(key), nil
	case *rsa.PublicKey:
		return x509.MarshalPKCS1PublicKey(key), nil
	}
	return nil, errContainer
}

func marshalSEC1(material any) ([]byte, error) {
	if key, ok := material.(*ecdsa.PrivateKey); ok {
		return x509.MarshalECPrivateKey(key)
	}
	return nil, errContainer
}

// Parse reads a key in the format "pem", "der" or "jwk". Only DER needs the name of its container. A public
// key can also be read from its private key or a certificate.
func Parse(data []byte, format, containerName string, private bool) (key *Key, err error) {
	switch format {
	case "pem":
		key, err = parsePEM(data, private)
	case "der":
		key, err = parseDER(data, containerName, private)
	case "jwk":
		key, err = parseJWK(data, private)
	default:
		err = invalidValue(`a key's format must be "pem", "der" or "jwk"`)
	}
	if err != nil || private {
		return key, err
	}
	return key.Public(), nil
}

func parsePEM(data []byte, private bool) (*Key, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF")) // as OpenSSL does
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasPrefix(block.Type, "ENCRYPTED") || block.Headers["DEK-Info"] != "" {
			return nil, errEncrypted
		}
		for _, c := range containers {
			if c.label != block.Type || private && !c.private {
				continue
			}
			if material, err := c.parse(block.Bytes); err == nil {
				return &Key{material}, nil
			}
			if _, err := asn1.Unmarshal(block.Bytes, &[]asn1.RawValue{}); err == nil {
				return &Key{}, nil // well formed, but of a kind that Go does not read
			}
		}
	}
	return nil, errNoKey
}

func parseDER(data []byte, containerName string, private bool) (*Key, error) {
	failure := invalidValue(`the type of a key in DER must be "pkcs1", "pkcs8", "sec1" or, if it is public, "spki"`)
	for _, c := range containers {
		if c.name != containerName || private && !c.private {
			continue
		}
		if material, err := c.parse(data); err == nil {
			return &Key{material}, nil
		}
		failure = errNoKey
	}
	return nil, failure
}

func parseJWK(data []byte, private bool) (*Key, error) {
	material, err := webcrypto.ParseJWK(data)
	if err != nil {
		return nil, invalidValue("the JSON Web Key is not valid, or not supported: %v", err)
	}
	_, isSecret := material.([]byte)
	_, isPrivate := material.(crypto.Signer)
	if isSecret || private && !isPrivate {
		return nil, invalidValue("the JSON Web Key is not of the type that is needed here")
	}
	return &Key{material}, nil
}

// Export is the reverse of [Parse].
func (k *Key) Export(format, containerName string) ([]byte, error) {
	if _, err := k.Describe(); err != nil {
		return nil, err
	}
	if format == "jwk" {
		return webcrypto.MarshalJWK(k.material)
	}
	if format != "pem" && format != "der" {
		return nil, invalidValue(`a key's format must be "pem", "der" or "jwk"`)
	}
	_, private := k.material.(crypto.Signer)
	for _, c := range containers {
		if c.name != containerName || c.private != private || c.marshal == nil {
			continue
		}
		der, err := c.marshal(k.material)
		if err != nil || format == "der" {
			return der, err
		}
		return pem.EncodeToMemory(&pem.Block{Type: c.label, Bytes: der}), nil
	}
	return nil, invalidValue(`the type must be "spki" or "pkcs1" for a public key, and "pkcs8", "pkcs1" or "sec1" for a private one`)
}
