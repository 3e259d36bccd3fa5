package dltmeta

import "regexp"

var (
	// userInfo matches a user and a password before a host. A password may hold a slash; what starts as a port does is none.
	userInfo = regexp.MustCompile(`[^\s"'/:@,]+:(?:\d*[^\s"'/@,\d][^\s"'@,]*|\d+|/[^\s"'/@,][^\s"'@,]*)@`)
	// signature matches the query of a signed URL. A glob's question mark has no key=value&... after it.
	signature = regexp.MustCompile(`(?i)\?(?:[^&]*&)*(?:sig|signature|x-amz-signature|x-goog-signature|token)=.*$`)
	// secretKey matches the names under which Hadoop and Spark keep credentials.
	secretKey = regexp.MustCompile(`(?i)(^|[._-])(secret|password|token|credentials?|sas|(account|access|secret|api)[._-]?key)($|[._-])`)
)

// withoutCredentials returns a source path, less any password or signature in it.
func (m *model) withoutCredentials(at *node) string {
	plain := signature.ReplaceAllString(at.text(), "")
	if storage.MatchString(plain) {
		plain = userInfo.ReplaceAllString(plain, "")
	}
	if plain != at.text() {
		m.flow.note(at, "the credentials in this path are not copied")
	}
	return plain
}
