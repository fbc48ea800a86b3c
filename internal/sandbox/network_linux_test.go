package sandbox

import (
	"net"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/chipd/chipd/internal/editortest"
)

func withOwnNetwork(t *testing.T, test func(m *machine)) {
	if os.Getenv(isolatedVariable) == "" {
		t.Skip("network namespaces are missing")
	}
	withEachLayerSet(t, test)
}

func (m *machine) listen(network, address string) string {
	server, err := net.Listen(network, address)
	require.NoError(m, err)
	m.Cleanup(func() { server.Close() })
	return server.Addr().String()
}

func TestLoopbackWorksWithABrokerAndIsClosedWithout(t *testing.T) {
	withOwnNetwork(t, func(m *machine) {
		server := m.listen("tcp", "127.0.0.1:0")
		for _, script := range []string{
			"try tcp " + server, "try blocking-tcp " + server, "try serve 127.0.0.1:0", "try serve localhost:0",
			"try serve dev.sock",
		} {
			if m.hasBroker {
				m.allows(script)
			} else {
				m.refuses(script)
			}
		}
		m.allows("try interfaces")
	})
}

func TestBrowserReachesAServerInTheSandbox(t *testing.T) {
	withOwnNetwork(t, func(m *machine) {
		require.NoError(m, unix.Mkfifo(m.Workspace+"/address", 0o600))
		reached := make(chan error)
		go func() {
			address, _ := os.ReadFile(m.Workspace + "/address")
			conn, err := net.Dial("tcp", string(address))
			if err == nil {
				conn.Close()
			}
			reached <- err
		}()

		require.Empty(m, m.allows("try serve-one 127.0.0.1:0"))

		assert.NoError(m, <-reached)
	})
}

func TestOtherAddressesNeedTheNetwork(t *testing.T) {
	editortest.Slow(t)
	withOwnNetwork(t, func(m *machine) {
		server := m.listen("tcp", outsideHost+":0")
		datagrams, err := net.ListenPacket("udp", server)
		require.NoError(m, err)
		defer datagrams.Close()
		named := []string{"tcp", "blocking-tcp", "mapped-tcp", "udp", "sendto"}

		for _, way := range named {
			m.refuses("try "+way+" "+server, Refusal{Network, server, "network"})
		}
		m.refuses("try sendmsg " + server)
		m.refuses("try fast-open " + server)
		m.refuses("try mptcp")
		m.refuses("try io_uring")
		m.refuses("try udp 127.0.0.53:53", Refusal{Network, "127.0.0.53:53 (DNS)", "network"})

		m.Network = true
		for _, way := range append(named, "sendmsg") {
			m.allows("try " + way + " " + server)
		}
	})
}

func TestServicesAreOutOfReachEvenWithTheNetwork(t *testing.T) {
	withOwnNetwork(t, func(m *machine) {
		m.Network = true
		service, own := m.listen("unix", m.root+"/service.sock"), m.listen("unix", m.private+"/s")
		abstract := m.listen("unix", "@"+m.root)

		m.refuses("try unix "+service, write(service, service))
		m.refuses("ln -s "+service+" link; try unix link", write(service, service))
		m.refuses("try unix "+abstract, Refusal{Network, abstract, ""})
		m.refuses("try unix "+own, Refusal{Write, own, ""})

		if m.hasBroker {
			m.Write = []string{service}
			m.allows("try unix " + service)
		}
		if m.hasMounts {
			m.Write = []string{m.root}
			m.refuses("try unix "+service, write(service, service))
			m.refuses("try unix "+own, Refusal{Write, own, ""})
		}
	})
}

func TestOnlyTheCommandsOwnSocketsInTheTemporaryFolderCanBeReached(t *testing.T) {
	withOwnNetwork(t, func(m *machine) {
		if _, err := boundSockets(); err != nil {
			m.Skip("the kernel does not list its Unix sockets:", err)
		}
		theirs, datagrams := m.listen("unix", m.systemTemp+"/theirs"), m.systemTemp+"/log"
		log, err := net.ListenPacket("unixgram", datagrams)
		require.NoError(m, err)
		defer log.Close()

		m.refuses("try unix "+theirs, write(theirs, theirs))
		m.refuses("try unix-sendto "+datagrams, write(datagrams, datagrams))
		m.refuses(`mv "$TMPDIR/theirs" "$TMPDIR/mine"; try unix "$TMPDIR/mine"`, write(m.systemTemp+"/mine", m.systemTemp+"/mine"))
		if m.hasBroker {
			linked := m.Workspace + "/linked"
			m.refuses(`ln "$TMPDIR/mine" linked; try unix linked`, write(linked, linked))
			m.allows("try unix " + m.listen("unix", m.Workspace+"/made-here"))
			m.allows(`try serve "$TMPDIR/own"; try serve @own`)
		}
	})
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	withEachLayerSet(t, func(m *machine) {
		other := exec.Command("sleep", "600")
		require.NoError(m, other.Start())
		defer other.Wait()         //nolint:errcheck // it is killed
		defer other.Process.Kill() //nolint:errcheck // it may be gone if the test failed
		pid := strconv.Itoa(other.Process.Pid)
		m.outsideSandbox("kill -0 " + pid + "; cat /proc/" + pid + "/environ >/dev/null; try limit " + pid)

		named := "process " + pid + " (sleep)"
		if p := (&Profile{layers: m.layers}); p.confinesSignals() {
			m.refuses("kill "+pid, Refusal{Signal, named, ""})
			m.refuses("try signal-by-descriptor "+pid, Refusal{Signal, named, ""})
		}
		if m.hasBroker {
			m.allows("kill -0 " + pid) // a true answer: it lives
		}
		m.refuses("cat /proc/" + pid + "/environ")
		m.refuses("cat /proc/" + pid + "/root" + m.private + "/record")
		m.refuses("try limit "+pid, Refusal{Other, "controlling " + named, ""})
		if m.hasBroker {
			m.refuses("echo 500 >/proc/"+pid+"/oom_score_adj", Refusal{Other, "controlling " + named, ""})
			m.allows("echo 900 >/proc/self/oom_score_adj; grep -qx 900 /proc/$$/oom_score_adj; exec 3<>/proc/$$/mem")
		}
		m.allows("ulimit -c 0; sleep 600 & kill -9 $!")
	})
}

func TestSignalsBreakNoCall(t *testing.T) {
	withBroker(t, func(m *machine) { m.allows("try calls-under-a-timer") })
}
