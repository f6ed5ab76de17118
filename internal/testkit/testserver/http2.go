package testserver

import (
	"bytes"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// An HTTP2Reply writes the frames that answer a request, and tells whether it has. If not, the answer is a 204.
type HTTP2Reply func(frames *http2.Framer, stream uint32) bool

// HTTP2 starts a server with TLS, for what net/http's will not do. It calls reply at the end of each request.
func HTTP2(t testing.TB, reply HTTP2Reply) *httptest.Server {
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		http2.NextProtoTLS: func(_ *http.Server, conn *tls.Conn, _ http.Handler) { serveHTTP2(conn, reply) },
	}
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func serveHTTP2(conn *tls.Conn, reply HTTP2Reply) {
	if _, err := io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface))); err != nil {
		return
	}
	var noContent bytes.Buffer
	_ = hpack.NewEncoder(&noContent).WriteField(hpack.HeaderField{Name: ":status", Value: "204"})
	frames := http2.NewFramer(conn, conn)
	_ = frames.WriteSettings()
	for {
		frame, err := frames.ReadFrame()
		if err != nil {
			return
		}
		request, ok := frame.(interface{ StreamEnded() bool })
		stream := frame.Header().StreamID
		if ok && request.StreamEnded() && !reply(frames, stream) {
			_ = frames.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: noContent.Bytes(), EndStream: true, EndHeaders: true})
		}
	}
}
