package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
)

// file is a model as it is stored.
type file struct {
	*Model
	Checksum string `json:"checksum"`
}

// Marshal returns m's file.
func (m *Model) Marshal() ([]byte, error) {
	checksum, err := m.checksum()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(file{m, checksum})
	return append(data, '\n'), err
}

// Parse reads a model file, and refuses one that is damaged, inconsistent or too new.
func Parse(data []byte) (*Model, error) {
	stored := file{Model: &Model{}}
	// A field of the wrong type does not stop decoding, so a newer file's version is still read.
	err := json.Unmarshal(data, &stored)
	switch {
	case stored.Format > Format:
		return nil, fmt.Errorf("the model has format %d, and this mostnet reads up to format %d; upgrade mostnet", stored.Format, Format)
	case err != nil:
		return nil, fmt.Errorf("not a mostnet model, or a damaged one: %w", err)
	case stored.Format < 1:
		return nil, errors.New("not a mostnet model: it has no format version")
	}
	if err := stored.Validate(); err != nil {
		return nil, fmt.Errorf("the model is damaged: %w", err)
	}
	if checksum, err := stored.checksum(); err != nil || checksum != stored.Checksum {
		return nil, errors.New("the model is damaged: its weights or columns have changed since it was saved")
	}
	return stored.Model, nil
}

// checksum covers all that decides an answer. It is taken from the values and
// not the file's bytes, so reformatting the JSON does no harm.
func (m *Model) checksum() (string, error) {
	hash := sha256.New()
	out := json.NewEncoder(hash)
	if err := errors.Join(out.Encode(m.Transform), out.Encode(m.Targets), out.Encode(m.Networks)); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
