package redkit

import "errors"

// Errors from every package wrap one of these where it applies. Test for them
// with [errors.Is].
var (
	// ErrInvalid means that an argument or option was refused. Nothing changed.
	ErrInvalid = errors.New("invalid input")

	// ErrNotFound means that what the call names does not exist.
	ErrNotFound = errors.New("not found")

	// ErrConflict means that the call is at odds with what is stored. Nothing
	// changed.
	ErrConflict = errors.New("conflict")

	// ErrOutcomeUnknown means that a write was sent and no answer came. It was
	// applied once or not at all, and may still land. It also means that a script
	// failed after it began to write, on a damaged key or a forbidden command, and
	// may be applied in part. Retry it only if it is idempotent or carries an
	// idempotency key.
	ErrOutcomeUnknown = errors.New("outcome unknown")
)
