package main

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/chipd/chipd/internal/escape"
)

func printTable(out io.Writer, rows [][]string) error {
	last := len(rows[0]) - 1
	widths := make([]int, last)
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	var table bytes.Buffer
	for _, row := range rows {
		for i, width := range widths {
			table.WriteString(runewidth.FillRight(row[i], width+2))
		}
		table.WriteString(row[last] + "\n")
	}
	_, err := table.WriteTo(out)
	return err
}

// printJSON also escapes the characters that JSON allows but a terminal obeys.
func printJSON(out io.Writer, value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(out, escape.JSON(encoded.String()))
	return err
}
