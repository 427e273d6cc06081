package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mostnet/mostnet/internal/unpack"
	"github.com/mostnet/mostnet/internal/words"
)

var (
	errEmpty   = errors.New("the file is empty")
	errNotUTF8 = errors.New("the text is not UTF-8; name its encoding, for example with table.Options.Encoding windows-1252")
	errBinary  = errors.New("this is not text; if it is UTF-16 with no byte-order mark, set table.Options.Encoding to utf-16le")
)

// An input is a file's bytes, on their way through unpacking and decoding.
type input struct {
	file     *io.SectionReader // nil unless the stream is a regular file
	raw      counter
	unpacked *counter // nil unless the file is gzipped
	closers  []io.Closer
}

// A counter counts the bytes read through it.
type counter struct {
	reader io.Reader
	count  int64
	packed *counter // if set, count is held to the limit on unpacking
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	c.count += int64(n)
	if c.packed == nil {
		return n, err
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return n, damagedGzip(err)
	}
	if tooLarge := unpack.Check(c.packed.count, c.count); tooLarge != nil {
		return n, tooLarge
	}
	return n, err
}

func damagedGzip(err error) error {
	// Not wrapped: an io.EOF inside must not pass for the end of the data.
	return errors.New("the gzip data is damaged or cut short: " + err.Error())
}

func newInput(stream io.Reader) *input {
	in := &input{raw: counter{reader: stream}}
	if file, ok := stream.(*os.File); ok {
		info, statErr := file.Stat()
		start, seekErr := file.Seek(0, io.SeekCurrent)
		if statErr == nil && seekErr == nil && info.Mode().IsRegular() {
			in.file = io.NewSectionReader(file, start, info.Size()-start)
		}
	}
	return in
}

// shareAt is the part of the file that so many bytes of text make up, or 0 if unknown.
func (in *input) shareAt(textBytes int64) float64 {
	if in.file == nil || in.file.Size() == 0 {
		return 0
	}
	share := float64(textBytes) / float64(in.file.Size())
	if in.unpacked != nil {
		share *= float64(in.raw.count) / float64(in.unpacked.count)
	}
	return share
}

func (in *input) close() error {
	var err error
	for _, closer := range in.closers {
		err = errors.Join(err, closer.Close())
	}
	in.closers = nil
	return err
}

// headSize is how much of a file is looked at to recognise its format.
const headSize = 32 << 10

// peek buffers a stream and returns its start.
func peek(stream io.Reader) (*bufio.Reader, []byte, error) {
	buffered := bufio.NewReaderSize(stream, headSize)
	head, err := buffered.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffered, head, err
}

// open recognises the format by content.
func (in *input) open(name string, o Options) (batcher, error) {
	stream, head, err := peek(&in.raw)
	if err == nil && bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(stream); err != nil {
			return nil, damagedGzip(err)
		}
		in.unpacked = &counter{reader: unzipped, packed: &in.raw}
		stream, head, err = peek(in.unpacked)
	}
	if err != nil {
		return nil, err
	}
	for _, format := range o.Formats {
		if bytes.HasPrefix(head, []byte(format.Magic)) && !isOpenDocument(head) {
			return in.openFormat(format, stream, name, o)
		}
	}
	if err := refuseForeign(head); err != nil {
		return nil, err
	}
	return in.openText(stream, name, o)
}

func (in *input) openFormat(format Format, stream io.Reader, name string, o Options) (batcher, error) {
	data := in.file
	if data == nil || in.unpacked != nil {
		// These formats keep their index at the end, so a stream has to be held whole.
		whole, err := io.ReadAll(stream)
		if err != nil {
			return nil, err
		}
		data = io.NewSectionReader(bytes.NewReader(whole), 0, int64(len(whole)))
	}
	if format.OpenColumns != nil {
		source, err := format.OpenColumns(data, o)
		if err != nil {
			return nil, err
		}
		in.closers = append(in.closers, source)
		return newColumnBatcher(source, name)
	}
	source, err := format.Open(data, o)
	if err != nil {
		return nil, err
	}
	in.closers = append(in.closers, source)
	return newSourceBatcher(source, name, o)
}

func (in *input) openText(stream io.Reader, name string, o Options) (batcher, error) {
	var decoder transform.Transformer = transform.Nop
	if o.Encoding != "" {
		encoding, err := htmlindex.Get(strings.Replace(strings.ToLower(o.Encoding), "latin-", "latin", 1))
		if err != nil {
			return nil, fmt.Errorf("the encoding %s is not known; try windows-1252, utf-16le or shift_jis", words.Quote(o.Encoding))
		}
		if encoding != unicode.UTF8 { // whose decoder would hide bad bytes
			decoder = encoding.NewDecoder()
		}
	}
	text, head, err := peek(transform.NewReader(stream, unicode.BOMOverride(decoder)))
	switch {
	case err != nil:
		return nil, err
	case bytes.Count(head, []byte{0}) > len(head)/8:
		return nil, errBinary
	case o.Separator == 0 && looksLikeJSON(head):
		return newJSONBatcher(text, name, in), nil
	case o.Separator == 0 && looksLikeARFF(head):
		return newARFFBatcher(text, name)
	}
	return newDelimitedBatcher(text, head, name, o, in)
}

func isOpenDocument(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) && bytes.Contains(head[:min(len(head), 128)], []byte("opendocument"))
}

// refuseForeign names formats that would otherwise be misread as text.
func refuseForeign(head []byte) error {
	if isOpenDocument(head) {
		return errors.New("OpenDocument (.ods) files are not supported; save it as .xlsx or CSV")
	}
	for _, foreign := range [...]struct{ magic, complaint string }{
		{"PK\x03\x04", "this is an Excel workbook or another zip file, which this program does not read; save it as CSV, or add xlsx.Format to table.Options.Formats"},
		{"PAR1\x15", "this is a Parquet file, which this program does not read; save it as CSV, or add parquet.Format to table.Options.Formats"},
		{"\xd0\xcf\x11\xe0", "old (.xls) and password-protected Excel files are not supported; save it as .xlsx, with no password, or as CSV"},
		{"\x28\xb5\x2f\xfd", "zstd files are not supported; unpack it first"},
		{"\xfd7zXZ", "xz files are not supported; unpack it first"},
		{"BZh91AY", "bzip2 files are not supported; unpack it first"},
		{"\x1f\x8b", "the file is gzipped twice; unpack it first"},
		{"ARROW1\x00", "Arrow and Feather files are not supported; save it as Parquet or CSV"},
		{"SQLite format 3\x00", "SQLite databases are not supported; export the table as CSV"},
		{"%PDF-", "this is a PDF document, not a table"},
		{"<?xml ", "XML is not supported; save it as CSV"},
		{"<!DOCTYPE ", "this is a web page, not a table"},
		{"<!doctype ", "this is a web page, not a table"},
	} {
		if bytes.HasPrefix(head, []byte(foreign.magic)) {
			return errors.New(foreign.complaint)
		}
	}
	return nil
}
