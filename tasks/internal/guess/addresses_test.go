package guess

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLocalURLsAreFoundAsServersPrintThem(t *testing.T) {
	for text, want := range map[string]Addresses{
		"  ➜  Local:   http://localhost:5173/":                     {{"http://localhost:5173/", 5173}},
		"port 8000 (http://0.0.0.0:8000/) ...":                     {{"http://0.0.0.0:8000/", 8000}},
		"running on [http://127.0.0.1:8000].":                      {{"http://127.0.0.1:8000", 8000}},
		`{"url":"https://[::1]:8443/a?b=c"}`:                       {{"https://[::1]:8443/a?b=c", 8443}},
		"Server{url=http://app.localhost}":                         {{"http://app.localhost", 80}},
		"http://localhost:81/a, http://127.0.0.1:81/b":             {{"http://localhost:81/a", 81}},
		"http://example.com:80 ws://localhost:1 http://xlocalhost": nil,
	} {
		var found Addresses
		found.Collect([]byte(text))
		assert.Equal(t, want, found, text)
	}
}
