// Checks a checkpoint or a proof with Go's sumdb packages, which share no code with meshledger.
//
//	sumdb KEY CHECKPOINT EVENTS.jsonl
//	sumdb KEY CHECKPOINT --extends CONSISTENCY
//	sumdb KEY PROOF
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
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

func open(signed []byte) (origin string, tree tlog.Tree) {
	opened := must(note.Open(signed, note.VerifierList(must(note.NewVerifier(os.Args[1])))))
	origin, body, _ := strings.Cut(opened.Text, "\n")
	// ParseTree knows only the origin of Go's own log.
	return origin, must(tlog.ParseTree([]byte("go.sum database tree\n" + body)))
}

func checkProof(file []byte) {
	var proof struct {
		Checkpoint string
		Events     []struct {
			Index     int64
			Bytes     []byte
			Inclusion tlog.RecordProof
		}
	}
	must(0, json.Unmarshal(file, &proof))
	_, tree := open([]byte(proof.Checkpoint))
	for _, event := range proof.Events {
		leaf := tlog.RecordHash(event.Bytes)
		must(0, tlog.CheckRecord(event.Inclusion, tree.N, tree.Hash, event.Index, leaf))
	}
	fmt.Println(len(proof.Events), "of", tree.N)
}

func checkConsistency(tree tlog.Tree, file []byte) {
	lines := strings.Split(strings.TrimSpace(string(file)), "\n")
	for _, line := range lines {
		words := strings.Fields(line)
		var hashes []tlog.Hash
		for _, word := range words[1:] {
			hashes = append(hashes, must(tlog.ParseHash(word)))
		}
		size := must(strconv.ParseInt(words[0], 10, 64))
		must(0, tlog.CheckTree(hashes[1:], tree.N, tree.Hash, size, hashes[0]))
	}
	fmt.Println(len(lines), "earlier trees")
}

func main() {
	file := must(os.ReadFile(os.Args[2]))
	if len(os.Args) == 3 {
		checkProof(file)
		return
	}
	origin, tree := open(file)
	if os.Args[3] == "--extends" {
		checkConsistency(tree, must(os.ReadFile(os.Args[4])))
		return
	}
	if rootOf(must(os.Open(os.Args[3])), tree.N) != tree.Hash {
		log.Fatal("the events have another root")
	}
	fmt.Println(origin, tree.N)
}
