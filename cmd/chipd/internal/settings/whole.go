package settings

// Whole returns the edit that gives a file its whole text. It is for a document from ParseWhole.
func Whole(text string) Edit { return Set("", text) }

// IsWhole reports whether the edit is one that Whole returns.
func (e Edit) IsWhole() bool { return e.Path == "" }

// ParseWhole reads a file of any format, whose text is its only value.
func ParseWhole(data []byte) *Document {
	d := &Document{syntax: wholeSyntax{}, text: string(data)}
	d.values, _ = d.syntax.decode(d.text) // any text is valid
	return d
}

// wholeSyntax has no lists, so the methods for them are never called.
type wholeSyntax struct{ syntax }

func (wholeSyntax) decode(text string) (map[string]any, error) {
	if text == "" {
		return nil, nil
	}
	return map[string]any{"": text}, nil
}

func (wholeSyntax) set(_ string, _ []string, value any) string {
	text, _ := value.(string)
	return text
}

func (wholeSyntax) remove(string, []string) string { return "" }
