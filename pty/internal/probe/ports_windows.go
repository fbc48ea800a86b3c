package probe

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/chipd/chipd/pty/internal/proc"
)

var getExtendedTCPTable = windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")

// tcpRows give the size of MIB_TCPROW_OWNER_PID and its IPv6 form, and where their fields are.
var tcpRows = []struct{ family, size, port, pid int }{
	{windows.AF_INET, 24, 8, 20},
	{windows.AF_INET6, 56, 20, 52},
}

// portCache keeps nothing, since the table of listeners is short.
type portCache struct{}

func (portCache) of(family []proc.Process) (ports []int) {
	for _, layout := range tcpRows {
		for row := range slices.Chunk(listeners(layout.family, layout.size), layout.size) {
			owner := int(binary.LittleEndian.Uint32(row[layout.pid:]))
			if slices.ContainsFunc(family, func(p proc.Process) bool { return p.PID == owner }) {
				ports = append(ports, int(binary.BigEndian.Uint16(row[layout.port:])))
			}
		}
	}
	return ports
}

// listeners returns the rows of the machine's listening sockets; none if it cannot.
func listeners(addressFamily, rowSize int) []byte {
	const withOwners = 3 // TCP_TABLE_OWNER_PID_LISTENER
	for size := uint32(4096); ; {
		table := make([]byte, size)
		result, _, _ := getExtendedTCPTable.Call(uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), 0, uintptr(addressFamily), withOwners, 0)
		switch windows.Errno(result) {
		case windows.ERROR_INSUFFICIENT_BUFFER: // it has set the size
		case windows.ERROR_SUCCESS:
			return table[4:][:int(binary.LittleEndian.Uint32(table))*rowSize]
		default:
			return nil
		}
	}
}
