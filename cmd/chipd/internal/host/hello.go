package host

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// maxHello is more than a process's whole environment takes.
const maxHello = 8 << 20

// A connection opens with a hello and a welcome, one line of JSON each. Every
// version reads and writes these, so fields may be added but never changed.
type hello struct {
	Version  string        `json:"version"`
	Protocol int           `json:"protocol,omitzero"` // absent in the first release, which speaks 1
	Dir      []byte        `json:"dir,omitzero"`      // bytes, as neither need be UTF-8
	Env      [][]byte      `json:"env,omitzero"`
	Stop     bool          `json:"stop,omitzero"`   // stop the host; it closes the connection when done
	Keep     string        `json:"keep,omitzero"`   // the id of a task for which the host stays, without a client
	Linger   time.Duration `json:"linger,omitzero"` // the host's is raised to it
}

type welcome struct {
	Version  string   `json:"version"`
	Protocol int      `json:"protocol,omitzero"` // as in hello
	Features []string `json:"features,omitzero"` // as in the result of initialize
	Refused  bool     `json:"refused,omitzero"`  // the host is in use, and cannot serve this client
	Full     bool     `json:"full,omitzero"`     // that is for the number of its clients
}

// Farewell is the line that follows a connection's last frame, with the exit
// status for the forwarder. A connection that ends without it has lost its host.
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
