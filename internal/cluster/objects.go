package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/mostnet/mostnet/internal/wire"
)

// slowestDownload, in bytes a second, sets the time allowed for an object.
// Without a deadline of ours, nats.go gives the largest only one request's time.
const slowestDownload = 100_000

// pieceSize is the most that one message carries. A server refuses any over its
// max_payload, which is 1 MiB unless configured.
func (l *link) pieceSize() int {
	return int(min(128<<10, l.conn.MaxPayload()/2))
}

func (l *link) putObject(ctx context.Context, run runID, name string, content []byte) error {
	store, err := l.stream.ObjectStore(ctx, run.bucket())
	if err != nil {
		return err
	}
	if err := l.makeRoom(ctx, store, len(content)); err != nil {
		return err
	}
	meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(l.pieceSize())}}
	_, err = abandonable(ctx, func() (*jetstream.ObjectInfo, error) { return store.Put(ctx, meta, bytes.NewReader(content)) })
	return err
}

func (l *link) findObject(ctx context.Context, run runID, name string) (jetstream.ObjectStore, *jetstream.ObjectInfo, error) {
	store, err := l.stream.ObjectStore(ctx, run.bucket())
	if err != nil {
		return nil, nil, err
	}
	info, err := store.GetInfo(ctx, name)
	return store, info, err
}

func (l *link) getObject(ctx context.Context, run runID, name string) ([]byte, error) {
	store, info, err := l.findObject(ctx, run, name)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+time.Duration(info.Size/slowestDownload)*time.Second)
	defer cancel()
	return abandonable(ctx, func() ([]byte, error) { return store.GetBytes(ctx, name) })
}

// pack wraps an encoded value, by way of the object store if it is large.
func (l *link) pack(ctx context.Context, run runID, content []byte) (parcel, error) {
	if len(content) <= l.pieceSize() {
		return parcel{Inline: content}, nil
	}
	name := rand.Text()
	return parcel{Object: name}, l.putObject(ctx, run, name, content)
}

func unpack[T any](ctx context.Context, l *link, run runID, p parcel) (value T, err error) {
	if p.Object != "" {
		if p.Inline, err = l.getObject(ctx, run, p.Object); err != nil {
			return value, err
		}
	}
	return wire.Decode[T](p.Inline)
}

// discard frees a used parcel's object. One that stays goes with the run's store.
func (l *link) discard(ctx context.Context, run runID, p parcel) {
	if p.Object == "" {
		return
	}
	if store, err := l.stream.ObjectStore(ctx, run.bucket()); err == nil {
		_ = store.Delete(ctx, p.Object)
	}
}
