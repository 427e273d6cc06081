package feature

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mostnet/mostnet/internal/spelling"
)

// CodeKey is a label without the zeros that end a decimal number: 14.0 gives 14,
// and 1.50 gives 1.5. A cell that matches no level is tried again in this form.
func CodeKey(label string) string {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(label, "-"), ".")
	if !strings.HasSuffix(fraction, "0") || whole == "" || strings.Trim(whole, digits)+strings.Trim(fraction, digits) != "" {
		return label
	}
	return strings.TrimSuffix(strings.TrimRight(label, "0"), ".")
}

const digits = "0123456789"

// CaseForms lists a label in lower case, in upper case and with a capital first.
func CaseForms(label string) [3]string {
	lower := strings.ToLower(label)
	if lower == "" {
		return [3]string{}
	}
	first, size := utf8.DecodeRuneInString(lower)
	return [3]string{lower, strings.ToUpper(label), string(unicode.ToUpper(first)) + lower[size:]}
}

// Synonyms gives further spellings the place in Levels of the label that they
// mean: the ways of writing true and false, Blanks, 14 for the level 14.0, and where
// case is exact, the CaseForms of each level that no other differs from in case
// alone. A level's own spelling comes before any synonym.
func (c *Category) Synonyms() map[string]int {
	synonyms, alike := map[string]int{}, map[string]int{}
	if c.ExactCase {
		for _, label := range c.Levels {
			alike[strings.ToLower(label)]++
		}
	}
	for level, label := range c.Levels {
		if key := CodeKey(label); key != label {
			synonyms[key] = level
		}
		if label == "" {
			for _, blank := range c.Blanks {
				synonyms[strings.ToLower(blank)] = level
			}
		}
		if c.ExactCase && alike[strings.ToLower(label)] == 1 {
			for _, form := range CaseForms(label) {
				synonyms[form] = level
			}
		}
		if !c.Boolean {
			continue
		}
		if _, truth, ok := spelling.Boolean(label); ok {
			for _, words := range spelling.Booleans {
				synonyms[words[truth]] = level
			}
		}
	}
	return synonyms
}

// A label's slot is its level's number, or one of these.
const (
	noInput int32 = -1 // pooled, or missing where that is no level
	unseen  int32 = -2
)

// A levelIndex finds labels' slots.
type levelIndex struct {
	slots     map[string]int32 // by spelling, and in lower case unless case is exact
	exactCase bool
}

func (c *Category) index() levelIndex {
	slots := make(map[string]int32, len(c.Levels)+len(c.Pooled)+1)
	slots[""] = noInput
	add := func(level string, slot int32) {
		slots[level] = slot
		if lower := strings.ToLower(level); lower != level && !c.ExactCase {
			slots[lower] = slot
		}
	}
	for synonym, slot := range c.Synonyms() {
		add(synonym, int32(slot))
	}
	for _, level := range c.Pooled {
		add(level, noInput)
	}
	for slot, level := range c.Levels {
		add(level, int32(slot))
	}
	return levelIndex{slots, c.ExactCase}
}

func (l levelIndex) slot(label string) int32 {
	if slot, ok := l.slots[label]; ok {
		return slot
	}
	label = spelling.Tidy(label)
	key := make([]byte, 0, 256) // on the stack, unlike the result of strings.ToLower
	if l.exactCase {
		key = append(key, label...)
	} else {
		key = AppendLower(key, label)
	}
	if slot, ok := l.slots[string(key)]; ok {
		return slot
	}
	if slot, ok := l.slots[CodeKey(label)]; ok {
		return slot
	}
	return unseen
}

// slotsOf gives the slot of a blank, and then that of each label.
func (l levelIndex) slotsOf(labels []string) []int32 {
	slots := append(make([]int32, 0, len(labels)+1), l.slot(""))
	for _, label := range labels {
		slots = append(slots, l.slot(label))
	}
	return slots
}

// LevelNumbers gives each row's place in Levels, or -1 if it has none. It does not need Vectors.
func (c *Category) LevelNumbers(column Cells) []int32 {
	slots, numbers := c.index().slotsOf(column.Levels), make([]int32, len(column.Codes))
	for row, code := range column.Codes {
		numbers[row] = max(slots[code+1], -1)
	}
	return numbers
}
