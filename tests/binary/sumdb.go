// Checks a checkpoint with Go's sumdb packages, which share no code with meshledger.
//
//	sumdb KEY CHECKPOINT EVENTS.jsonl
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// rootOf returns the Merkle root of the first events of an export.
func rootOf(events io.Reader, size int64) tlog.Hash {
	var stored []tlog.Hash
	read := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return
	})
	lines := json.NewDecoder(events)
	for position := int64(0); position < size; position++ {
		var event struct{ Bytes []byte }
		must(0, lines.Decode(&event))
		stored = append(stored, must(tlog.StoredHashes(position, event.Bytes, read))...)
	}
	return must(tlog.TreeHash(size, read))
}

func main() {
	verifier := must(note.NewVerifier(os.Args[1]))
	opened := must(note.Open(must(os.ReadFile(os.Args[2])), note.VerifierList(verifier)))
	origin, body, _ := strings.Cut(opened.Text, "\n")
	// ParseTree knows only the origin of Go's own log.
	tree := must(tlog.ParseTree([]byte("go.sum database tree\n" + body)))
	if rootOf(must(os.Open(os.Args[3])), tree.N) != tree.Hash {
		log.Fatal("the events have another root")
	}
	fmt.Println(origin, tree.N)
}
