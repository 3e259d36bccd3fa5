package s3

import "time"

var PartBytes = partBytes

const MaxParts = maxParts

// Hurry shortens the back-off.
func (s *Store) Hurry() *Store {
	s.limits.backOff = time.Millisecond
	return s
}

func (s *Store) SetStall(limit time.Duration) { s.limits.stall = limit }
func (s *Store) SetPageKeys(keys int32)       { s.limits.pageKeys = keys }
func (s *Store) SetCopyLimit(bytes int64)     { s.limits.copyWhole, s.limits.copyPart = bytes, bytes }

// Idle reports whether readers and writers have given back all that they took of the store's memory.
func (s *Store) Idle() bool {
	if !s.readAhead.TryAcquire(readAheadBytes) {
		return false
	}
	s.readAhead.Release(readAheadBytes)
	if !s.uploading.TryAcquire(uploadingBytes) {
		return false
	}
	s.uploading.Release(uploadingBytes)
	return true
}
