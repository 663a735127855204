package proc

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"sweeptui/resources"
)

func TestAMappedFileIsNoMemory(t *testing.T) {
	const size = 64 * resources.MiB
	file, err := os.Create(filepath.Join(t.TempDir(), "data"))
	var disk unix.Statfs_t
	if err != nil || file.Truncate(int64(size)) != nil || unix.Statfs(file.Name(), &disk) != nil || disk.Type == unix.TMPFS_MAGIC {
		t.Skip("needs a file on a disk")
	}
	defer file.Close()
	growth := func(fd, protection, flags int) (alone, inTree resources.Bytes) {
		alone, inTree = privateMemory(os.Getpid()), proportionalMemory(os.Getpid())
		pages, err := syscall.Mmap(fd, 0, int(size), protection, flags|syscall.MAP_POPULATE)
		if err != nil {
			t.Fatal(err)
		}
		defer syscall.Munmap(pages)
		return privateMemory(os.Getpid()) - alone, proportionalMemory(os.Getpid()) - inTree
	}
	if alone, inTree := growth(int(file.Fd()), syscall.PROT_READ, syscall.MAP_SHARED); max(alone, inTree) > size/2 {
		t.Errorf("a mapped file counts as %v, and as %v in a tree", alone, inTree)
	}
	if alone, inTree := growth(-1, syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON); min(alone, inTree) < size/2 {
		t.Errorf("real memory counts as %v, and as %v in a tree", alone, inTree)
	}
}
