// Package catalog is the stored format of a lake: the key of everything in it (layout.go), and the records that runs keep
// there (run.go, verdict.go, receipt.go, schema.go, manifest.go). Every key and JSON name here is a promise
// to the lakes that exist.
package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"strings"

	"github.com/cupel-data/cupel/runtime/impl"
)

// The folders of a lake.
const (
	InboxDir    = "bronze/"
	StagingDir  = "chunked_bronze/"
	ArchivedDir = "archived_bronze/"
	ErroredDir  = "errored_bronze/"
	ReceiptsDir = "receipts/"
	silverDir   = "silver/"
)

// The fixed names in a run's folders.
const (
	openName     = "open.json"
	planName     = "plan.json"
	manifestName = "metadata.json"
	errorsName   = "errors"
)

// IDDigits gives 80 bits: among a billion runs of one model, two share an id with odds of one in a million.
const IDDigits = 20

// Identify derives an id from its parts.
func Identify(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		text := fmt.Sprint(part)
		_, _ = fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil))[:IDDigits]
}

func IsID(text string) bool {
	return len(text) == IDDigits && strings.Trim(text, "0123456789abcdef") == ""
}

// RunName finds everything that is stored about a run.
type RunName struct {
	Model string `json:"data_source"`
	ID    string `json:"run_id"`
}

func (r RunName) String() string { return r.Model + "/" + r.ID }

func (r RunName) StagingDir() string { return StagingDir + r.String() + "/" }

func (r RunName) OpenKey() string { return r.StagingDir() + openName }

func (r RunName) VerdictKey() string { return ReceiptsDir + "runs/" + r.String() + ".verdict.json" }

func (r RunName) ClosedKey() string { return ReceiptsDir + "runs/" + r.String() + ".closed.json" }

func (r RunName) archiveDir() string { return ArchivedDir + r.String() + "/" }

func (r RunName) ManifestKey() string { return r.archiveDir() + manifestName }

func (r RunName) Plan(id string) PlanDir { return PlanDir(r.StagingDir() + id + "/") }

func (r RunName) ErrorsKey(chunk int) string {
	return fmt.Sprintf("%s%s/chunk_%d.parquet", r.archiveDir(), errorsName, chunk)
}

// RoutedKey is where the source of a run goes, under archivedDir or erroredDir.
func (r RunName) RoutedKey(dir, source string) string {
	name := path.Base(source)
	if strings.EqualFold(name, manifestName) || strings.EqualFold(name, errorsName) {
		name = "source/" + name
	}
	return dir + r.String() + "/" + name
}

// PlanDir is the folder of one way of cutting a run's source.
type PlanDir string

func (p PlanDir) ID() string { return path.Base(string(p)) }

func (p PlanDir) PlanKey() string { return string(p) + planName }

func (p PlanDir) RawKey(chunk int) string { return fmt.Sprintf("%schunk_%d.parquet", p, chunk) }

func (p PlanDir) MetadataKey(chunk int) string {
	return fmt.Sprintf("%schunk_%d_metadata.json", p, chunk)
}

func TableDir(table string) string { return silverDir + table + "/" }

// SilverKey names file n of a run's count. Every n has the same width, so that names sort in row order.
func SilverKey(table, partition, runID string, n, count int) string {
	if partition != "" {
		partition += "/"
	}
	width := max(5, len(fmt.Sprint(count-1)))
	return fmt.Sprintf("%s%spart-%s-%0*d.parquet", TableDir(table), partition, runID, width, n)
}

func SchemaKey(table string, number int) string {
	return fmt.Sprintf("%stables/%s.%d.json", ReceiptsDir, table, number)
}

// History names the series of receipts of one source path. It is kept for each model and table, so that one file may
// feed several, and a model that is pointed at a new table starts afresh.
type History struct {
	Model string `json:"data_source"`
	ID    string `json:"id"`
}

func HistoryOf(model, table, sourcePath string) History {
	return History{Model: model, ID: Identify(table, sourcePath)}
}

func (h History) ReceiptKey(number int) string {
	return fmt.Sprintf("%spaths/%s/%s.%d.json", ReceiptsDir, h.Model, h.ID, number)
}

// SourceDirs are the lake's folders that hold source files.
var SourceDirs = []string{InboxDir, ArchivedDir, ErroredDir}

func ReloadKey(table string, number int) string {
	return fmt.Sprintf("%sreloads/%s.%d.json", ReceiptsDir, table, number)
}

func ReloadDoneKey(table string, number int) string {
	return fmt.Sprintf("%sreloads/%s.%d.done.json", ReceiptsDir, table, number)
}

func BackfillKey(model *impl.Model) string {
	return fmt.Sprintf("%sbackfills/%s/%s.json", ReceiptsDir, model.Name, model.Silver.Table)
}

// SplitRunKey takes apart <folder>/<model>/<run id>/<rest>.
func SplitRunKey(key string) (name RunName, rest string, ok bool) {
	parts := strings.SplitN(key, "/", 4)
	if len(parts) < 4 || !IsID(parts[2]) {
		return RunName{}, "", false
	}
	return RunName{Model: parts[1], ID: parts[2]}, parts[3], true
}

// ManifestOfSource returns the key of the manifest that tells of a source file under ArchivedDir or ErroredDir. It
// returns false for manifests, error files and strays.
func ManifestOfSource(key string) (string, bool) {
	name, rest, ok := SplitRunKey(key)
	return name.ManifestKey(), ok && rest != manifestName && !strings.HasPrefix(rest, errorsName+"/")
}

// A run's txn has its name for the application and, for the number, the version that it made.
const AppPrefix = "cupel/"

func (r RunName) AppID() string { return AppPrefix + r.String() }
