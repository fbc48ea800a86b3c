package host

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/chipd/chipd/cmd/chipd/internal/system"
	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/server"
)

// maxHello is more than a process's whole environment takes.
const maxHello = 8 << 20

// Guest is what a client asks of its host, besides what it says in initialize.
// server.Client explains the fields.
type Guest struct {
	Dir      string         `json:"-"`
	Linger   *time.Duration `json:"linger,omitzero"`
	Keep     bool           `json:"keep,omitzero"`
	Visiting bool           `json:"visiting,omitzero"`
}

// A connection opens with a hello and a welcome, one line of JSON each. Every
// version reads and writes these, so fields may be added but never changed.
type hello struct {
	Guest
	Version  string   `json:"version"`
	Protocol int      `json:"protocol,omitzero"`
	DirBytes []byte   `json:"dir,omitzero"` // bytes, as neither need be UTF-8
	Env      [][]byte `json:"env,omitzero"`
	Umask    *int     `json:"umask,omitzero"`
	Stop     bool     `json:"stop,omitzero"` // stop the host; it closes the connection when done
}

type welcome struct {
	Version string `json:"version"`
	Refused bool   `json:"refused,omitzero"` // the host is in use, and speaks another protocol
	Nearest []byte `json:"nearest,omitzero"` // see server.Server.Nearest
}

func (h Host) hello(guest Guest) hello {
	greeting := hello{Guest: guest, Version: h.Version, Protocol: wire.ProtocolVersion, DirBytes: []byte(guest.Dir), Umask: system.Umask()}
	for _, entry := range os.Environ() {
		greeting.Env = append(greeting.Env, []byte(entry))
	}
	return greeting
}

func (g hello) client() server.Client {
	client := server.Client{Dir: string(g.DirBytes), Umask: g.Umask, Linger: g.Linger, Keep: g.Keep, Visiting: g.Visiting}
	for _, entry := range g.Env {
		client.Env = append(client.Env, string(entry))
	}
	return client
}

// Farewell is the line that follows a connection's last frame, with the exit
// status for the proxy. A connection that ends without it has lost its host.
const Farewell = "Chipd-Exit: %d\r\n"

func readLine(in *bufio.Reader, into any) error {
	var line []byte
	for more := true; more; {
		part, isPrefix, err := in.ReadLine()
		if err != nil {
			return err
		}
		line, more = append(line, part...), isPrefix
		if len(line) > maxHello {
			return fmt.Errorf("the greeting is longer than %d bytes", maxHello)
		}
	}
	return json.Unmarshal(line, into)
}

func writeLine(out io.Writer, value any) error { return json.NewEncoder(out).Encode(value) }
