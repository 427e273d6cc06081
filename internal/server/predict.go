package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// The limits on a request's size.
const (
	maxBody = 16 << 20
	maxRows = 100_000
	// Requests up to smallBody never wait behind large ones.
	smallBody = 16 << 10
)

var (
	errTooManyRows = fmt.Errorf("a request may hold at most %d rows", maxRows)
	errBusy        = errors.New("the server is busy with other large requests")
)

func (h *handler) predict(w http.ResponseWriter, r *http.Request, model *servedModel) {
	var reply []byte
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	switch {
	case err != nil:
	case len(body) <= smallBody:
		reply, err = model.answer(body)
	default:
		reply, err = h.answerInTurn(r.Context(), model, body)
	}
	if err != nil {
		status, explanation := explain(err)
		refuse(w, status, explanation)
		return
	}
	_, _ = w.Write(reply)
}

func (h *handler) answerInTurn(ctx context.Context, model *servedModel, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout-requestTimeout)
	defer cancel()
	select {
	case h.largeRequests <- struct{}{}:
		defer func() { <-h.largeRequests }()
		return model.answer(body)
	case <-ctx.Done():
		return nil, errBusy
	}
}

func explain(err error) (status int, p problem) {
	p.Error = err.Error()
	if cell, ok := errors.AsType[*table.CellError](err); ok {
		p.Row, p.Column = cell.Line, cell.Column
	} else if absent, ok := errors.AsType[*table.NoColumnError](err); ok {
		p = problem{Error: "no row has the key " + words.Quote(absent.Name), Row: 1, Column: absent.Name}
		if absent.Nearest != "" {
			p.Error += "; the nearest is " + words.Quote(absent.Nearest)
		}
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return http.StatusRequestEntityTooLarge, problem{Error: fmt.Sprintf("a request may hold at most %d MiB", maxBody>>20)}
	case errors.Is(err, errTooManyRows):
		return http.StatusRequestEntityTooLarge, p
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout, problem{Error: fmt.Sprintf("a request must arrive within %v", requestTimeout)}
	case errors.Is(err, errBusy):
		return http.StatusServiceUnavailable, p
	}
	return http.StatusBadRequest, p
}
