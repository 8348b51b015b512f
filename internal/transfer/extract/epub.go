package extract

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"mycelium/internal/memory"
)

// epubContainer is the file of an EPUB that says where its table of parts is.
const epubContainer = "META-INF/container.xml"

// An epubPackage is a book's table of parts. The spine gives their reading order.
type epubPackage struct {
	Titles []string `xml:"metadata>title"`
	Items  []struct {
		ID        string `xml:"id,attr"`
		Href      string `xml:"href,attr"`
		MediaType string `xml:"media-type,attr"`
	} `xml:"manifest>item"`
	Spine []struct {
		ID string `xml:"idref,attr"`
	} `xml:"spine>itemref"`
}

func readEPUB(ctx context.Context, data []byte) (Document, error) {
	archive, err := openArchive(ctx, data)
	if err != nil {
		return Document{}, err
	}
	var container struct {
		Roots []struct {
			Path string `xml:"full-path,attr"`
		} `xml:"rootfiles>rootfile"`
	}
	if err := archive.decode(epubContainer, &container); err != nil {
		return Document{}, err
	}
	if len(container.Roots) == 0 {
		return Document{}, damaged(EPUB)
	}
	var book epubPackage
	if err := archive.decode(container.Roots[0].Path, &book); err != nil {
		return Document{}, err
	}
	locked, err := encryptedFiles(archive)
	if err != nil {
		return Document{}, err
	}
	var text htmlPage
	for _, name := range book.chapters(path.Dir(container.Roots[0].Path)) {
		if locked[name] {
			return Document{}, memory.Errorf(memory.Unsupported, "is locked by its seller (DRM); use an unlocked copy")
		}
		err := archive.read(name, func(r io.Reader) error {
			chapter, err := io.ReadAll(r)
			if err != nil {
				return err
			}
			text.depth, text.quotes, text.inPre, text.inTitle = 0, 0, false, false
			text.separate(paragraphBreak)
			return text.read(cancellableReader{ctx, decodeHTML(chapter)})
		})
		if err != nil {
			return Document{}, err
		}
	}
	var title writer
	if len(book.Titles) > 0 {
		title.words(book.Titles[0])
	}
	return Document{Title: title.String(), Text: text.String()}, nil
}

// chapters returns the names of the book's HTML files in reading order. Its links start from folder.
func (p *epubPackage) chapters(folder string) []string {
	files := map[string]string{}
	for _, item := range p.Items {
		if strings.Contains(item.MediaType, "html") {
			files[item.ID] = path.Join(folder, unescapePath(item.Href))
		}
	}
	var names []string
	for _, entry := range p.Spine {
		if name, ok := files[entry.ID]; ok {
			names = append(names, name)
			delete(files, entry.ID)
		}
	}
	return names
}

// encryptedFiles returns the names of the files that cannot be read. In a book without DRM these are only fonts.
func encryptedFiles(archive *archive) (map[string]bool, error) {
	var list struct {
		Files []struct {
			URI string `xml:"URI,attr"`
		} `xml:"EncryptedData>CipherData>CipherReference"`
	}
	if err := archive.decode("META-INF/encryption.xml", &list); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := map[string]bool{}
	for _, file := range list.Files {
		names[unescapePath(file.URI)] = true
	}
	return names, nil
}

func unescapePath(link string) string {
	if name, err := url.PathUnescape(link); err == nil {
		return name
	}
	return link
}
