package server

import (
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"time"
)

var jsonType, noSniff = []string{"application/json"}, []string{"nosniff"}

// send writes an answer, and gives its status. It can fail only if the client has gone, or if the status
// allows no body.
func send(w http.ResponseWriter, status int, body []byte) int {
	sendHeader(w, status, len(body))
	_, _ = w.Write(body)
	return status
}

func sendHeader(w http.ResponseWriter, status, length int) {
	header := w.Header()
	header["X-Content-Type-Options"] = noSniff
	if header["Content-Type"] == nil {
		header["Content-Type"] = jsonType
	}
	if status != http.StatusNoContent && status != http.StatusNotModified {
		header["Content-Length"] = []string{strconv.Itoa(length)}
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime))
	w.WriteHeader(status)
}

// An answerMemory bounds the memory of the answers that clients have yet to take. Past its limit an answer
// waits in a temporary file, so that slow clients hurt nobody else.
type answerMemory struct {
	limit int64
	taken atomic.Int64
}

// smallAnswer is about what a socket takes without waiting for the client.
const smallAnswer = 64 << 10

// send joins the parts of a body only if there is room for the copy.
func (m *answerMemory) send(w http.ResponseWriter, status int, parts ...[]byte) int {
	var size int64
	for _, part := range parts {
		size += int64(len(part))
	}
	if size <= smallAnswer {
		return send(w, status, join(parts))
	}
	if m.taken.Add(size) <= m.limit {
		defer m.taken.Add(-size)
		return send(w, status, join(parts))
	}
	m.taken.Add(-size)

	file, err := spool(parts)
	if err != nil {
		return send(w, status, join(parts)) // the task has run, and its caller is owed the answer
	}
	defer os.Remove(file.Name()) // for Windows, which cannot remove an open file
	defer file.Close()
	sendHeader(w, status, int(size))
	_, _ = io.Copy(w, io.NewSectionReader(file, 0, size))
	return status
}

func join(parts [][]byte) []byte {
	if len(parts) == 1 {
		return parts[0]
	}
	return slices.Concat(parts...)
}

// spool writes an answer to a file that has no name, so that nothing is left of it after a kill.
func spool(parts [][]byte) (*os.File, error) {
	file, err := os.CreateTemp("", "loc-host-answer-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name())
	for _, part := range parts {
		if _, err := file.Write(part); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	return file, nil
}
