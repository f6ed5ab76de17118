package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/loc-host/loc-host/internal/problem"
)

// quotedFlags take a file or a name, which later messages quote.
var quotedFlags = []string{"input", "out", "assess", "junit", "env-file", "encoding", "key", "source", "listen", "console", "allow-host"}

// refuseAddresses stops a URL or a login that stands where a file or a name belongs, before any
// message can show its password.
func refuseAddresses(command *cobra.Command, args []string) error {
	if command.Name() == cobra.ShellCompRequestCmd { // its arguments are a whole command line
		return nil
	}
	for i, arg := range args {
		if isAddress(arg) {
			return fmt.Errorf("argument %d is a URL or has a password, but must be a local path or a name: give a connection with --connect NAME=URL", i+1)
		}
	}
	for _, name := range quotedFlags {
		for _, value := range flagValues(command, name) {
			if !isAddress(value) {
				continue
			}
			if name == "source" {
				return errors.New("--source takes the name of a connection: give its URL with --connect NAME=URL")
			}
			return fmt.Errorf("--%s takes no URL and no password", name)
		}
	}
	return nil
}

func flagValues(command *cobra.Command, name string) []string {
	flag := command.Flags().Lookup(name)
	if flag == nil {
		return nil
	}
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

func isAddress(text string) bool {
	if !strings.Contains(text, "://") && problem.Redact(text) == text {
		return false
	}
	_, err := os.Stat(text)
	return err != nil
}

// flagError leaves out the values that pflag's own messages quote, where they may be secrets.
func flagError(command *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		name := invalid.GetFlag().Name
		if name == "var" || isAddress(invalid.GetValue()) {
			err = fmt.Errorf("invalid argument for --%s: %w", name, invalid.Unwrap())
		}
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" {
		err = fmt.Errorf("unknown flag: -%s", unknown.GetSpecifiedName())
	}
	return usageError(command, err)
}
