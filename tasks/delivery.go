package tasks

import (
	"cmp"

	"github.com/chipd/chipd/tasks/internal/linelog"
)

// delivery says how far a task's result has come on its way to the model. Only
// the methods in this file change it.
//
// A result travels in one of two ways: in the reply to a request that waited for
// it, or attached to a prompt. While one of them has it, the other does not. A
// leased reply is on its way until its lease ends.
type delivery struct {
	mode      Delivery
	status    Status // the task's
	chip      chipState
	delivered bool // the model knows how the task ended
	woken     bool // a client was asked to start a turn for it

	replies    int    // on their way, and able to deliver it
	unanswered bool   // the reply to its start is not out yet
	startLost  bool   // that reply was for the model, which has heard nothing of the task
	lease      *Lease // the prompt that is being sent with it

	read      string // the cursor up to which the model has read the output
	offered   string // how far it will have, once the replies on their way are written
	offers    int    // numbers the replies with output
	readOffer int    // the highest that has been written, or that counts no more
}

// chipState says whether a task shows in its chat's list.
type chipState string

const (
	chipNotYet  chipState = ""
	chipShown   chipState = "shown"
	chipRemoved chipState = "removed" // committed or dismissed, for good
)

// replyKind says what a reply that is on its way has to do with the result.
type replyKind int

const (
	noReply        replyKind = iota // nothing, or not any more
	consumingReply                  // it delivers the result, if the task has finished by then
	startReply                      // likewise, and it is the first to name the task
)

// undelivered reports whether there is a result that the model still needs.
func (d *delivery) undelivered() bool {
	hasResult := d.status == Completed || d.status == Failed
	return hasResult && d.mode != Silent && !d.delivered && d.chip != chipRemoved
}

func (d *delivery) awaitsReply() bool { return d.replies > 0 }

// pending reports whether the result goes with the next prompt, or with the one
// that has leased it.
func (d *delivery) pending() bool { return d.undelivered() && !d.awaitsReply() }

// nothingToAttach reports whether a finished task still has its chip, but no result for the model.
func (d *delivery) nothingToAttach() bool {
	return d.chip == chipShown && d.status != Working && !d.undelivered()
}

// clearable reports whether the next commit is to remove such a chip. It is not
// while a reply is about to tell the model of it, or to fail.
func (d *delivery) clearable() bool { return d.nothingToAttach() && (d.delivered || !d.awaitsReply()) }

func (d *delivery) wakeDue() bool {
	return d.pending() && d.mode == Wake && !d.woken && !d.unanswered && d.lease == nil
}

// claimWake reports whether a wake is due, and does so only once.
func (d *delivery) claimWake() bool {
	due := d.wakeDue()
	d.woken = d.woken || due
	return due
}

// showChip gives the task its chip, unless it has had one.
func (d *delivery) showChip() {
	if d.chip == chipNotYet {
		d.chip = chipShown
	}
}

// removeChip gives the result up, if it has not been delivered.
func (d *delivery) removeChip() { d.chip = chipRemoved }

func (d *delivery) beginReply(kind replyKind) {
	if kind != noReply {
		d.replies++
	}
	if kind == startReply {
		d.unanswered = true
	}
}

// passReply says that a reply will not deliver the result, which may be pending
// again. A task whose start delivers nothing has a chip.
func (d *delivery) passReply(kind replyKind) {
	if kind != noReply {
		d.replies--
	}
	if kind == startReply {
		d.showChip()
	}
}

// deliverByReply says that a reply with the result was written. The chip of a
// task that was waited for from its start goes with it.
func (d *delivery) deliverByReply(waitedFromStart bool) {
	d.replies--
	d.delivered = true
	if waitedFromStart {
		d.removeChip()
	}
}

// deliverByClient is for the end of an Exec, of which its client tells the model. That client
// cannot say who cancelled it. A chip that has been shown stays until the next prompt.
func (d *delivery) deliverByClient(cancelled bool) {
	d.delivered = d.delivered || !cancelled
	switch {
	case !d.delivered:
		d.showChip()
	case d.chip == chipNotYet:
		d.removeChip()
	}
}

// answerStart says that the reply to the start is out, or never will be.
func (d *delivery) answerStart(lostToModel bool) { d.unanswered, d.startLost = false, lostToModel }

// takeLease reports false if another lease has the result.
func (d *delivery) takeLease(lease *Lease) bool {
	if d.lease != nil {
		return false
	}
	d.lease = lease
	return true
}

func (d *delivery) endLease(lease *Lease) {
	if d.lease == lease {
		d.lease = nil
	}
}

// commit says that a prompt has gone out with the result, and with the output up
// to the cursor that end returns. It does nothing while the task works.
func (d *delivery) commit(end func() string) {
	if d.status == Working {
		return
	}
	if d.undelivered() {
		d.read = end()
	}
	d.delivered = true
	d.removeChip()
}

// takesAlerts reports whether errors of the working task may go with a prompt.
// They do not while a reply is about to show them.
func (d *delivery) takesAlerts() bool { return d.mode != Silent && !d.awaitsReply() && d.offered == "" }

// commitAlert says that a prompt has gone out with the output between the two
// cursors. It does nothing if a reply has taken the model further meanwhile.
func (d *delivery) commitAlert(from, to string) {
	d.startLost = false
	if d.read == from {
		d.read = to
	}
}

// modelCursor returns how far the model has read, or is about to have.
func (d *delivery) modelCursor() linelog.Cursor {
	cursor, _ := linelog.ParseCursor(cmp.Or(d.offered, d.read)) // a damaged one reads from the start
	return cursor
}

// An offer is the output between two cursors, in a reply to the model.
type offer struct {
	number   int // from 1
	from, to string
}

// offerOutput says that a reply is on its way with the output up to the cursor.
func (d *delivery) offerOutput(cursor string) offer {
	d.offers++
	o := offer{d.offers, cmp.Or(d.offered, d.read), cursor}
	d.offered = cursor
	return o
}

// endOffer says whether that reply reached the model. A later one may have been
// quicker, and lacks this one's lines: if they are lost, both are given again.
func (d *delivery) endOffer(o offer, reached bool) {
	switch {
	case reached && o.number > d.readOffer:
		d.read, d.readOffer = o.to, o.number
	case !reached && o.from != o.to:
		if o.number < d.readOffer {
			d.read = earlierOf(d.read, o.from)
		}
		d.offered, d.readOffer = "", d.offers
	}
	if o.number == d.offers {
		d.offered = ""
	}
	d.startLost = d.startLost && !reached
}

func earlierOf(a, b string) string {
	first, _ := linelog.ParseCursor(a)
	second, _ := linelog.ParseCursor(b)
	if first.Before(second) {
		return a
	}
	return b
}

// restoreDelivery is the delivery of a stored task, which no reply is waiting
// for any more. So it has a chip, unless a reply has delivered it.
func restoreDelivery(mode Delivery, stored storedDelivery) delivery {
	d := delivery{mode: mode, chip: stored.chip, delivered: stored.delivered, woken: stored.woken}
	if _, err := linelog.ParseCursor(stored.read); err == nil { // else the model reads from the start
		d.read = stored.read
	}
	if !d.delivered {
		d.showChip()
	}
	return d
}

// storedDelivery is the part that outlives the server.
type storedDelivery struct {
	chip             chipState
	delivered, woken bool
	read             string
}

func (d *delivery) stored() storedDelivery {
	return storedDelivery{d.chip, d.delivered, d.woken, d.read}
}

// reload takes over what another server has done with a borrowed task. A wake
// that this server has sent was stored nowhere, and still counts.
func (d *delivery) reload(stored delivery) {
	stored.woken = stored.woken || d.woken
	*d = stored
}
