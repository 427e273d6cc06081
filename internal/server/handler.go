package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/mostnet/mostnet"
)

const hashHeader = "Mostnet-Model"

type handler struct {
	config        Config
	tokenHash     [sha256.Size]byte
	origins       http.CrossOriginProtection
	current       atomic.Pointer[servedModel]
	largeRequests chan struct{} // a semaphore that bounds their memory
}

// A servedModel is a model with the values that are computed from it once.
type servedModel struct {
	*mostnet.Model
	inputs  []mostnet.Input
	hash    string
	openAPI []byte
}

// A problem is the body of a refusal.
type problem struct {
	Error  string `json:"error"`
	Row    int    `json:"row,omitempty"` // the first is 1
	Column string `json:"column,omitempty"`
}

func newHandler(config Config, model *mostnet.Model) *handler {
	h := &handler{config: config, tokenHash: sha256.Sum256([]byte(config.Token)), largeRequests: make(chan struct{}, runtime.GOMAXPROCS(0))}
	h.use(model)
	return h
}

func (h *handler) use(model *mostnet.Model) {
	h.current.Store(&servedModel{Model: model, inputs: model.Inputs(), hash: model.Hash(), openAPI: describe(model, h.config.Token != "")})
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if h.config.isLocalOnly() && (!isLoopbackHost(r.Host) || h.origins.Check(r) != nil) {
		refuse(w, http.StatusForbidden, problem{Error: "without a token, the server answers only requests for localhost, and none from other sites' pages"})
		return
	}
	model := h.current.Load() // one model for the whole request, whatever is reloaded meanwhile
	w.Header().Set(hashHeader, model.hash)

	switch r.URL.Path {
	case "/predict":
		if hasMethod(w, r, http.MethodPost) && h.hasToken(w, r) {
			h.predict(w, r, model)
		}
	case "/openapi.json":
		if hasMethod(w, r, http.MethodGet) && h.hasToken(w, r) {
			_, _ = w.Write(model.openAPI)
		}
	case "/health":
		if hasMethod(w, r, http.MethodGet) {
			_, _ = w.Write([]byte(`{"status":"ok"}` + "\n"))
		}
	default:
		refuse(w, http.StatusNotFound, problem{Error: "the server offers POST /predict, GET /openapi.json and GET /health"})
	}
}

// isLoopbackHost defeats DNS rebinding: a web page can point its own name at
// 127.0.0.1, but its requests still carry that name.
func isLoopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

func hasMethod(w http.ResponseWriter, r *http.Request, method string) bool {
	if r.Method == method || r.Method == http.MethodHead && method == http.MethodGet {
		return true
	}
	w.Header().Set("Allow", method)
	refuse(w, http.StatusMethodNotAllowed, problem{Error: "use " + method})
	return false
}

func (h *handler) hasToken(w http.ResponseWriter, r *http.Request) bool {
	if h.config.Token == "" {
		return true
	}
	// Comparing hashes keeps the token's length from showing in the time taken.
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given := sha256.Sum256([]byte(token))
	if strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(given[:], h.tokenHash[:]) == 1 {
		return true
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	refuse(w, http.StatusUnauthorized, problem{Error: "send the server's token in the header Authorization: Bearer TOKEN"})
	return false
}

func refuse(w http.ResponseWriter, status int, p problem) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(p) // the client has gone
}
