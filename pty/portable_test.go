//go:build unix

package pty

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCancelEndsAChainOfForks(t *testing.T) {
	s := begin(t, Start, command(t, `trap '' TERM; chain() { [ $1 = 0 ] || chain $(($1 - 1)) & }; chain 5000; echo up`))
	s.finish()

	assert.Empty(t, s.Stop())

	eventually(t, func() bool { return isClosed(s.Gone()) })
	assert.False(t, s.Lost(), "the supervisor saw the last of them end")
}

func TestLongLineReachesAReaderOfSingleBytesWhole(t *testing.T) {
	s := begin(t, Start, command(t, `stty -echo; echo up; read -r line; echo "got ${#line}"; stty -a | grep -c -e -icanon`))
	s.awaitText("up")

	require.NoError(t, s.Type(strings.Repeat("x", 10_000)+"\n", false))

	assert.Equal(t, "up\ngot 10000\n0", s.finish())
}

func TestOutputIsReadWhereThePollerRefusesTheDevice(t *testing.T) {
	var fds [2]int
	require.NoError(t, syscall.Pipe(fds[:]))
	ours, theirs := os.NewFile(uintptr(fds[0]), "ours"), os.NewFile(uintptr(fds[1]), "theirs") // blocking, and so not in the poller
	defer theirs.Close()
	require.NoError(t, syscall.SetNonblock(fds[0], true))
	chunks := make(chan string)
	r := startReader(device{file: ours}, func(output []byte) []byte { chunks <- string(output); return nil }, nil, nil)
	defer r.close()

	for _, text := range []string{"one", "two", "three"} {
		_, err := theirs.WriteString(text)
		require.NoError(t, err)
		select {
		case chunk := <-chunks:
			assert.Equal(t, text, chunk)
		case <-time.After(patience):
			require.FailNow(t, "the reader has given up")
		}
	}
}
