package history

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

var secretWords = []string{
	"auth", "cookie", "token", "secret", "password", "passwd", "passphrase", "credential", "signature", "hmac",
	"session", "jwt", "bearer", "assertion", "csrf", "xsrf", "apikey", "accesskey", "privatekey", "appkey",
}

// isSecret tells whether a header's name suggests a credential.
func isSecret(name string) bool {
	name = strings.ToLower(name)
	if strings.HasSuffix(name, "-key") || strings.HasSuffix(name, "_key") || name == "key" {
		// A replay needs this one to be recognised as a repeat.
		return !strings.Contains(name, "idempotency")
	}
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) })
}

// withoutSecrets gives the header, or a copy if there is something to leave out.
func withoutSecrets(header http.Header) http.Header {
	for name := range header {
		if isSecret(name) {
			header = maps.Clone(header)
			maps.DeleteFunc(header, func(name string, _ []string) bool { return isSecret(name) })
			break
		}
	}
	return header
}

// secretParameters are fewer than secretWords, as a query is mostly data, such as an author or a page_token.
var secretParameters = []string{
	"token", "accesstoken", "refreshtoken", "idtoken", "authtoken", "apitoken", "privatetoken", "auth", "authorization", "jwt",
	"apikey", "accesskey", "appkey", "secret", "clientsecret", "password", "passwd", "pwd", "signature", "sig", "hmac",
}

// queryWithoutSecrets leaves out the parameters that are named as credentials are, and changes no other.
func queryWithoutSecrets(query string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(strings.ToLower(parameter), "=")
		return slices.Contains(secretParameters, strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
	}), "&")
}
