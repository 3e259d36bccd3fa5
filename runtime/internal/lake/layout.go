package lake

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"strings"
)

// The folders of a lake.
const (
	inboxDir    = "bronze/"
	stagingDir  = "chunked_bronze/"
	archivedDir = "archived_bronze/"
	erroredDir  = "errored_bronze/"
	receiptsDir = "receipts/"
	silverDir   = "silver/"
)

// The fixed names in a run's folders.
const (
	openName     = "open.json"
	planName     = "plan.json"
	manifestName = "metadata.json"
	errorsName   = "errors"
)

// idDigits gives 80 bits: among a billion runs of one model, two share an id with odds of one in a million.
const idDigits = 20

// identify derives an id from its parts.
func identify(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		text := fmt.Sprint(part)
		_, _ = fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil))[:idDigits]
}

func isID(text string) bool {
	return len(text) == idDigits && strings.Trim(text, "0123456789abcdef") == ""
}

// runName finds everything that is stored about a run.
type runName struct {
	Model string `json:"data_source"`
	ID    string `json:"run_id"`
}

func (r runName) String() string         { return r.Model + "/" + r.ID }
func (r runName) stagingDir() string     { return stagingDir + r.String() + "/" }
func (r runName) openKey() string        { return r.stagingDir() + openName }
func (r runName) verdictKey() string     { return receiptsDir + "runs/" + r.String() + ".verdict.json" }
func (r runName) closedKey() string      { return receiptsDir + "runs/" + r.String() + ".closed.json" }
func (r runName) archiveDir() string     { return archivedDir + r.String() + "/" }
func (r runName) manifestKey() string    { return r.archiveDir() + manifestName }
func (r runName) plan(id string) planDir { return planDir(r.stagingDir() + id + "/") }

func (r runName) errorsKey(chunk int) string {
	return fmt.Sprintf("%s%s/chunk_%d.parquet", r.archiveDir(), errorsName, chunk)
}

// routedKey is where the source of a run goes, under archivedDir or erroredDir.
func (r runName) routedKey(dir, source string) string {
	name := path.Base(source)
	if strings.EqualFold(name, manifestName) || strings.EqualFold(name, errorsName) {
		name = "source/" + name
	}
	return dir + r.String() + "/" + name
}

// planDir is the folder of one way of cutting a run's source.
type planDir string

func (p planDir) id() string              { return path.Base(string(p)) }
func (p planDir) planKey() string         { return string(p) + planName }
func (p planDir) rawKey(chunk int) string { return fmt.Sprintf("%schunk_%d.parquet", p, chunk) }

func (p planDir) metadataKey(chunk int) string {
	return fmt.Sprintf("%schunk_%d_metadata.json", p, chunk)
}

func tableDir(table string) string { return silverDir + table + "/" }

// silverKey names file n of a run's count. Every n has the same width, so that names sort in row order.
func silverKey(table, partition, runID string, n, count int) string {
	if partition != "" {
		partition += "/"
	}
	width := max(5, len(fmt.Sprint(count-1)))
	return fmt.Sprintf("%s%spart-%s-%0*d.parquet", tableDir(table), partition, runID, width, n)
}

func schemaKey(table string, number int) string {
	return fmt.Sprintf("%stables/%s.%d.json", receiptsDir, table, number)
}

// history names the series of receipts of one source path. It is kept for each model and table, so that one file may
// feed several, and a model that is pointed at a new table starts afresh.
type history struct {
	Model string `json:"data_source"`
	ID    string `json:"id"`
}

func historyOf(model, table, sourcePath string) history {
	return history{Model: model, ID: identify(table, sourcePath)}
}

func (h history) receiptKey(number int) string {
	return fmt.Sprintf("%spaths/%s/%s.%d.json", receiptsDir, h.Model, h.ID, number)
}
