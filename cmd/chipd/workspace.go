package main

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/chipd/chipd/cmd/chipd/internal/host"
)

// statusInterrupted is what a shell reports after Ctrl-C.
const statusInterrupted = 130

// hostFinder names the host that the command line asks for.
type hostFinder func(linger time.Duration) (host.Host, error)

func (a *app) workspaceFlag(cmd *cobra.Command) hostFinder {
	workspace := cmd.Flags().String("workspace", "", "the workspace's `folder` (default the nearest from here upwards with a live host, else this one)")
	return func(linger time.Duration) (host.Host, error) {
		h, err := a.hostOf(*workspace, linger)
		if err != nil {
			return h, err
		}
		if *workspace == "" {
			return h.Nearest(), nil
		}
		return h, nil
	}
}

// ended takes Ctrl-C and a reader that has had enough, as head has, for quiet ends.
func (a *app) ended(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		a.status = statusInterrupted
	case !errors.Is(err, syscall.EPIPE):
		return err
	}
	return nil
}

// printable escapes what a terminal would obey, or would not show.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
