package lake

import "strings"

// The folders whose files expire.
const (
	InboxDir    = inboxDir
	StagingDir  = stagingDir
	ArchivedDir = archivedDir
	ErroredDir  = erroredDir
)

// splitRunKey takes apart <folder>/<model>/<run id>/<rest>.
func splitRunKey(key string) (name runName, rest string, ok bool) {
	parts := strings.SplitN(key, "/", 4)
	if len(parts) < 4 || !isID(parts[2]) {
		return runName{}, "", false
	}
	return runName{Model: parts[1], ID: parts[2]}, parts[3], true
}

// ManifestOfSource returns the key of the manifest that tells of a source file under ArchivedDir or ErroredDir. It
// returns false for manifests, error files and strays.
func ManifestOfSource(key string) (string, bool) {
	name, rest, ok := splitRunKey(key)
	return name.manifestKey(), ok && rest != manifestName && !strings.HasPrefix(rest, errorsName+"/")
}

// RunOfStaged returns the folder of the run that a key under StagingDir belongs to, and where its verdict would be.
func RunOfStaged(key string) (dir, verdictKey string, ok bool) {
	name, _, ok := splitRunKey(key)
	return name.stagingDir(), name.verdictKey(), ok
}
