package exact

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/chanlun-go/chanlun/internal/msg"
)

const (
	maxDigits    = 30 // before the point
	maxTextBytes = 64
	binaryBytes  = 16
)

// Parse reads a number such as 1000000, 0.025 or 1e6. It refuses one that it cannot hold exactly.
func Parse(text string) (Decimal, error) {
	number, err := decimal.NewFromString(strings.ReplaceAll(strings.TrimSpace(text), "_", ""))
	// The exponent is checked first, because 1e999999999 would take hours to spell out.
	if err != nil || len(text) > maxTextBytes || number.Exponent() > maxTextBytes || number.Exponent() < -maxTextBytes {
		return Decimal{}, msg.Errorf("%q is not a number", text)
	}
	units := number.Shift(maxPlaces)
	if !units.IsInteger() {
		return Decimal{}, msg.Errorf("%q is finer than the eight decimal places that money is kept in; round it", text)
	}
	if !units.Abs().LessThan(decimal.New(1, maxDigits+maxPlaces)) {
		return Decimal{}, msg.Errorf("%q is too large", text)
	}
	return fromBig(number), nil
}

// fromBig converts a number that a Decimal can hold.
func fromBig(number decimal.Decimal) Decimal {
	units := number.Shift(maxPlaces).Abs().BigInt()
	d := Decimal{new(big.Int).Rsh(units, 64).Int64(), new(big.Int).And(units, new(big.Int).SetUint64(math.MaxUint64)).Uint64()}
	if number.IsNegative() {
		return d.Neg()
	}
	return d
}

// MustParse is Parse for constants. It panics on an error.
func MustParse(text string) Decimal {
	d, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return d
}

// Big returns d in arbitrary precision, for division and whatever else this package lacks.
func (d Decimal) Big() decimal.Decimal {
	if d.hi == int64(d.lo)>>63 {
		return decimal.New(int64(d.lo), -maxPlaces)
	}
	units := big.NewInt(d.hi)
	units.Lsh(units, 64).Add(units, new(big.Int).SetUint64(d.lo))
	return decimal.NewFromBigInt(units, -maxPlaces)
}

// String returns d without an exponent or trailing zeros.
func (d Decimal) String() string { return d.Big().String() }

// MarshalText implements encoding.TextMarshaler.
func (d Decimal) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Decimal) UnmarshalText(text []byte) (err error) {
	*d, err = Parse(string(text))
	return err
}

// MarshalJSON writes a JSON number.
func (d Decimal) MarshalJSON() ([]byte, error) { return d.MarshalText() }

// UnmarshalJSON reads a JSON number, or a string that holds one.
func (d *Decimal) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	return d.UnmarshalText([]byte(strings.Trim(string(text), `"`)))
}

// MarshalBinary implements encoding.BinaryMarshaler.
func (d Decimal) MarshalBinary() ([]byte, error) {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(d.hi)), d.lo), nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (d *Decimal) UnmarshalBinary(raw []byte) error {
	if len(raw) != binaryBytes {
		return msg.Errorf("a stored number is damaged")
	}
	*d = Decimal{int64(binary.BigEndian.Uint64(raw)), binary.BigEndian.Uint64(raw[8:])}
	return nil
}
