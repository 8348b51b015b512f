package extract

import (
	"cmp"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// pageNotes returns a line for each comment and each filled field of a page.
// These are often the only words in a PDF that its owner wrote.
func pageNotes(engine pdfium.Pdfium, page requests.Page) (string, error) {
	count, err := engine.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return "", err
	}
	var lines strings.Builder
	for i := range count.Count {
		opened, err := engine.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue // A broken annotation has no words to give.
		}
		if caption, text := note(engine, opened.Annotation); text != "" {
			lines.WriteString("\n" + caption + ": " + text)
		}
		_, err = engine.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: opened.Annotation})
		if err != nil {
			return "", err
		}
	}
	return lines.String(), nil
}

func note(engine pdfium.Pdfium, annotation references.FPDF_ANNOTATION) (caption, text string) {
	value := func(key string) string {
		request := requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: key}
		got, err := engine.FPDFAnnot_GetStringValue(&request)
		if err != nil {
			return ""
		}
		return strings.Join(strings.Fields(got.Value), " ")
	}
	kind, err := engine.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: annotation})
	if err != nil || kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_LINK || kind.Subtype == enums.FPDF_ANNOT_SUBTYPE_POPUP {
		return "", ""
	}
	if kind.Subtype != enums.FPDF_ANNOT_SUBTYPE_WIDGET {
		return "Comment", value("Contents")
	}
	if text = value("V"); text == "Off" { // This is a box that is not ticked.
		return "", ""
	}
	return cmp.Or(value("TU"), value("T"), "Field"), text
}
