package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/minio/minio-go/v7"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/netfault"
)

// failure gives the server's own code, unless every back end has one for the same thing.
func failure(err error) error {
	answer, answered := errors.AsType[minio.ErrorResponse](err)
	switch {
	case err == nil:
		return nil
	case !answered:
		return unanswered(err)
	case answer.Code == minio.NoSuchKey:
		return fs.ErrNotExist
	case answer.Code == minio.AccessDenied:
		return fmt.Errorf("%w (%w)", fs.ErrPermission, err)
	}
	return &agent.Error{Code: answer.Code, Err: fmt.Errorf("the server answered %s: %w", answer.Code, err)}
}

func unanswered(err error) *agent.Error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	// minio-go puts these words in the place of an EOF.
	if strings.HasPrefix(err.Error(), "Connection closed by foreign host") {
		err = io.EOF
	}
	code := netfault.Code(err)
	if code == netfault.Reset {
		err = fmt.Errorf("the connection was lost (%w)", err)
	}
	return &agent.Error{Code: code, Err: err}
}

// change makes a request that writes, whose outcome is unknown if it was sent and never answered.
func change(ctx context.Context, request func(context.Context) error) error {
	var sent atomic.Bool
	err := request(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }}))
	if _, answered := errors.AsType[minio.ErrorResponse](err); err == nil || answered || !sent.Load() {
		return failure(err)
	}
	failed := unanswered(err)
	failed.Err, failed.Fields = fmt.Errorf("%w; the change may or may not have been made", failed.Err), netfault.InDoubt()
	return failed
}
