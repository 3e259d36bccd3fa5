// Package dltmeta is a grocer's dlt-meta project (conf/), the models that importing it gives (models/), and two days of
// its data (data/). Its test loads both days, and compares every table with one that DuckDB works out (expected.sql).
//
// To import it again:
//
//	go run ../../cmd/modelgen import dlt-meta conf/onboarding.json --env dev --force
//
// To load the first day's files, which needs no broker:
//
//	cp -r data/day1 lake && go run ./process run --group shop
package dltmeta

//go:generate go run ../../cmd/modelgen
