package impl

// skipTombstones filters the messages that have no value, unless the model loads them.
func (b *Batch) skipTombstones() {
	if s := b.model.Stream; s != nil && s.Kafka != nil && s.Kafka.Tombstones == "load" {
		return
	}
	for row := range b.records.Messages {
		if b.records.Messages[row].Tombstone {
			b.Fates[row], b.settled[row] = Filtered, true
		}
	}
}
