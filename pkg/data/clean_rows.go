package data

import (
	"cmp"
	"math"
	"slices"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/vector"
	"github.com/chanlun-go/chanlun/pkg/data/internal/decode"
)

func (c *cleaner) mendRows() {
	if c.table.Sound {
		return
	}
	v := &c.table.Values
	n := c.table.Len()
	open, high, low, closes, volume := v[decode.Open][:n], v[decode.High][:n], v[decode.Low][:n], v[decode.Close][:n], v[decode.Volume][:n]
	for first := vector.SoundBars(open, high, low, closes, volume); first < n; first++ {
		if low[first] <= 0 || !sound(open[first], high[first], low[first], closes[first], volume[first]) {
			if first > 0 {
				c.lastClose = closes[first-1]
			}
			c.signed = c.signed || c.hasSignedPrices()
			c.keep(first, func(i int) bool {
				stays := low[i] > 0 && sound(open[i], high[i], low[i], closes[i], volume[i]) || c.mendRow(i)
				if stays {
					c.lastClose = closes[i]
				}
				return stays
			})
			return
		}
	}
}

// hasSignedPrices reports whether the prices really go to zero and below, as spreads do, and those that dividends
// were subtracted from. Then some sound bar has a negative low and a negative open or close.
func (c *cleaner) hasSignedPrices() bool {
	v := &c.table.Values
	for i, low := range v[decode.Low] {
		if open, closing := v[decode.Open][i], v[decode.Close][i]; min(open, closing) < 0 && sound(open, v[decode.High][i], low, closing, 0) {
			return true
		}
	}
	return false
}

// absentPrices returns the prices of row i that are zero or less only because the vendor had none. Where such prices
// can be real, a low of zero or less is believed.
func (c *cleaner) absentPrices(i int) (absent []decode.Field) {
	v := &c.table.Values
	open, high, low, closing := v[decode.Open][i], v[decode.High][i], v[decode.Low][i], v[decode.Close][i]
	body := min(open, closing)
	if body <= 0 {
		body = max(open, closing)
	}
	nearZero := body > 0 && body-low <= 3*(high-body) // the bar is wide enough to reach it
	if max(open, high, low, closing) <= 0 || low <= 0 && (c.signed || nearZero) {
		return nil
	}
	for field := decode.Open; field <= decode.Close; field++ {
		if v[field][i] <= 0 {
			absent = append(absent, field)
		}
	}
	return absent
}

// fillPrices gives row i its absent prices from the others, by the policy for invalid bars. An open becomes the last
// close, brought within the bar. Nothing can stand in for a close.
func (c *cleaner) fillPrices(i int, absent []decode.Field) (stays bool) {
	v, o := &c.table.Values, c.options
	price := v[absent[0]][i]
	detail := func() msg.Text {
		return msg.New("the %s of %s is %v", absent[0].Name(), c.series.FormatTime(c.table.Time[i]), price)
	}
	if slices.Contains(absent, decode.Close) {
		c.note(ruleIf(o.Invalid == "error", invalidRefused, invalidDropped), i, detail)
		return false
	}
	c.note(o.invalidRule(), i, detail)
	top, bottom := v[decode.Close][i], v[decode.Close][i]
	for field := decode.Open; field < decode.Close; field++ {
		if !slices.Contains(absent, field) {
			top, bottom = max(top, v[field][i]), min(bottom, v[field][i])
		}
	}
	if v[decode.High][i], v[decode.Low][i] = top, bottom; absent[0] == decode.Open {
		v[decode.Open][i] = min(top, max(bottom, cmp.Or(c.lastClose, v[decode.Close][i])))
	}
	v[decode.Volume][i] = max(0, v[decode.Volume][i])
	return o.Invalid != "drop"
}

// mendRow applies the policies to a row that is not plainly sound, and reports whether it stays.
func (c *cleaner) mendRow(i int) bool {
	v, o := &c.table.Values, c.options
	open, high, low, closing, volume := v[decode.Open][i], v[decode.High][i], v[decode.Low][i], v[decode.Close][i], v[decode.Volume][i]
	when := func() string { return c.series.FormatTime(c.table.Time[i]) }
	if open == 0 && high == 0 && low == 0 {
		c.note(placeholderRow, i, func() msg.Text { return msg.New("the open, high and low of %s are all zero", when()) })
		return false
	}
	for field := decode.Open; field <= decode.Close; field++ {
		if !(math.Abs(v[field][i]) < 1e300) {
			c.note(o.missingRule(), i, func() msg.Text { return msg.New("%s has no %s", when(), field.Name()) })
			return false
		}
	}
	if !(math.Abs(volume) < 1e300) {
		c.note(o.missingVolumeRule(), i, func() msg.Text { return msg.New("%s has no %s", when(), decode.Volume.Name()) })
		v[decode.Volume][i], volume = 0, 0
	}
	if absent := c.absentPrices(i); absent != nil {
		return c.fillPrices(i, absent)
	}
	top, bottom := max(open, high, low, closing), min(open, high, low, closing)
	if top != high || bottom != low || volume < 0 {
		c.note(o.invalidRule(), i, func() msg.Text {
			if volume < 0 {
				return msg.New("the volume of %s is %v", when(), volume)
			}
			return msg.New("the high %v and low %v of %s do not span its open %v and close %v", high, low, when(), open, closing)
		})
		if o.Invalid == "drop" {
			return false
		}
		v[decode.High][i], v[decode.Low][i], v[decode.Volume][i] = top, bottom, max(0, volume)
	}
	if bottom <= 0 {
		c.note(nonPositivePrice, i, func() msg.Text { return msg.New("%s has a price of %v", when(), bottom) })
	}
	return true
}
