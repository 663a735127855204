package workspace

import "os"

// macOS has no leases, so no file is guarded there.

func lease(*os.File) bool    { return false }
func isWanted(*os.File) bool { return false }
func heldUp() [][]byte       { return nil }
