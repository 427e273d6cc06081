package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/mostnet/mostnet/internal/unpack"
	"github.com/mostnet/mostnet/internal/words"
)

var errNotWorkbook = errors.New("this is a zip file but not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")

func damaged(err error) error {
	return errors.New("the workbook is damaged or cut short: " + err.Error())
}

// A workbook is what its sheets share.
type workbook struct {
	size          int64
	parts         map[string]*zip.File // by partKey
	tabs          []tab
	texts         []string // the shared strings
	styles        styles
	needsCalcs    bool // its writer asked for every formula to be worked out on opening
	zeroIsUnsaved bool // and no formula saved anything but 0
}

// A tab is a sheet as the workbook lists it.
type tab struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
	part  string
}

func (t tab) isHidden() bool { return t.State == "hidden" || t.State == "veryHidden" }

func partKey(name string) string {
	return path.Join("/", strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

func openWorkbook(data *io.SectionReader) (*workbook, error) {
	archive, err := zip.NewReader(data, data.Size())
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{size: data.Size(), parts: map[string]*zip.File{}}
	unpacked := int64(0)
	for _, part := range archive.File {
		w.parts[partKey(part.Name)] = part
		unpacked += int64(min(part.UncompressedSize64, math.MaxInt64/2))
		if err := unpack.Check(w.size, unpacked); err != nil {
			return nil, err
		}
	}
	links, err := w.links("/")
	if err != nil {
		return nil, damaged(err)
	}
	main := partKey(cmp.Or(links.byType["officeDocument"], "xl/workbook.xml"))
	if w.parts[main] == nil || path.Ext(main) != ".xml" {
		return nil, errNotWorkbook
	}
	if err := w.load(main); err != nil {
		return nil, damaged(err)
	}
	if len(w.tabs) == 0 {
		return nil, errNotWorkbook
	}
	return w, nil
}

// links are the parts that one part refers to.
type links struct{ byID, byType map[string]string }

// links reads the relationships of a part, or with "/" those of the whole package.
func (w *workbook) links(from string) (links, error) {
	var listed struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	found := links{map[string]string{}, map[string]string{}}
	folder, name := path.Split(from)
	list := folder + "_rels/" + name + ".rels"
	if w.parts[list] == nil {
		return found, nil
	}
	err := w.decode(list, &listed)
	for _, link := range listed.All {
		if !path.IsAbs(link.Target) {
			link.Target = path.Join(folder, link.Target)
		}
		found.byID[link.ID], found.byType[path.Base(link.Type)] = link.Target, link.Target
	}
	return found, err
}

func (w *workbook) load(main string) error {
	var book struct {
		Tabs       []tab `xml:"sheets>sheet"`
		Properties struct {
			Is1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
	}
	links, err := w.links(main)
	if err := errors.Join(err, w.decode(main, &book)); err != nil {
		return err
	}
	folder := path.Dir(main)
	w.tabs, w.needsCalcs = book.Tabs, book.Calculation.OnLoad
	for i, t := range w.tabs {
		w.tabs[i].part = links.byID[t.Link]
	}
	var formats styleSheet
	if part := cmp.Or(links.byType["styles"], folder+"/styles.xml"); w.parts[partKey(part)] != nil {
		if err := w.decode(part, &formats); err != nil {
			return err
		}
	}
	w.styles = newStyles(formats, book.Properties.Is1904)
	if part := cmp.Or(links.byType["sharedStrings"], folder+"/sharedStrings.xml"); w.parts[partKey(part)] != nil {
		return w.loadTexts(part)
	}
	return nil
}

// An xmlPart is one file of the archive, open for decoding.
type xmlPart struct {
	*xml.Decoder
	io.ReadCloser
}

func (w *workbook) open(name string) (xmlPart, error) {
	part := w.parts[partKey(name)]
	if part == nil {
		return xmlPart{}, fmt.Errorf("it has no part %s", words.Quote(name))
	}
	text, err := part.Open()
	if err != nil {
		return xmlPart{}, err
	}
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader = charset.NewReaderLabel
	return xmlPart{decoder, text}, nil
}

func (w *workbook) decode(name string, into any) error {
	part, err := w.open(name)
	if err != nil {
		return err
	}
	return errors.Join(part.Decode(into), part.Close())
}

func (w *workbook) loadTexts(name string) error {
	part, err := w.open(name)
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }()
	var item content
	for {
		token, err := part.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			if err := item.read(part.Decoder, "si"); err != nil {
				return err
			}
			w.texts = append(w.texts, unescape(string(item.text)))
		}
	}
}
