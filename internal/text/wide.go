package text

// DecodeForDiff returns versions of one file in a form whose lines can be compared, and a function that
// encodes that form again. UTF-16 and UTF-32 are decoded if every nonempty version has the same
// byte order mark and decodes without loss. Anything else is returned unchanged.
func DecodeForDiff(versions ...[]byte) (texts [][]byte, restore func([]byte) []byte) {
	shared := defaultCodec
	texts = make([][]byte, len(versions))
	for i, data := range versions {
		if len(data) == 0 {
			continue
		}
		codec, notice := detectBOM(data), ""
		if codec.IsWide() {
			texts[i], notice = codec.Decode(data)
		}
		if !codec.IsWide() || notice != "" || shared.IsWide() && shared != codec {
			return versions, func(data []byte) []byte { return data }
		}
		shared = codec
	}
	return texts, func(text []byte) []byte {
		data, _ := shared.encode(text) // these encodings have every character
		return append([]byte(shared.bom[:shared.bomLength]), data...)
	}
}
