package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/cupel-data/cupel/runtime/impl/declared"
)

// kafkaPkg is imported only by a model that reads a topic, so that no other program links the client.
const kafkaPkg = runtimePkg + "/kafka"

func streamLiteral(s *declared.Stream) jen.Code {
	var k keyed
	if s.Kafka != nil {
		k.set("Kafka", kafkaLiteral(s.Kafka))
	} else {
		var d keyed
		d.text("Table", s.Delta.Table)
		d.text("Location", s.Delta.Location)
		d.text("OnChange", s.Delta.OnChange)
		k.set("Delta", jen.Op("&").Qual(implPkg, "DeltaSource").Values(d...))
	}
	k.number("MaxRecords", s.MaxRecords)
	return jen.Op("&").Qual(implPkg, "Stream").Add(lines(k...))
}

func kafkaLiteral(c *declared.Kafka) jen.Code {
	var k keyed
	k.set("Client", jen.Qual(kafkaPkg, "Client").Call())
	k.flag("EventHub", c.EventHub)
	k.texts("Brokers", c.Brokers)
	k.text("Topic", c.Topic)
	k.text("SASL", c.SASL)
	k.text("User", c.User)
	k.text("PasswordEnv", c.PasswordEnv)
	k.flag("TLS", c.TLS)
	k.text("CAFile", c.CAFile)
	k.text("CertFile", c.CertFile)
	k.text("KeyFile", c.KeyFile)
	k.text("Start", c.Start)
	k.text("Tombstones", c.Tombstones)
	k.text("OnDataLoss", c.OnDataLoss)
	return jen.Op("&").Qual(implPkg, "Kafka").Add(lines(k...))
}
