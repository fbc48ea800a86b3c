//go:build unix

// Command chipd-bench measures the chipd binary beside other ways to do the same
// work, and prints a Markdown table. It needs Linux, and about 500 MB in the
// temporary folder.
//
// A missed target is a row of the table. The exit status is 1 only if something
// could not be measured or chipd gave a wrong result.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

type section struct {
	name    string
	measure func(*bench)
}

var sections = []section{
	{"true", sandboxed("true", "exit 0", 0.7, 8)},
	{"git", sandboxed("git status", "working tree clean", 0.9, 8)},
	{"tree", sandboxed("cp -R src dist && rm -rf dist", "exit 0", 1.3, 2)},
	{"pipe", (*bench).pipedFlood},
	{"search", (*bench).searchLog},
	{"first", (*bench).firstCall},
	{"bash", (*bench).bashCall},
	{"hook", (*bench).hook},
	{"starts", (*bench).starts},
	{"key", (*bench).typedKey},
	{"launch", (*bench).launch},
	{"plain", flood("plain lines", plainLine)},
	{"colours", flood("coloured words", colouredLine)},
	{"redraws", flood("`\\r` redraws", redraw)},
	{"idle", (*bench).idle},
	{"crowd", (*bench).crowd},
	{"latency", (*bench).latency},
	{"scaling", (*bench).scaling},
	{"endless", (*bench).endless},
	{"install", (*bench).install},
	{"workday", (*bench).workday},
	{"tokens", (*bench).tokens},
	{"digest", (*bench).digestQuality},
}

// bench is what the sections share.
type bench struct {
	ctx       context.Context
	chipd     string // the binary
	logChunks string // the folder of that data set, or ""
	jobs      string // those of the workday to do, or "" for all
	rounds    int
	pause     time.Duration // before each run of a race
	gigabytes float64
	dir       string // deleted at the end
	shell     string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("chipd-bench: ")
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	var b bench
	flag.StringVar(&b.chipd, "chipd", "", "the `path` of the binary to measure (default: build it)")
	flag.StringVar(&b.logChunks, "logchunks", "", "the `folder` of the LogChunks data set, for the digest section")
	flag.IntVar(&b.rounds, "rounds", 5, "how often each pair is measured; quick things take a multiple")
	flag.DurationVar(&b.pause, "pause", 100*time.Millisecond, "how long to rest before each timed call")
	flag.Float64Var(&b.gigabytes, "gigabytes", 2, "how much the endless section prints")
	flag.StringVar(&b.jobs, "jobs", "", "the `names` of the jobs that the workday section does (default: all)")
	only := flag.String("only", strings.Join(names, ","), "the `sections` to run")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	switch {
	case runtime.GOOS != "linux":
		log.Fatal("the measurements read /proc, so they need Linux")
	case flag.NArg() > 0 || slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }):
		log.Fatalf("choose sections with -only, from %s", strings.Join(names, ","))
	case b.rounds < 1 || b.gigabytes <= 0:
		log.Fatal("-rounds and -gigabytes must be above 0")
	}
	b.ctx, _ = signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	if err := b.run(chosen); err != nil {
		log.Fatal(cmp.Or(context.Cause(b.ctx), err))
	}
}

func (b *bench) run(chosen []string) (err error) {
	defer catch(&err)
	b.shell = must(exec.LookPath("bash"))
	b.dir = must(os.MkdirTemp("", "chipd-bench"))
	defer os.RemoveAll(b.dir)
	if b.chipd == "" {
		b.build()
	}
	b.chipd = must(filepath.Abs(must(exec.LookPath(b.chipd))))
	if os.Getenv(stockVariable) == "" {
		b.printHeading()
	}
	for _, s := range sections {
		if slices.Contains(chosen, s.name) {
			s.measure(b)
		}
	}
	return nil
}

func (b *bench) build() {
	b.chipd = filepath.Join(b.dir, "chipd")
	cmd := exec.CommandContext(b.ctx, "go", "build", "-trimpath", "-o", b.chipd, "github.com/chipd/chipd/cmd/chipd")
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
	output(cmd)
}

// failure ends a measurement by panicking, so that deferred calls stop what it started.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(ok bool, format string, args ...any) {
	if !ok {
		check(fmt.Errorf(format, args...))
	}
}

// catch, when deferred, turns a failure into the function's error.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause)
	}
}

// output runs a command that must succeed.
func output(cmd *exec.Cmd) string {
	text, err := cmd.CombinedOutput()
	expect(err == nil, "%s: %w\n%s", cmd, err, text)
	return strings.TrimSpace(string(text))
}
