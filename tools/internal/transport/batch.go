package transport

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"slices"
)

// lastVersionWithBatches is the newest protocol version that has JSON-RPC batches.
const lastVersionWithBatches = "2025-03-26"

// A batch collects the responses to messages that arrived as one array.
type batch struct {
	remaining int
	responses [][]byte
}

// acceptBatch accepts every message of an array.
func (c *Stdio) acceptBatch(line []byte) error {
	var messages []jsontext.Value
	switch err := decodeJSON(line, &messages); {
	case err != nil:
		return c.refuse(nil, nil, err)
	case len(messages) == 0:
		return c.refuse(nil, nil, errors.New("the batch is empty"))
	case c.version == "" || c.version > lastVersionWithBatches:
		return c.refuse(nil, nil, errors.New("batches need protocol version "+lastVersionWithBatches+"; send one message on each line"))
	}
	// The SDK receives no message before this returns, so only refusals are added meanwhile.
	// remaining starts at 1 so that those cannot complete the batch.
	b := &batch{remaining: 1}
	for _, message := range messages {
		if err := c.acceptMessage(message, b); err != nil {
			return err
		}
	}
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	return c.writeResponse(b)
}

func (b *batch) expectResponse() {
	if b != nil {
		b.remaining++
	}
}

// writeResponse writes the response in parts or, if b is not nil, adds it to b and writes b once it is complete.
// A response with no parts is omitted. The caller holds c.writeMu.
func (c *Stdio) writeResponse(b *batch, parts ...[]byte) error {
	if b == nil {
		return c.writeLine(parts...)
	}
	b.remaining--
	if len(parts) > 0 {
		b.responses = append(b.responses, slices.Concat(parts...))
	}
	if b.remaining > 0 || len(b.responses) == 0 {
		return nil
	}
	return c.writeLine([]byte("["), bytes.Join(b.responses, []byte(",")), []byte("]"))
}
