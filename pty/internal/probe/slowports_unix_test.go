//go:build unix

package probe

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSlowSearchForPortsHoldsUpNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ports slowPorts
		searches := 0
		search := func() []int {
			searches++
			time.Sleep(2 * time.Second)
			return []int{3000}
		}
		began := time.Now()

		assert.Empty(t, ports.ask(search))
		assert.Equal(t, portPatience, time.Since(began))

		time.Sleep(2 * time.Second)
		assert.Equal(t, []int{3000}, ports.ask(search))
		assert.Equal(t, []int{3000}, ports.ask(search))
		assert.Equal(t, 1, searches)
	})
}
