// Command discard reads so many messages of a topic with franz-go's consumer, and does nothing with them:
//
//	discard BROKER TOPIC COUNT
package main

import (
	"context"
	"log"
	"os"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: discard BROKER TOPIC COUNT")
	}
	left, err := strconv.Atoi(os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(os.Args[1]), kgo.ConsumeTopics(os.Args[2]),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.DisableClientMetrics())
	if err != nil {
		log.Fatal(err)
	}
	for left > 0 {
		fetches := client.PollFetches(context.Background())
		if err := fetches.Err(); err != nil {
			log.Fatal(err)
		}
		left -= fetches.NumRecords()
	}
}
