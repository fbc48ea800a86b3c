package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/internal/editortest"
	"github.com/chipd/chipd/internal/paths"
)

// beChipd makes the test binary the real program, or one of the acts.
const beChipd = "CHIPD_TEST_BE_CHIPD"

type P = editortest.P

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(beChipd) == "":
		m.Run()
	case os.Args[1] == "act":
		acts[os.Args[2]](os.Args[3:])
	default:
		main()
	}
}

// acts are the programs that the tests run, since Windows has few that every shell knows.
var acts = map[string]func(args []string){
	"print": func(args []string) { fmt.Println(strings.Join(args, "|")) },
	"exit":  func(args []string) { os.Exit(must(strconv.Atoi(args[0]))) },
	"state": func(args []string) { fmt.Println(filepath.Base(must(os.Getwd())), os.Getenv(args[0])) },
	"count": func(args []string) {
		for i := range must(strconv.Atoi(args[0])) {
			fmt.Println("line", i+1)
		}
	},
	"ask": func([]string) {
		fmt.Print("Go on? [y/N] ")
		fmt.Printf("got %q\n", strings.TrimSpace(must(bufio.NewReader(os.Stdin).ReadString('\n'))))
	},
	"password": func([]string) {
		check(windows.SetConsoleMode(windows.Stdin, windows.ENABLE_LINE_INPUT|windows.ENABLE_PROCESSED_INPUT))
		fmt.Print("Password: ")
		fmt.Println("got", strings.TrimSpace(must(bufio.NewReader(os.Stdin).ReadString('\n'))))
	},
	"slurp": func([]string) { fmt.Printf("read %q \n", strings.Fields(string(must(io.ReadAll(os.Stdin))))) },
	"catch": func([]string) {
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		fmt.Println("waiting")
		<-interrupts
		fmt.Println("cleaned up")
	},
	"stay": func([]string) {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		fmt.Printf("pid=%d\n", os.Getpid())
		time.Sleep(10 * time.Minute)
	},
	"detach": func([]string) { leave(windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP) },
	"leave":  func([]string) { leave(0) },
	"serve": func([]string) {
		fmt.Printf("on http://%s/\n", must(net.Listen("tcp", "127.0.0.1:0")).Addr())
		time.Sleep(10 * time.Minute)
	},
}

// leave starts a process that stays, and prints its id once it runs.
func leave(flags uint32) {
	cmd := exec.Command(must(os.Executable()), "act", "stay")
	cmd.SysProcAttr, cmd.Dir = &syscall.SysProcAttr{CreationFlags: flags}, os.Getenv("SystemRoot")
	printed := must(cmd.StdoutPipe())
	check(cmd.Start())
	fmt.Print(must(bufio.NewReader(printed).ReadString('\n')))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// act returns the command for one of the acts, in any shell.
func act(words string) string { return filepath.Base(must(os.Executable())) + " act " + words }

// place is a workspace with a state folder of its own.
type place struct {
	t         *testing.T
	workspace string
	stateDir  string
	shell     string
}

func newPlace(t *testing.T) *place {
	workspace := filepath.Join(paths.Canonical(t.TempDir()), "Grüße & co")
	require.NoError(t, os.Mkdir(workspace, 0o700))
	return &place{t, workspace, t.TempDir(), "cmd"}
}

// inEachShell runs the test in each kind of shell.
func inEachShell(t *testing.T, test func(*testing.T, *place)) {
	for _, shell := range []string{"cmd", "powershell", "pwsh", "bash"} {
		t.Run(shell, func(t *testing.T) {
			if shell != "cmd" {
				editortest.SkipUnderWine(t, "there is no PowerShell or Git Bash")
			}
			if _, err := exec.LookPath(strings.Replace(shell, "bash", "git", 1)); err != nil {
				t.Skipf("%s is not installed", shell)
			}
			p := newPlace(t)
			p.shell = shell
			test(t, p)
		})
	}
}

// chipd returns the command line, to be run in the workspace.
func (p *place) chipd(args ...string) *exec.Cmd {
	self := must(os.Executable())
	cmd := exec.Command(self, args...)
	cmd.Dir = p.workspace
	cmd.Env = append(cmd.Environ(), beChipd+"=1", "CHIPD_STATE_DIR="+p.stateDir, "Path="+filepath.Dir(self)+";"+os.Getenv("Path"))
	return cmd
}

// serve starts a server, and initializes it with the options.
func (p *place) serve(options P, flags ...string) *editortest.Process {
	all := P{"shell": p.shell, "killGraceMs": 200}
	maps.Copy(all, options)
	server := editortest.Spawn(p.t, p.chipd(append([]string{"serve"}, flags...)...))
	server.Initialize(P{"initializationOptions": all})
	return server
}
