package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// ErrRefused is matched when the server will not have a lifecycle configuration, or has no such thing.
var ErrRefused = errors.New("refused by the server")

// Lifecycle is a bucket's lifecycle configuration. It is kept as the server's own XML, because the SDK's types would
// drop what other vendors have added to other people's rules.
type Lifecycle struct {
	// XML is a LifecycleConfiguration element, or empty if the bucket has no rules.
	XML []byte
	// MinimumObjectSize is a bucket-wide setting that travels beside the rules, and is reset unless it is sent back.
	MinimumObjectSize string
}

// Prefix returns what comes before every key in the bucket: nothing, or a path that ends in a slash.
func (s *Store) Prefix() string { return s.prefix }

// Lifecycle reads the bucket's configuration.
func (s *Store) Lifecycle(ctx context.Context) (Lifecycle, error) {
	var document bytes.Buffer
	keepBody := func(o *awss3.Options) {
		inner := o.HTTPClient
		o.HTTPClient = smithyhttp.ClientDoFunc(func(request *http.Request) (*http.Response, error) {
			response, err := inner.Do(request)
			if err != nil {
				return nil, err
			}
			defer response.Body.Close()
			document.Reset()
			if _, err := document.ReadFrom(response.Body); err != nil {
				return nil, err
			}
			kept := *response
			kept.Body = io.NopCloser(bytes.NewReader(document.Bytes()))
			return &kept, nil
		})
	}
	request := &awss3.GetBucketLifecycleConfigurationInput{Bucket: &s.bucket}
	out, err := s.client.GetBucketLifecycleConfiguration(ctx, request, keepBody)
	if code(err) == "NoSuchLifecycleConfiguration" {
		return Lifecycle{}, nil
	}
	if err != nil {
		return Lifecycle{}, s.lifecycleError(err)
	}
	return Lifecycle{document.Bytes(), string(out.TransitionDefaultMinimumObjectSize)}, nil
}

// SetLifecycle replaces the bucket's configuration.
func (s *Store) SetLifecycle(ctx context.Context, lifecycle Lifecycle) error {
	if len(lifecycle.XML) == 0 {
		_, err := s.client.DeleteBucketLifecycle(ctx, &awss3.DeleteBucketLifecycleInput{Bucket: &s.bucket})
		return s.lifecycleError(err)
	}
	setBody := middleware.SerializeMiddlewareFunc("LifecycleXML", func(
		ctx context.Context, in middleware.SerializeInput, next middleware.SerializeHandler,
	) (out middleware.SerializeOutput, metadata middleware.Metadata, err error) {
		if in.Request, err = in.Request.(*smithyhttp.Request).SetStream(bytes.NewReader(lifecycle.XML)); err != nil {
			return out, metadata, err
		}
		return next.HandleSerialize(ctx, in)
	})
	_, err := s.client.PutBucketLifecycleConfiguration(ctx, &awss3.PutBucketLifecycleConfigurationInput{
		Bucket:                             aws.String(s.bucket),
		LifecycleConfiguration:             &types.BucketLifecycleConfiguration{Rules: []types.LifecycleRule{}},
		TransitionDefaultMinimumObjectSize: types.TransitionDefaultMinimumObjectSize(lifecycle.MinimumObjectSize),
	}, contentMD5, awss3.WithAPIOptions(func(stack *middleware.Stack) error {
		return stack.Serialize.Add(setBody, middleware.After)
	}))
	return s.lifecycleError(err)
}

func (s *Store) lifecycleError(err error) error {
	if status(err) == http.StatusBadRequest || status(err) == http.StatusNotImplemented {
		return fmt.Errorf("%w: %s (HTTP %d)", ErrRefused, s.secrets.redact(code(err)), status(err))
	}
	return s.outage("", err)
}
