package pipeline

// Seen holds the keys of a model's unique checks.
type Seen struct{}
