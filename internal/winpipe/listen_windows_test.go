package winpipe

import (
	"crypto/rand"
	"io"
	"net"
	"testing"
	"time"

	"github.com/Microsoft/go-winio"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/internal/editortest"
)

func connected(t *testing.T) (listener net.Listener, client, server net.Conn) {
	listener, err := Listen(Prefix + "chipd-test-" + rand.Text())
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	client, err = winio.DialPipe(listener.Addr().String(), nil)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	server, err = listener.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { server.Close() })
	require.NoError(t, server.SetDeadline(time.Now().Add(time.Minute)))
	return listener, client, server
}

func TestClientThatHasClosedItsHalfStillGetsTheReply(t *testing.T) {
	_, client, server := connected(t)
	_, err := io.WriteString(client, "question")
	require.NoError(t, err)
	go client.(interface{ CloseWrite() error }).CloseWrite() //nolint:errcheck // the read below shows it

	question, err := io.ReadAll(server)
	require.NoError(t, err)
	_, err = io.WriteString(server, "reply")
	require.NoError(t, err)
	server.Close()
	reply, err := io.ReadAll(client)

	require.NoError(t, err)
	assert.Equal(t, "question reply", string(question)+" "+string(reply))
}

func TestOnlyTheUserMayOpenThePipe(t *testing.T) {
	_, client, server := connected(t)

	descriptor, err := windows.GetSecurityInfo(server.(*conn).Handle, windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION)
	require.NoError(t, err)
	access, _, err := descriptor.DACL()
	require.NoError(t, err)

	assert.EqualValues(t, 1, access.AceCount)
	assert.True(t, CurrentAccount().Owns(client))
	assert.False(t, Account{sid: "S-1-5-21-1-2-3-4"}.Owns(client))
}

func TestNameThatIsTakenIsRefused(t *testing.T) {
	editortest.SkipUnderWine(t, "a pipe can be made a second time as the first")
	listener, _, _ := connected(t)

	_, err := Listen(listener.Addr().String())

	assert.Error(t, err)
}

func TestCloseEndsAnAccept(t *testing.T) {
	listener, _, _ := connected(t)
	go listener.Close()

	_, err := listener.Accept()

	assert.ErrorIs(t, err, net.ErrClosed)
}
