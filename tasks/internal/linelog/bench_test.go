//go:build unix

package linelog_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

// prose has far more words that start like a signal than real text has.
const prose = `the of and to in is that it was for on are as with they at be this have from or one had by word but not what all were when
we there can an your which their said if do will each about how up out them then she many some so these would other into has more two like see
time could no make than first been its who now people made over did down only way find use may water long little very after called just where
most know under never example except experience critical missing already define refuse information unable terminal except without content`

// outputs are 4 MiB each of what commands print.
func outputs(yield func(string, []byte) bool) {
	r, words := rand.New(rand.NewPCG(1, 2)), strings.Fields(prose)
	sentence := func() string {
		picked := make([]string, 12)
		for i := range picked {
			picked[i] = words[r.IntN(len(words))]
		}
		return strings.Join(picked, " ")
	}
	for _, kind := range []struct {
		name string
		line func(int) string
	}{
		{"plain", func(i int) string {
			return fmt.Sprintf("line %07d: the quick brown fox jumps over the lazy dog 0123456789\n", i)
		}},
		{"english", func(int) string { return sentence() + "\n" }},
		{"passes", func(i int) string { return string(passes(i, 1)) }},
		{"same-error", func(i int) string {
			return fmt.Sprintf("src/main.c:%d:5: error: unknown type name in declaration of value %d\n", i, i)
		}},
		{"distinct-errors", func(int) string { return "error: " + sentence() + "\n" }},
		{"yes", func(int) string { return "y\n" }},
		{"no-newline", func(int) string { return "0123456789abcdef" }},
	} {
		var text []byte
		for i := 0; len(text) < 4*mib; i++ {
			text = append(text, kind.line(i)...)
		}
		if !yield(kind.name, text) {
			return
		}
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkAppend(b *testing.B) {
	for name, text := range outputs {
		b.Run(name, func(b *testing.B) {
			log, _ := newLog(b)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			before := cpuTime(b)
			for b.Loop() {
				for piece := range slices.Chunk(text, 4096) {
					log.Append(piece)
				}
			}
			b.ReportMetric(float64(b.N*len(text))/1e6/(cpuTime(b)-before).Seconds(), "MB/cpu-s")
			runtime.GC()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			b.ReportMetric(float64(int(stats.HeapAlloc)-cap(text))/mib, "heap-MiB")
			b.ReportMetric(float64(log.Size())/mib, "disk-MiB")
		})
	}
}

// BenchmarkDigest measures the first digest of a closed log of 20 MiB.
func BenchmarkDigest(b *testing.B) {
	for name, text := range outputs {
		b.Run(name, func(b *testing.B) {
			log, _ := newLog(b)
			log.Append(bytes.Repeat(text, 5))
			log.Close()
			b.ReportAllocs()
			for b.Loop() {
				log.View(nil).Digest(linelog.Cursor{}, 16384)
			}
		})
	}
}

func BenchmarkFurtherDigest(b *testing.B) {
	log, _ := newLog(b)
	log.Append(passes(0, 500000))
	v := log.View(nil)
	for b.Loop() {
		v.Digest(linelog.Cursor{}, 16384)
	}
}

func BenchmarkLatePage(b *testing.B) {
	log, _ := newLog(b)
	log.Append(passes(0, 1500000))
	for b.Loop() {
		log.View(nil).Read(1400000, 200, nil, never)
	}
}

// BenchmarkSmallTask measures the whole life of a log of one line.
func BenchmarkSmallTask(b *testing.B) {
	dir := b.TempDir()
	b.ReportAllocs()
	for b.Loop() {
		log := linelog.New(dir, func(err error) { b.Error(err) })
		log.Append([]byte("hello\n"))
		log.Close()
		log.View(nil).Digest(linelog.Cursor{}, 16384)
		require.NoError(b, os.Remove(filepath.Join(dir, "log.1.0")))
	}
}
