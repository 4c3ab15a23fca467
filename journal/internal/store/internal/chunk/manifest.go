package chunk

import "encoding/binary"

// EncodeManifest returns the stored form of a content's chunk numbers: runs of consecutive ones. Numbers start at 1.
func EncodeManifest(numbers []uint64) (payload []byte) {
	for len(numbers) > 0 {
		count := 1
		for count < len(numbers) && numbers[count] == numbers[0]+uint64(count) {
			count++
		}
		payload = binary.AppendUvarint(payload, numbers[0])
		payload = binary.AppendUvarint(payload, uint64(count))
		numbers = numbers[count:]
	}
	return payload
}

// DecodeManifest reverses [EncodeManifest]. It returns nil for invalid input, or a run that is longer than maxCount.
func DecodeManifest(payload []byte, maxCount uint64) (numbers []uint64) {
	for len(payload) > 0 {
		first, firstSize := binary.Uvarint(payload)
		count, countSize := binary.Uvarint(payload[max(firstSize, 0):])
		if firstSize <= 0 || countSize <= 0 || count == 0 || count > maxCount {
			return nil
		}
		for i := range count {
			numbers = append(numbers, first+i)
		}
		payload = payload[firstSize+countSize:]
	}
	return numbers
}
