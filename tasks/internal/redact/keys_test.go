package redact

import (
	"fmt"
	"strings"
	"testing"
)

func begin(kind string) string { return "-----BEGIN " + kind + " PRIVATE" + " KEY-----" }
func end(kind string) string   { return "-----END " + kind + " PRIVATE" + " KEY-----" }

func keyLines() []string {
	return []string{begin("RSA"), random(64), random(30) + "+/" + random(32), "aB3+xw==", end("RSA")}
}

func TestKeyBlocksAreMaskedLineByLine(t *testing.T) {
	masked := []string{begin("RSA"), Mask, Mask, Mask, end("RSA")}
	for _, format := range []string{
		"%[2]s", "    %[2]s", "-%[2]s", "%6d\t%s", "id_rsa:%d:%s", "web-1  | %[2]s", `  "%[2]s\n" +`, "'%[2]s',", "%[2]s\r",
	} {
		layOut := func(lines []string) (text string) {
			for i, line := range lines {
				text += fmt.Sprintf(format, 8+i, line) + "\n"
			}
			return text + random(64)
		}
		assertMasks(t, New(nil), layOut(masked), layOut(keyLines()))
	}
}

func TestKeyOnOneLineIsMasked(t *testing.T) {
	for _, newline := range []string{`\n`, `\\r\\n`, " ", ""} {
		text := `{"key": "` + strings.Join(keyLines(), newline) + `", "id": 7}` + "\n" + random(64)
		assertMasks(t, New(nil), `{"key": "`+begin("RSA")+Mask+end("RSA")+`", "id": 7}`+"\n"+random(64), text)
	}
	assertMasks(t, New(nil), begin("EC")+Mask+`..." is invalid`, begin("EC")+`\n`+random(64)+`\nMII..." is invalid`)
}

func TestKeyWithHeadersIsMasked(t *testing.T) {
	for _, opening := range []string{
		begin("RSA") + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC\n\n",
		"-----BEGIN PGP PRIVATE" + " KEY BLOCK-----\nComment: test\n\n",
		"---- BEGIN SSH2 ENCRYPTED PRIVATE" + " KEY ----\n",
	} {
		assertMasks(t, New(nil), opening+Mask+"\n"+Mask+end("X"), opening+random(70)+"\n"+random(20)+end("X"))
	}
}

func TestUnterminatedKeyHidesNoOtherOutput(t *testing.T) {
	for _, rest := range []string{
		"done", "PASS", "Done", "line10\nline11", "error: could not load the key",
		"3f68c9b1d0a24c7e9b8f5a6d4e3c2b1a09876543", "/Users/me/projects/something/quite/long/indeed/here",
		"1\n2\n3\n4\n5\n" + random(64),
	} {
		assertMasks(t, New(nil), begin("EC")+"\n"+rest, begin("EC")+"\n"+rest)
		assertMasks(t, New(nil), begin("EC")+"\n"+Mask+"\n"+rest, begin("EC")+"\n"+random(64)+"\n"+rest)
	}
	text := "expected " + begin("EC") + " or " + begin("RSA") + " ... " + end("RSA")
	assertMasks(t, New(nil), text, text)
}
