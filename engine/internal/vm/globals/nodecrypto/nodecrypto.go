// Package nodecrypto does the work of node:crypto with Go's standard library. It shares its limits and its
// JSON Web Keys with [webcrypto].
package nodecrypto

import (
	"crypto"
	"crypto/hmac"
	_ "crypto/md5" // these make their crypto.Hash available
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"
)

// An Error is a failure for which Node.js has a code. Any other error means that the operation is not supported.
type Error struct {
	Class   string // such as TypeError
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Message }

func invalidValue(format string, args ...any) error {
	return &Error{Class: "TypeError", Code: "ERR_INVALID_ARG_VALUE", Message: fmt.Sprintf(format, args...)}
}

var hashes = map[string]crypto.Hash{
	"md5":        crypto.MD5,
	"sha1":       crypto.SHA1,
	"sha224":     crypto.SHA224,
	"sha256":     crypto.SHA256,
	"sha384":     crypto.SHA384,
	"sha512":     crypto.SHA512,
	"sha512-224": crypto.SHA512_224,
	"sha512-256": crypto.SHA512_256,
	"sha3-224":   crypto.SHA3_224,
	"sha3-256":   crypto.SHA3_256,
	"sha3-384":   crypto.SHA3_384,
	"sha3-512":   crypto.SHA3_512,
}

// HashNames lists the hashes.
func HashNames() []string {
	return slices.Sorted(maps.Keys(hashes))
}

// hashNamed also knows OpenSSL's other spellings, such as SHA-256, RSA-SHA256 and sha256WithRSAEncryption.
func hashNamed(name string) (crypto.Hash, error) {
	plain := strings.ToLower(name)
	plain = strings.TrimPrefix(plain, "rsa-")
	plain = strings.TrimSuffix(plain, "withrsaencryption")
	plain = strings.Replace(plain, "sha-", "sha", 1)
	plain = strings.Replace(plain, "/", "-", 1)
	found, ok := hashes[plain]
	if !ok {
		message := fmt.Sprintf("the hash %.40q is not supported (%s are)", name, strings.Join(HashNames(), ", "))
		return 0, &Error{Class: "TypeError", Code: "ERR_CRYPTO_INVALID_DIGEST", Message: message}
	}
	return found, nil
}

// NewHash starts a hash.
func NewHash(name string) (hash.Hash, error) {
	found, err := hashNamed(name)
	if err != nil {
		return nil, errors.New(err.Error()) // only here does Node.js throw a plain Error
	}
	return found.New(), nil
}

// NewHMAC starts an HMAC.
func NewHMAC(name string, key []byte) (hash.Hash, error) {
	found, err := hashNamed(name)
	if err != nil {
		return nil, err
	}
	return hmac.New(found.New, key), nil
}
