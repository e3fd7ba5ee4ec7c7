package structure

// IsLow is the earlier name of [Kind.IsBuy].
func (k Kind) IsLow() bool { return k.IsBuy() }
