//go:build unix

package agenttest

import (
	"context"
	"crypto/rand"
	"regexp"
	"time"

	"github.com/stretchr/testify/require"
)

// screen is a program in a tmux server of its own.
type screen struct {
	*user
	socket string
}

func (u *user) open(program ...string) *screen {
	s := &screen{u, u.path("tmux-" + rand.Text()[:6])}
	s.tmux(append([]string{"new-session", "-d", "-x", "140", "-y", "40"}, program...)...)
	u.Cleanup(func() { _ = u.commandUntil(context.Background(), "tmux", "-S", s.socket, "kill-server").Run() }) // it ends with its program
	return s
}

func (s *screen) tmux(args ...string) string {
	s.Helper()
	return s.run(append([]string{"tmux", "-u", "-S", s.socket}, args...)...)
}

func (s *screen) press(keys ...string) { s.tmux(append([]string{"send-keys"}, keys...)...) }

func (s *screen) write(text string) { s.tmux("send-keys", "-l", text) }

// await returns the screen once it matches.
func (s *screen) await(pattern string) string {
	s.Helper()
	return s.until(pattern, true)
}

func (s *screen) awaitGone(pattern string) {
	s.Helper()
	s.until(pattern, false)
}

// until looks again and again, since tmux tells of no change.
func (s *screen) until(pattern string, matches bool) (text string) {
	s.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if text = s.tmux("capture-pane", "-p"); regexp.MustCompile(pattern).MatchString(text) == matches {
			return text
		}
	}
	require.FailNow(s, "the screen is not as expected", "matching %q should be %v:\n%s", pattern, matches, text)
	return text
}

// say gives an agent a prompt. It repeats Enter, which an agent takes for a part of the text if it comes too soon.
func (s *screen) say() *turn {
	s.Helper()
	s.write(promptMark)
	s.await(promptMark)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		s.press("Enter")
		select {
		case first := <-s.model.requests:
			return &turn{user: s.user, request: first}
		case <-time.After(2 * time.Second):
		}
	}
	require.FailNow(s, "the agent has sent no request", s.await(""))
	return nil
}
