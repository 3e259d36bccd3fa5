package infer

import "errors"

// Files infers one model for all the files. A directory stands for the files in and below it.
func Files(paths []string, options Options) (*Model, error) { return nil, errors.ErrUnsupported }
