package model

// A Holder is embedded in the library's Model. It lets this module's packages reach
// what is stored in one without adding to the public API.
type Holder struct{ stored *Model }

// Hold wraps m.
func Hold(m *Model) Holder { return Holder{m} }

func (h Holder) held() *Model { return h.stored }

// Of returns what the library's Model stores. It must not be changed.
func Of(m interface{ held() *Model }) *Model { return m.held() }
