package bounded_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/internal/bounded"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func TestAllOrNothingIsRead(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		data := make([]byte, rapid.IntRange(0, 5000).Draw(t, "length"))
		_, _ = rand.NewChaCha8([32]byte{}).Read(data)
		size, limit := rapid.Int64Range(-1, 5000).Draw(t, "size"), int64(len(data))+rapid.Int64Range(-1, 5000).Draw(t, "room")
		got, err := bounded.ReadAll(t.Context(), iotest.DataErrReader(bytes.NewReader(data)), size, limit)
		if tooLarge := max(size, int64(len(data))) > limit; errors.Is(err, bounded.ErrTooLarge) != tooLarge || !tooLarge && !bytes.Equal(got, data) {
			t.Fatalf("got %d bytes and %v", len(got), err)
		}
	})
}

func TestRefusingTakesLittleMoreThanTheLimit(t *testing.T) {
	const limit = 32 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := bounded.ReadAll(t.Context(), rand.NewChaCha8([32]byte{}), -1, limit)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, bounded.ErrTooLarge) || taken > limit*5/4 {
		t.Errorf("got %v after allocating %d bytes", err, taken)
	}
}
