package s3

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const (
	maxParts = 10000
	// abortTimeout keeps an interrupted process from lingering. An upload that it leaves is swept later.
	abortTimeout = 2 * time.Second
	// tokenKey is the metadata by which an upload knows its own object, should the reply to its completion be lost.
	tokenKey = "cupel-upload"
)

// multipart is an object being put together from parts, uploaded or copied.
type multipart struct {
	store    *Store
	name, id *string
	token    string

	mu    sync.Mutex
	parts []types.CompletedPart
}

func (s *Store) beginMultipart(ctx context.Context, key string, tagging *string) (*multipart, error) {
	m := &multipart{store: s, name: aws.String(s.prefix + key), token: rand.Text()}
	out, err := s.client.CreateMultipartUpload(ctx, &awss3.CreateMultipartUploadInput{
		Bucket: &s.bucket, Key: m.name, Tagging: tagging, Metadata: map[string]string{tokenKey: m.token},
	})
	if err != nil {
		return nil, err
	}
	m.id = out.UploadId
	return m, nil
}

func (m *multipart) record(number int32, etag *string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.parts = append(m.parts, types.CompletedPart{PartNumber: &number, ETag: etag})
}

func (m *multipart) complete(ctx context.Context) error {
	s := m.store
	slices.SortFunc(m.parts, func(a, b types.CompletedPart) int { return cmp.Compare(*a.PartNumber, *b.PartNumber) })
	_, err := s.client.CompleteMultipartUpload(patient(ctx), &awss3.CompleteMultipartUploadInput{
		Bucket: &s.bucket, Key: m.name, UploadId: m.id, MultipartUpload: &types.CompletedMultipartUpload{Parts: m.parts},
	})
	if code(err) == "NoSuchUpload" {
		out, headErr := s.client.HeadObject(ctx, &awss3.HeadObjectInput{Bucket: &s.bucket, Key: m.name})
		if headErr == nil && out.Metadata[tokenKey] == m.token {
			return nil
		}
	}
	return err
}

func (m *multipart) abort(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
	defer cancel()
	request := &awss3.AbortMultipartUploadInput{Bucket: &m.store.bucket, Key: m.name, UploadId: m.id}
	_, _ = m.store.client.AbortMultipartUpload(ctx, request)
}
