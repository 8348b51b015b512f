package importer

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"io"
	"strings"
)

// localHeader precedes each entry's data in a zip.
type localHeader struct {
	Signature              [4]byte
	Version, Flags, Method uint16
	Modified, CRC          uint32
	Compressed, Size       uint32
	NameLen, ExtraLen      uint16
}

const (
	localSignature = "PK\x03\x04"
	maxDescriptor  = 24 // bytes between one entry's data and the next header
)

// salvage scans a zip whose directory is lost, as after a broken download, by
// following the entries from the start. It stops at the first it cannot pass.
//
// archive/zip refuses such a file (see TestTruncatedZipKeepsItsStart), and a
// streaming zip reader gives each entry once, where an import opens it twice.
func (s *scanner) salvage(name string, archive *io.SectionReader, limit expansion) {
	var entries []*Input
	group := fileGroup{}
	for offset := int64(0); s.ctx.Err() == nil; {
		header, entry, start, ok := readLocalHeader(archive, offset)
		if !ok || header.Flags&encryptedFlag != 0 || header.Method != zip.Store && header.Method != zip.Deflate {
			break
		}
		in, length := group.add(s.ctx, name+"/"+printable(entry), entry), archive.Size()-start
		if header.Method == zip.Deflate {
			in.Size, length = s.measureDeflate(io.NewSectionReader(archive, start, length), *limit.bytesLeft)
			in.open = func() (io.ReadCloser, error) {
				return flate.NewReader(io.NewSectionReader(archive, start, length)), nil
			}
		} else {
			if header.Flags&descriptorFlag == 0 {
				length = min(length, int64(header.Compressed))
			}
			in.setData(io.NewSectionReader(archive, start, length), length)
		}
		if !limit.take(uint64(in.Size)) {
			s.fail(name, overExpansion)
			break
		}
		if !strings.HasSuffix(entry, "/") {
			entries = append(entries, in)
		}
		offset = start + length
	}
	for _, in := range entries {
		s.add(in, limit)
	}
}

// readLocalHeader finds the header at offset, or just past a descriptor there.
// It also returns the entry's name and where its data starts.
func readLocalHeader(archive *io.SectionReader, offset int64) (header localHeader, name string, start int64, ok bool) {
	near := make([]byte, maxDescriptor+binary.Size(header))
	n, _ := archive.ReadAt(near, offset) // too few bytes fail to decode
	gap := bytes.Index(near[:n], []byte(localSignature))
	if gap < 0 {
		return header, "", 0, false
	}
	size, err := binary.Decode(near[gap:n], binary.LittleEndian, &header)
	if err != nil {
		return header, "", 0, false
	}
	offset += int64(gap + size)
	raw := make([]byte, header.NameLen)
	if _, err := archive.ReadAt(raw, offset); err != nil {
		return header, "", 0, false
	}
	start = offset + int64(header.NameLen) + int64(header.ExtraLen)
	return header, string(raw), start, start <= archive.Size()
}

// measureDeflate returns what a deflate stream expands to, up to just past
// limit, and its own length. A broken stream takes up all of data.
func (s *scanner) measureDeflate(data *io.SectionReader, limit uint64) (size, length int64) {
	// Given a ByteReader, flate reads nothing past the end of its stream.
	buffered := bufio.NewReader(&watchedReader{ctx: s.ctx, r: data, progress: func(n int) { length += int64(n) }})
	size, err := io.Copy(io.Discard, io.LimitReader(flate.NewReader(buffered), int64(limit)+1))
	if err != nil {
		return size, data.Size()
	}
	return size, length - int64(buffered.Buffered())
}
