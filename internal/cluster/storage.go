package cluster

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// errMaxBytesRequired is how an account with max_bytes_required refuses a stream of no stated size.
var errMaxBytesRequired = &jetstream.APIError{ErrorCode: 10113}

const (
	queueBytes      = 64 << 20
	firstStoreBytes = 4 << 20
	fewestBytes     = 1 << 20
)

// createSized makes a stream with no size if the account allows that, since a size is
// reserved whether or not it is used. Otherwise it asks for less and less until it is given some.
func createSized(wanted int64, create func(maxBytes int64) error) error {
	err := create(0)
	if !errors.Is(err, errMaxBytesRequired) {
		return err
	}
	for ; wanted >= fewestBytes; wanted /= 4 {
		err = create(wanted)
		if _, refused := errors.AsType[*jetstream.APIError](err); !refused {
			break
		}
	}
	return err
}

// makeRoom enlarges a run's object store, if it has a size, to take so many more bytes.
func (l *link) makeRoom(ctx context.Context, store jetstream.ObjectStore, bytes int) error {
	status, err := store.Status(ctx)
	bucket, ok := status.(*jetstream.ObjectBucketStatus)
	if err != nil || !ok {
		return err
	}
	stream := bucket.StreamInfo()
	needed := int64(stream.State.Bytes) + int64(bytes+bytes/8) // the server adds a little to each piece
	if config := stream.Config; config.MaxBytes > 0 && config.MaxBytes < needed+fewestBytes/2 {
		config.MaxBytes = needed + firstStoreBytes // with room for others who write at the same time
		_, err = l.stream.UpdateStream(ctx, config)
	}
	return err
}
