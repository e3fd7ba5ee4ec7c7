package data

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/setting"
	"github.com/chanlun-go/chanlun/internal/zone"
)

const calendarFormat = 1

// calendarSource is all that a Calendar is built from, once its files have been read.
type calendarSource struct {
	Format    int
	Market    string
	Symbol    string
	Sessions  []string
	Alignment Alignment
	Holidays  holidays
}

// MarshalBinary returns c with its holidays, so that it can be rebuilt without their file. Equal
// calendars give equal bytes.
func (c *Calendar) MarshalBinary() ([]byte, error) { return json.Marshal(c.orPlain().source) }

// UnmarshalBinary rebuilds a calendar in c, which must not be in use.
func (c *Calendar) UnmarshalBinary(saved []byte) error {
	var source calendarSource
	if err := json.Unmarshal(saved, &source); err != nil || source.Format != calendarFormat {
		return msg.Errorf("this is not a saved calendar of format %d", calendarFormat)
	}
	return c.build(source)
}

func commonDivisor(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// parseSessions reads ranges such as 09:30-11:30. Those before the clock passes midnight, if it
// does, are the evening before.
func parseSessions(ranges []string) ([]session, error) {
	const key = "data.sessions"
	var sessions []session
	var last, carry int64
	for _, text := range ranges {
		fromText, toText, _ := strings.Cut(text, "-")
		from, fromOK := parseTimeOfDay(fromText)
		to, toOK := parseTimeOfDay(toText)
		if !fromOK || !toOK || from == to {
			return nil, setting.Invalid(key, "%q is not a session; write it as 09:30-11:30", text)
		}
		if from+carry < last {
			carry += zone.Day
		}
		from += carry
		if to+carry <= from {
			carry += zone.Day
		}
		last = to + carry
		sessions = append(sessions, session{from, last})
	}
	if carry == 0 {
		return sessions, nil
	}
	for i := range sessions {
		sessions[i].from -= zone.Day
		sessions[i].to -= zone.Day
	}
	if sessions[0].from < eveningStart || last-zone.Day > zone.Day+eveningStart {
		return nil, setting.Invalid(key, "list the sessions in the order traded, without overlap; a night session comes first and starts at 18:00 or later")
	}
	return sessions, nil
}

func parseTimeOfDay(text string) (ms int64, ok bool) {
	if text = strings.TrimSpace(text); text == "24:00" {
		return zone.Day, true
	}
	t, err := time.Parse("15:04", text)
	return int64(t.Hour())*zone.Hour + int64(t.Minute())*zone.Minute, err == nil
}
