// Package procfs reads Linux's /proc. Elsewhere it finds no process.
package procfs
