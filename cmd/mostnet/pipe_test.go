package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// This is what "mostnet train ... | head -1" does.
func TestTrainingIntoAClosedPipeLeavesOnlyTheModel(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	folder := t.TempDir()
	command := exec.CommandContext(t.Context(), "mostnet", "train", "../../examples/pumps.csv", "--target", "state", "-o", filepath.Join(folder, "model.json"))
	command.Stdout = writer
	ending := command.Run()
	if files, err := os.ReadDir(folder); err != nil || len(files) != 1 || files[0].Name() != "model.json" {
		t.Errorf("the folder holds %v (%v), and the run ended with %v", files, err, ending)
	}
}
