package cluster

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"time"
)

const (
	queueStream  = "MOSTNET_FITS"
	queuePrefix  = "mostnet.fits."
	bucketPrefix = "mostnet_run_"
	// rollCallSubject reaches every worker. It carries the coordinator's version as
	// text, and is answered with a presence. Every version must keep to that.
	rollCallSubject = "mostnet.workers"

	// lifetime is when the server itself drops what a killed run left, if no
	// worker or later run has done so.
	lifetime = 24 * time.Hour
	// maxTries bounds both how often a coordinator queues a fit, and how many
	// workers may take it and vanish.
	maxTries = 5
)

// A runID names one coordinator's subjects and object store.
type runID string

var runIDPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

func (r runID) valid() bool    { return runIDPattern.MatchString(string(r)) }
func (r runID) bucket() string { return bucketPrefix + string(r) }

// A coordinator listens on three subjects: for a report, for a presence, and for
// a ticket, to which it replies whether that fit is still wanted.
func (r runID) reportSubject() string   { return "mostnet.run." + string(r) + ".report" }
func (r runID) presenceSubject() string { return "mostnet.run." + string(r) + ".presence" }
func (r runID) wantedSubject() string   { return "mostnet.run." + string(r) + ".wanted" }

// fitSubject is where fits queue. The version and the batch may be "*".
func (r runID) fitSubject(versionToken, batch string) string {
	return queuePrefix + versionToken + "." + string(r) + "." + batch
}

// versionToken is a version in a form that subjects and consumer names allow.
func versionToken(version string) string {
	sum := sha256.Sum256([]byte(version))
	return fmt.Sprintf("%x", sum[:12])
}

// A job is a message in the queue: one fit, or several small ones.
type job struct {
	Version string
	Run     runID
	Ticket  uint64
	Table   string // the object that holds the rows' inputs
	Dataset string // the object that holds the rest of a fit.Dataset
	Specs   parcel // a []fit.Spec
}

// A report is the outcome of a job.
type report struct {
	Ticket  uint64
	Results parcel // a fit.Result for each spec, unless there is a Problem
	Problem string
	Final   bool // another try would meet the same Problem
}

// A parcel is an encoded value, or the name of an object that holds a large one.
type parcel struct {
	Inline []byte
	Object string
}

// A presence is a worker's answer to a roll call.
type presence struct {
	Worker  string
	Version string
	Jobs    int
}
