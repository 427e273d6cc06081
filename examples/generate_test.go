package main

import (
	"os"
	"strings"
	"testing"
)

func TestCommittedTablesMatchTheRule(t *testing.T) {
	for name, want := range tables() {
		got, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is out of date: run go generate ./examples", name)
		}
	}
}
