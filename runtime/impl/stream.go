package impl

// Stream is where a model's records come from when that is no file. Exactly one of Kafka and Delta is set.
type Stream struct {
	Kafka *Kafka
	Delta *DeltaSource
	// MaxRecords is the most records in one run.
	MaxRecords int
}

// Kafka is a topic, and how to reach it. In Brokers, Topic, User and the files, ${VAR} is yet to be replaced.
type Kafka struct {
	Client KafkaClient
	// EventHub is set when the topic is an event hub, and its password a connection string.
	EventHub bool
	Brokers  []string
	Topic    string

	SASL string // plain, scram-sha-256 or scram-sha-512; empty for no login
	User string
	// PasswordEnv names the environment variable that holds the password.
	PasswordEnv               string
	TLS                       bool
	CAFile, CertFile, KeyFile string

	Start      string // earliest or latest
	Tombstones string // skip or load
	OnDataLoss string // fail or skip
}

// KafkaClient is what kafka.Client returns. The runtime reaches a broker only through it, so a program links the
// client only if one of its models names it.
type KafkaClient interface{ IsKafkaClient() }

// DeltaSource is a Delta table whose new rows a model reads.
type DeltaSource struct {
	// Table is a table of the lake. Otherwise Location is a directory or s3:// prefix, with ${VAR} yet to be replaced.
	Table, Location string
	OnChange        string // fail, skip or reread
}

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
