package parquet

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// mostLZ4Growth is the most bytes that one byte of LZ4 can stand for.
const mostLZ4Growth = 255

// checkLZ4 unpacks each page of an LZ4_RAW chunk once. The library takes a damaged
// page for one that needs more room, and doubles its buffer until memory runs out.
func checkLZ4(data *io.SectionReader, chunk *format.ColumnMetaData) error {
	pages := bufio.NewReader(io.NewSectionReader(data, cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset), chunk.TotalCompressedSize))
	headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages))
	var packed, unpacked []byte
	for {
		if _, err := pages.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		var header format.PageHeader
		if err := headers.Decode(&header); err != nil {
			return err
		}
		size, fullSize := int(header.CompressedPageSize), int(header.UncompressedPageSize)
		if int64(size) > data.Size() || fullSize > mostLZ4Growth*size {
			return errors.New("a page has an impossible size")
		}
		packed, unpacked = slices.Grow(packed[:0], size)[:size], slices.Grow(unpacked[:0], fullSize)[:fullSize]
		if _, err := io.ReadFull(pages, packed); err != nil {
			return err
		}
		if page, ok := header.DataPageHeaderV2.Get(); ok {
			if compressed, stated := page.IsCompressed.Get(); stated && !compressed {
				continue
			}
			packed = packed[page.RepetitionLevelsByteLength+page.DefinitionLevelsByteLength:]
		}
		if _, err := lz4.UncompressBlock(packed, unpacked); err != nil {
			return err
		}
	}
}
