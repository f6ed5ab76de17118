package webcrypto

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/x509"
	"errors"
)

// A Format is a way to write a key down.
type Format string

// The formats. A JSON Web Key is passed as JSON.
const (
	JWK   Format = "jwk"
	raw   Format = "raw"
	spki  Format = "spki"
	pkcs8 Format = "pkcs8"
)

func (f Format) check(a algorithm) error {
	var suits bool
	switch f {
	case JWK:
		suits = true
	case raw:
		suits = a != rsaPKCS1{} && a != rsaPSS{}
	case spki, pkcs8:
		suits = a != hmacAlgorithm{} && a != aesGCM{}
	default:
		return TypeError.errorf("%q is not a key format (raw, jwk, spki and pkcs8 are)", f)
	}
	if !suits {
		return notSupportedError.errorf("%s keys have no %s format", a.name(), f)
	}
	return nil
}

// Import reads a key.
func Import(format Format, data []byte, params Params, extractable bool, usages []string) (*Key, error) {
	k, err := newKey(params, extractable, usages)
	if err != nil {
		return nil, err
	}
	if err := format.check(k.algorithm); err != nil {
		return nil, err
	}
	if err := k.read(format, data, params); err != nil {
		if _, named := errors.AsType[*Error](err); !named {
			err = dataError.errorf("the data is not a valid %s key for %s: %v", format, k.algorithm.name(), err)
		}
		return nil, err
	}
	return k, k.checkUsages()
}

func (k *Key) read(format Format, data []byte, params Params) (err error) {
	switch {
	case format == JWK:
		return k.readJWK(data, params)
	case format == spki:
		k.material, err = x509.ParsePKIXPublicKey(data)
	case format == pkcs8:
		k.material, err = x509.ParsePKCS8PrivateKey(data)
	case k.curve != nil:
		k.material, err = parsePoint(k.curve, data)
	default:
		k.material = bytes.Clone(data)
	}
	if err != nil {
		return err
	}
	return k.algorithm.accept(k, params)
}

// Export writes a key down.
func (k *Key) Export(format Format) ([]byte, error) {
	if err := format.check(k.algorithm); err != nil {
		return nil, err
	}
	switch kind := k.kind(); {
	case !k.extractable:
		return nil, invalidAccessError.errorf("the key is not extractable")
	case format == JWK:
		return k.writeJWK()
	case format == spki && kind == public:
		return x509.MarshalPKIXPublicKey(k.material)
	case format == pkcs8 && kind == private:
		return x509.MarshalPKCS8PrivateKey(k.material)
	case format == raw && kind == public:
		return k.material.(*ecdsa.PublicKey).Bytes()
	case format == raw && kind == secret:
		return bytes.Clone(k.secret()), nil
	default:
		return nil, invalidAccessError.errorf("a %s key cannot be exported as %s", kind, format)
	}
}
