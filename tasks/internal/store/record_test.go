package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sound = `{"version":1,"owner":"OWNER","id":"a","chatId":"chat","command":"make","dir":"/project","delivery":"attach","pid":7,` +
	`"startedAt":"2026-01-02T03:04:05Z","chip":"shown","outcome":{"reason":"exited","exitCode":2,"endedAt":"2026-01-02T03:04:06+01:00","lastLines":["x"]}}`

// unsound holds replacements in the sound record, with the error that each causes.
var unsound = map[[2]string]error{
	{`"version":1`, `"version":2,"startedAt":5`}: errNewer,
	{`"version":1`, `"version":1.5`}:             errNewer,
	{`"version":1,`, ``}:                         errDamaged,
	{sound, ``}:                                  errDamaged,
	{sound, `null`}:                              errDamaged,
	{`]}}`, `]`}:                                 errDamaged,
	{`"pid":7`, `"pid":"7"`}:                     errDamaged,
	{`"id":"a"`, `"id":""`}:                      errDamaged,
	{`OWNER`, `../owners`}:                       errDamaged,
	{`attach`, `post`}:                           errDamaged,
	{`shown`, `hidden`}:                          errDamaged,
	{`exited`, `left`}:                           errDamaged,
	{`"endedAt"`, `"ended"`}:                     errDamaged,
	{`+01:00`, `+24:00`}:                         errDamaged,
}

func TestOnlyASoundRecordOfThisVersionIsDecoded(t *testing.T) {
	_, err := decode([]byte(strings.Replace(sound, "{", `{"added":true,`, 1)))
	require.NoError(t, err, "a field may be added within a version")

	for change, want := range unsound {
		_, err := decode([]byte(strings.Replace(sound, change[0], change[1], 1)))
		assert.ErrorIs(t, err, want, "%q", change)
	}
}

// FuzzDecode checks that any bytes are refused for a known reason, or give a
// record that can be saved again as it is and whose owner stays in its folder.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(sound))
	for change := range unsound {
		f.Add([]byte(strings.Replace(sound, change[0], change[1], 1)))
	}
	fixtures, err := filepath.Glob("../../testdata/v1/workspaces/*/chats/*/*/" + recordName)
	require.NoError(f, err)
	for _, path := range fixtures {
		data, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		record, err := decode(data)
		if err != nil {
			require.Regexp(t, "^("+errDamaged.Error()+"|"+errNewer.Error()+")", err.Error())
			return
		}
		require.Equal(t, filepath.FromSlash("/owners"), filepath.Dir(filepath.Join(filepath.FromSlash("/owners"), record.Owner)))
		saved, err := json.Marshal(record)
		require.NoError(t, err)
		again, err := decode(saved)
		require.NoError(t, err)
		resaved, err := json.Marshal(again)
		require.NoError(t, err)
		require.Equal(t, string(saved), string(resaved))
	})
}
