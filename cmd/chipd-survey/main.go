// Command chipd-survey runs real programs through the chipd binary, and checks
// which of them it reports as asking, ready or watching, and that no secret that
// it types leaks. It prints a Markdown table, and exits with 1 if any case went wrong.
//
// It needs Debian 12 and micromamba. The first run installs about 1.5 GB of
// programs into the user's cache folder.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("chipd-survey: ")
	chipd := flag.String("chipd", "", "the `path` of the binary to survey (default: build it)")
	only := flag.String("only", "", "run the cases whose group or command matches this `pattern`")
	parallel := flag.Int("parallel", 2, "how many cases run at a time")
	flag.Parse()
	chosen, err := regexp.Compile(*only)
	if err != nil || flag.NArg() > 0 || *parallel < 1 {
		log.Fatal("-only takes a regular expression, -parallel a number above 0, and there are no arguments")
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	passed, err := survey(ctx, *chipd, chosen, *parallel)
	stop()
	if err != nil {
		log.Fatal(err)
	}
	if !passed {
		os.Exit(1)
	}
}

func survey(ctx context.Context, chipd string, chosen *regexp.Regexp, parallel int) (passed bool, err error) {
	programs, err := install(ctx)
	if err != nil {
		return false, err
	}
	scratch, err := os.MkdirTemp("", "survey")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(scratch)
	if chipd == "" {
		chipd = filepath.Join(scratch, "chipd")
		if err := run(exec.CommandContext(ctx, "go", "build", "-o", chipd, "github.com/chipd/chipd/cmd/chipd")); err != nil {
			return false, err
		}
	}

	fmt.Println("| group | right | missed | false | skipped | delay: median, worst |\n| --- | --- | --- | --- | --- | --- |")
	passed = true
	for _, g := range groups {
		cases := slices.DeleteFunc(slices.Clone(g.cases), func(c surveyCase) bool { return !chosen.MatchString(g.name) && !chosen.MatchString(c.command) })
		results := runAll(cases, parallel, func(c surveyCase) result { return c.run(ctx, chipd, programs, scratch) })
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
		passed = printRow(g.name, results) && passed
	}
	return passed, nil
}

func runAll(cases []surveyCase, parallel int, runOne func(surveyCase) result) []result {
	results := make([]result, len(cases))
	slots := make(chan struct{}, parallel)
	var running sync.WaitGroup
	for i, c := range cases {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			results[i] = runOne(c)
			if results[i].judgement != right {
				log.Printf("%s: %s", c.command, results[i].detail)
			}
		})
	}
	running.Wait()
	return results
}

func printRow(group string, results []result) (passed bool) {
	if len(results) == 0 {
		return true
	}
	counts := map[judgement]int{}
	var delays []time.Duration
	for _, r := range results {
		counts[r.judgement]++
		delays = append(delays, r.delays...)
	}
	slices.Sort(delays)
	delay := ""
	if len(delays) > 0 {
		delay = fmt.Sprintf("%.2f s, %.2f s", delays[len(delays)/2].Seconds(), delays[len(delays)-1].Seconds())
	}
	fmt.Printf("| %s | %d | %d | %d | %d | %s |\n", group, counts[right], counts[missed], counts[falseAlarm], counts[skipped], delay)
	return counts[missed]+counts[falseAlarm] == 0
}

// run puts the output of a command that fails into the error.
func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}
