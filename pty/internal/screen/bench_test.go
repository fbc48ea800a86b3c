package screen

import (
	"bytes"
	"testing"
)

func BenchmarkWrite(b *testing.B) {
	for _, load := range []struct{ name, unit string }{
		{"plain", "2026-01-02 12:00:00 INFO compiled module 1234 of 5678 in 0.25 seconds\r\n"},
		{"short", "123456\r\n"},
		{"coloured", "\x1b[32mPASS\x1b[0m \x1b[1;34msuite\x1b[0m \x1b[38;5;208mhandles\x1b[0m \x1b[2minput\x1b[0m\r\n"},
		{"redraw", "\r\x1b[Kdownloading  42% [==========>             ] 12.5 MB/s"},
		{"endless", "0123456789abcdef"},
		{"tabs", "ok  \texample.com/demo/parser\t0.012s\tcoverage: 81.0% of statements\r\n"},
		{"unicode", "  ✓ résumé 日本語のテスト passes in 12 ms 🚀\r\n"},
	} {
		b.Run(load.name, func(b *testing.B) {
			data := bytes.Repeat([]byte(load.unit), 1<<20/len(load.unit))
			s := New(120, 40)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				for i := 0; i < len(data); i += 4095 { // what one read of a Linux terminal gives
					s.Write(data[i:min(i+4095, len(data))])
				}
			}
		})
	}
}

func BenchmarkShortCommand(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		s := New(120, 40)
		s.Write([]byte("done\r\n"))
		s.Finish()
	}
}
