package backtest

import (
	"cmp"
	"math"
	"slices"
)

// This file is the one loop behind Run, Ladder, Account and Simulator. The bars of each stamp pass through:
//
//	open        ex-rights days, rolls and funding; orders come due     transfer.go, exrights.go, ticket.go
//	executeAll  the market answers the orders that are due             match.go, cash.go
//	protectAll  stops and targets that the bars reached become orders  protect.go
//	executeAll  again, for those
//	finish      marks, risk controls, and signals become orders        guard.go, manage.go, decide.go
//
// A brokered Account leaves executeAll to its broker, and a Simulator does nothing else after open.

// step takes the account through the bars of one stamp. cues point to a portfolio's signals of that stamp.
func (e *engine) step(stamp int64, cues []cue) error {
	e.open(stamp)
	e.executeAll()
	placed := e.Tally.Orders
	if e.protectAll(); e.Tally.Orders > placed || !e.isSingle() {
		e.executeAll()
	}
	return e.finish(cues)
}

// isSingle reports whether the account has one symbol. Its book is always active, since it may have a
// standing holding, and the risk controls watch its every bar.
func (e *engine) isSingle() bool { return len(e.books) == 1 && !e.many }

func (e *engine) activate(b *book) {
	if !b.active {
		b.active, e.active = true, append(e.active, b)
	}
}

// open takes the active books to the open of their bars with this stamp.
func (e *engine) open(stamp int64) {
	if e.Stamp = stamp; e.isSingle() { // its caller has moved it to the bar
		e.current = append(e.current[:0], e.books[0])
		e.begin(e.books[0])
		return
	}
	e.active = slices.DeleteFunc(e.active, func(b *book) bool {
		if b.active = b.Held.isOpen() || len(b.Tickets) > 0; !b.active {
			b.release()
		}
		return !b.active
	})
	e.current = e.current[:0]
	for _, b := range e.active {
		if s := b.series; s != nil && b.Bar+1 < len(s.Time) && s.Time[b.Bar+1] == stamp {
			b.seek(b.Bar + 1)
		}
		if b.Bar < 0 || b.Now.Time != stamp {
			e.miss(b)
			continue
		}
		b.attend()
		e.begin(b)
		e.current = append(e.current, b)
	}
}

// begin takes a book that has just moved to a bar as far as that bar's open.
func (e *engine) begin(b *book) {
	if isExRights(&b.Now, &b.Previous) || b.Now.Roll || b.fundingEvery > 0 {
		e.carryOver(b)
	}
	if len(b.Tickets) > 0 {
		e.review(b)
	}
}

// executeAll matches every symbol's exits, and then the entries in the order in which they were decided.
func (e *engine) executeAll() {
	if len(e.current) == 1 {
		if b := e.current[0]; len(b.Tickets) > 0 {
			e.execute(b, false)
		}
		return
	}
	e.waiting = e.waiting[:0]
	for _, b := range e.current {
		if len(b.Tickets) > 0 {
			e.execute(b, true)
		}
		if len(b.Tickets) > 0 {
			e.waiting = append(e.waiting, b)
		}
	}
	slices.SortFunc(e.waiting, func(a, b *book) int { return cmp.Compare(a.firstEntry(), b.firstEntry()) })
	for _, b := range e.waiting {
		e.execute(b, false)
	}
}

// firstEntry returns the id of the book's first entry order, or of its last order if it has none.
func (b *book) firstEntry() (id int) {
	for i := range b.Tickets {
		if id = b.Tickets[i].ID; b.Tickets[i].Action.IsEntry() {
			break
		}
	}
	return id
}

func (e *engine) protectAll() {
	if e.Holdings == 0 {
		return
	}
	if e.borrows {
		e.mark()
	}
	for _, b := range e.current {
		e.protect(b)
	}
}

// finish is the close of the bars.
func (e *engine) finish(cues []cue) (err error) {
	if e.end(); e.config.Manager != nil {
		e.manage()
	}
	if e.isSingle() { // nothing competes, so the signals are heard as they come
		b := e.books[0]
		for i := range b.signals {
			e.decide(b, &b.signals[i], nil)
		}
	} else {
		err = e.hear(cues)
	}
	if len(e.advised) > 0 {
		e.addAll()
	}
	if e.level < atNextOpen {
		e.executeAll()
		e.mark()
	}
	return err
}

// end is the close up to the point at which signals are heard.
func (e *engine) end() {
	for _, b := range e.current {
		b.Mark = b.Now.Close
		if len(b.Tickets) > 0 {
			e.expireEntries(b)
		}
		e.age(b)
	}
	for i := 0; e.delists && i < len(e.active); i++ {
		if b := e.active[i]; b.isGone(e.Stamp) {
			e.delist(b)
		}
	}
	if e.mark(); e.controls != nil && e.Stamp >= e.from {
		e.judge(&e.books[0].info, e.Stamp, e.current)
	}
}

// cue points to one of a book's signals, with enough of it to dismiss most without reading it.
type cue struct {
	rank        float64
	feed, index int32
	action      Action
}

// hear acts on a portfolio's signals of one stamp: notices and exits first, then entries by rank.
func (e *engine) hear(cues []cue) error {
	e.entries = e.entries[:0]
	for _, c := range cues {
		switch b := e.books[c.feed]; {
		case c.action.IsEntry():
			e.entries = append(e.entries, c)
		case b.active:
			e.decide(b, &b.signals[c.index], nil)
		case !c.action.IsNotice():
			e.skip(NothingToClose)
		}
	}
	if len(e.entries) == 0 {
		return nil
	}
	return e.admit(e.entries, e.freeSlots())
}

// byRank puts the highest first and NaN last, and equals in the order of their symbols.
func byRank(a, b cue) int {
	if a.rank > b.rank {
		return -1
	}
	if order := cmp.Compare(b.rank, a.rank); order != 0 {
		return order
	}
	return int(cmp.Or(a.feed-b.feed, a.index-b.index))
}

// mostPicked is the number of entries that are cheaper to pick one by one than to sort for.
const mostPicked = 8

func bringBestForward(entries []cue) {
	best := 0
	for i := 1; i < len(entries); i++ {
		if !(entries[i].rank < entries[best].rank) && byRank(entries[i], entries[best]) < 0 {
			best = i
		}
	}
	entries[0], entries[best] = entries[best], entries[0]
}

// admit acts on a stamp's entries, in the order of their ranks.
func (e *engine) admit(entries []cue, free int) error {
	weakest := e.weakest()
	if free <= 0 && weakest != nil {
		entries = e.withoutOutranked(entries, weakest)
	}
	tied, ordered := false, free <= 0 && weakest == nil
	lastAdmitted := math.Inf(1)
	for taken := 0; len(entries) > 0; taken++ {
		// Mostly the best few fill the slots, and a market's other entries need no sorting.
		switch {
		case ordered:
		case free > 0 && taken < mostPicked:
			bringBestForward(entries)
		case free <= 0 && weakest == nil && !e.halted():
			tied = tied || slices.ContainsFunc(entries, func(c cue) bool { return cmp.Compare(c.rank, lastAdmitted) == 0 && !e.books[c.feed].active })
			entries = e.withoutOutranked(entries, nil)
			fallthrough
		default:
			slices.SortFunc(entries, byRank)
			ordered = true
			continue
		}
		c, b := entries[0], e.books[entries[0].feed]
		entries = entries[1:]
		opens := !b.active || b.plan().action == 0
		var yielding *book
		if opens && free <= 0 && weakest.yieldsTo(c.rank) {
			yielding = weakest
		} else if opens && free <= 0 && !e.halted() {
			e.skip(NoSlot)
			tied = tied || cmp.Compare(c.rank, lastAdmitted) == 0
			continue
		}
		if !b.active {
			s := &b.signals[c.index]
			why := e.pointless(&plan{}, c.action)
			if why == NoReason {
				why = e.forbids(b, s, e.Stamp)
			}
			if why != NoReason { // without loading its bars
				e.skip(why)
				continue
			}
			if err := e.wakeToTrade(b); err != nil {
				return err
			}
			if b.series != nil {
				b.seek(int(s.Bar))
			}
			e.activate(b)
			b.Mark, b.Absent, b.passed, e.current = b.Now.Close, 0, int(c.index), append(e.current, b)
		}
		if e.decide(b, &b.signals[c.index], yielding); opens && b.plan().action != 0 {
			free, lastAdmitted = free-1, c.rank
			if yielding != nil {
				weakest = e.weakest()
			}
		}
	}
	if tied {
		e.Tally.Ties++
	}
	return nil
}

// freeSlots counts on waiting exits to fill, except those of a symbol that is not trading. One that is
// dormant takes no slot.
func (e *engine) freeSlots() int {
	free := e.config.Sizing.Slots
	if free == 0 {
		return math.MaxInt
	}
	for _, b := range e.active {
		if !b.isDormant() && (b.Held.isOpen() && b.Now.Time < e.Stamp || b.plan().action != 0) {
			free--
		}
	}
	return free
}
