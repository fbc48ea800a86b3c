package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"

	"go.lsp.dev/jsonrpc2"
)

// MaxFrame is the size of the largest message that is read.
const MaxFrame = 8 << 20

const lengthHeader = "content-length:"

// Frame puts the header before a message.
func Frame(message []byte) []byte {
	frame := make([]byte, 0, len(message)+32)
	frame = strconv.AppendInt(append(frame, "Content-Length: "...), int64(len(message)), 10)
	return append(append(frame, "\r\n\r\n"...), message...)
}

// Reader reads messages in LSP framing, and finds its way back to the next
// frame after anything else.
type Reader struct {
	*bufio.Reader
	lost bool // what it skips has been complained about
}

// NewReader returns a Reader that buffers in.
func NewReader(in io.Reader) *Reader { return &Reader{Reader: bufio.NewReader(in)} }

// Incoming is a message, or the answer that is owed to what was none.
type Incoming struct {
	Message jsonrpc2.Message
	Refusal []byte // a frame, if Message is nil
}

// Next fails only when the input does.
func (r *Reader) Next() (Incoming, error) {
	length, complaint, err := r.header()
	if err != nil {
		return Incoming{}, err
	}
	if complaint != nil {
		return refuse(nil, complaint), nil
	}
	if length > MaxFrame {
		start, _ := r.Peek(r.Size()) // if that fails, so does skipping
		in := refuse(start, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a frame of %d bytes is over the limit of %d, and was skipped", length, MaxFrame))
		_, err := io.CopyN(io.Discard, r, length)
		return in, err
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(r, body); err != nil {
		return Incoming{}, err
	}
	return parse(body), nil
}

// header reads up to the blank line after a Content-Length.
func (r *Reader) header() (length int64, complaint *jsonrpc2.Error, err error) {
	length = -1
	for inHeader := false; ; {
		line, err := r.line()
		if err != nil {
			return 0, nil, err
		}
		switch value, isLength := cutLengthHeader(line); {
		case len(line) == 0 && length >= 0:
			r.lost = false
			return length, nil, nil
		case isLength:
			length, err = strconv.ParseInt(string(value), 10, 64)
			if err != nil || length < 0 {
				r.lost = true
				return 0, jsonrpc2.Errorf(jsonrpc2.ParseError, "Content-Length must be a number of bytes, not %.40q", value), nil
			}
		case length >= 0 || r.lost || len(line) == 0 && !inHeader:
		case isHeader(line):
			inHeader = true
		default:
			r.lost = true
			return 0, jsonrpc2.Errorf(jsonrpc2.ParseError, "expected a Content-Length header, not %.40q", line), nil
		}
	}
}

// line returns the next line, trimmed. Of a long one it keeps only both ends.
func (r *Reader) line() ([]byte, error) {
	const kept = 128
	var line []byte
	for {
		part, err := r.ReadSlice('\n')
		line = append(line, part...)
		if len(line) > 2*kept {
			line = append(line[:kept], line[len(line)-kept:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(line), err
		}
	}
}

// cutLengthHeader also finds the header behind the rest of a message whose
// length was wrong or missing.
func cutLengthHeader(line []byte) (value []byte, found bool) {
	end := bytes.LastIndexByte(line, ':') + 1
	if end < len(lengthHeader) || !bytes.EqualFold(line[end-len(lengthHeader):end], []byte(lengthHeader)) {
		return nil, false
	}
	return bytes.TrimSpace(line[end:]), true
}

func isHeader(line []byte) bool {
	name, _, found := bytes.Cut(line, []byte(":"))
	return found && len(name) > 0 && !bytes.ContainsAny(name, "{[\" \t")
}
