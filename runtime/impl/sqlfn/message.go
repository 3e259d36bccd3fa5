package sqlfn

// Message is what SQL may know about a record that came from a topic. A record of a file has none, and all of these
// are then null.
type Message struct {
	Topic, Key, Value string
	Offset            int64
	// Timestamp is in microseconds since 1970, and negative when the message has none.
	Timestamp int64
	Partition int32
	HasKey    bool
	// Tombstone is set when the value is null.
	Tombstone bool
}

var noMessage Message

func (e *Env) message(row int) (*Message, bool) {
	if row >= len(e.Messages) {
		return &noMessage, false
	}
	return &e.Messages[row], true
}

// MessageTopic is _metadata.topic.
func (e *Env) MessageTopic(row int) (string, bool) {
	m, ok := e.message(row)
	return m.Topic, ok
}

// MessagePartition is _metadata.partition.
func (e *Env) MessagePartition(row int) (int32, bool) {
	m, ok := e.message(row)
	return m.Partition, ok
}

// MessageOffset is _metadata.offset.
func (e *Env) MessageOffset(row int) (int64, bool) {
	m, ok := e.message(row)
	return m.Offset, ok
}

// MessageTimestamp is _metadata.timestamp.
func (e *Env) MessageTimestamp(row int) (int64, bool) {
	m, ok := e.message(row)
	return m.Timestamp, ok && m.Timestamp >= 0
}

// MessageKey is _metadata.key. It may hold any bytes.
func (e *Env) MessageKey(row int) (string, bool) {
	m, _ := e.message(row)
	return m.Key, m.HasKey
}

// MessageValue is _metadata.value.
func (e *Env) MessageValue(row int) (string, bool) {
	m, ok := e.message(row)
	return m.Value, ok && !m.Tombstone
}

// IsTombstone is _metadata.tombstone.
func (e *Env) IsTombstone(row int) bool {
	m, _ := e.message(row)
	return m.Tombstone
}
