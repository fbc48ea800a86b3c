//go:build unix

package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

func (b *bench) endless() {
	_, line := plainLine(1)
	b.endlessOutput("in lines", fmt.Sprintf("yes '%s'", line))
	b.endlessOutput("without a newline", fmt.Sprintf(`yes '%s' | tr '\n' ' '`, line))
}

func (b *bench) endlessOutput(kind, source string) {
	stateDir := b.newStateDir()
	defer os.RemoveAll(stateDir)
	s := b.serve(stateDir)
	defer s.close()
	ctx, stop := context.WithCancel(b.ctx)
	defer stop()
	peakDisk := make(chan int64, 1)
	go func() { peakDisk <- peakSize(ctx, stateDir) }()

	var text string
	megabytes := b.gigabytes * 1000
	took := timed(func() { text = s.run(fmt.Sprintf("%s | head -c %.0f; echo END", source, megabytes*1e6)) })
	stop()
	expectEnding(text, "END")

	work := fmt.Sprintf("%g GB %s", b.gigabytes, kind)
	row(work+", the server's peak memory", "%.1f MB", peakMemory(s.pid()), 40,
		fmt.Sprintf("the end was kept; %.0f MB/s; %.0f MB for each second of the server's CPU", megabytes/took*1000, megabytes/cpuTime(s.pid()).Seconds()))
	row(work+", peak size on disk", "%.1f MiB", float64(<-peakDisk)/(1<<20), 64, "the whole state folder, every 20 ms")
}

// peakSize samples the size of a folder's files until the context ends, and once after.
func peakSize(ctx context.Context, dir string) (peak int64) {
	for last := false; !last; time.Sleep(20 * time.Millisecond) {
		last = ctx.Err() != nil
		var size int64
		_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() { // files go while the server runs
				size += info.Size()
			}
			return nil
		})
		peak = max(peak, size)
	}
	return peak
}
