package server

import (
	"errors"

	"go.lsp.dev/jsonrpc2"

	"github.com/chipd/chipd/internal/wire"
	"github.com/chipd/chipd/tasks"
)

var errorCodes = map[error]jsonrpc2.Code{
	tasks.ErrInvalid:    jsonrpc2.InvalidParams,
	tasks.ErrNoSuchTask: wire.CodeNoSuchTask,
	tasks.ErrWrongState: wire.CodeWrongState,
	tasks.ErrLaunch:     wire.CodeLaunch,
	tasks.ErrLimit:      wire.CodeLimit,
}

// withCode gives a refusal of package tasks its code.
func withCode(err error) error {
	for kind, code := range errorCodes {
		if errors.Is(err, kind) {
			return jsonrpc2.NewError(code, err.Error())
		}
	}
	return err
}
