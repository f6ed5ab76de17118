package problem

import "regexp"

// The ways to write a password into an address. In each, the first group is what comes before it.
var (
	inURL    = regexp.MustCompile(`(://[^\s:/]*:).*@`)
	inLogin  = regexp.MustCompile(`(\w:)[^\s/\\]\S*@`)
	inOption = regexp.MustCompile(`(?i)((?:password|passwd|pwd|secret|token)=)[^\s&"]+`)
)

// Redact hides the passwords in a message that quotes what a person typed. A password may hold
// any character, so it hides too much rather than too little.
func Redact(message string) string {
	message = inURL.ReplaceAllString(message, "${1}***@")
	message = inLogin.ReplaceAllString(message, "${1}***@")
	return inOption.ReplaceAllString(message, "${1}***")
}
