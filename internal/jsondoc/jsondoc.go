// Package jsondoc writes the JSON documents that programs read from chanlun.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
)

// Write prints document, which must encode as an object, with "format": 1 as its first field.
// Fields may be added within a format, and none is removed or changed.
func Write(w io.Writer, document any) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	head := "{\n  \"format\": 1,"
	if body.Len() == len("{}\n") {
		head = "{\"format\": 1"
	}
	_, err := io.Copy(w, io.MultiReader(strings.NewReader(head), bytes.NewReader(body.Bytes()[1:])))
	return err
}
