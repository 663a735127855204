package ledger

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Each sweep has one file in the ledger, which only its runner writes. The runner
// keeps the file locked, so a file without a lock is that of a dead runner.
const entrySuffix = ".sweep"

// board is this sweep's file.
type board struct {
	name string
	// file is nil until the first post.
	file *os.File
	path string
	// posted is the entry as it was last written.
	posted []byte
	closed bool
}

func newBoard() *board { return &board{name: strings.ToLower(rand.Text()[:12]) + entrySuffix} }

// post replaces the entry, and makes the file if there is none.
func (b *board) post(e entry) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	// A reader may meet a write half done, which the checksum gives away. What
	// follows the line is left over from longer entries.
	b.posted = fmt.Appendf(b.posted[:0], "%s %s\n", checksum(data), data)
	if b.file == nil {
		return b.create()
	}
	_, err = b.file.WriteAt(b.posted, 0)
	return err
}

func checksum(data []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data)) }

// create gives the file its name only once it is locked and written.
func (b *board) create() error {
	if b.closed {
		return os.ErrClosed
	}
	file, err := openFile(b.name + ".new")
	if err != nil {
		return err
	}
	path := strings.TrimSuffix(file.Name(), ".new")
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		_, err = file.WriteAt(b.posted, 0)
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()), file.Close())
	}
	b.file, b.path = file, path
	return nil
}

// others returns the other sweeps' entries. If this sweep's file has been
// cleaned away, it is put back first.
func (b *board) others() []entry {
	folder := filepath.Dir(b.path)
	names := entryNames(folder)
	if !slices.Contains(names, b.name) {
		b.remove()
		if b.create() != nil {
			return nil
		}
		folder = filepath.Dir(b.path)
		names = entryNames(folder)
	}
	var entries []entry
	for _, name := range names {
		if name == b.name {
			continue
		}
		e, err := readEntry(filepath.Join(folder, name))
		if err == nil {
			entries = append(entries, e)
		} else if errors.Is(err, errRunnerDead) {
			_ = os.Remove(filepath.Join(folder, name)) // another sweep may have been quicker
		}
	}
	return entries
}

// follow moves the file if the ledger is now kept elsewhere, or was cleaned away.
func (b *board) follow() {
	if _, err := os.Stat(filepath.Join(Dir(), b.name)); err != nil {
		b.remove()
		_ = b.create() // the sweep goes on alone, and tries again
	}
}

func (b *board) close() {
	b.remove()
	b.closed = true
}

func (b *board) remove() {
	if b.file != nil {
		_ = os.Remove(b.path) // once unlocked, the file counts for nothing
		b.file.Close()
		b.file = nil
	}
}

func entryNames(folder string) []string {
	dir, err := os.OpenFile(folder, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // a folder that is being removed has none
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, entrySuffix) })
}

var errRunnerDead = errors.New("its runner is dead")

func readEntry(path string) (entry, error) {
	e := entry{File: filepath.Base(path)}
	file, err := os.Open(path)
	if err != nil {
		return e, err
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil {
		return e, errRunnerDead
	}
	const mostAttempts = 20
	for range mostAttempts {
		content, err := os.ReadFile(path)
		if err != nil {
			return e, err
		}
		line, _, _ := bytes.Cut(content, []byte("\n"))
		if sum, data, _ := bytes.Cut(line, []byte(" ")); string(sum) == checksum(data) {
			return e, json.Unmarshal(data, &e)
		}
		time.Sleep(time.Millisecond)
	}
	return e, fmt.Errorf("%s is damaged", path)
}
