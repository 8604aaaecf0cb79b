package sums

import (
	"os"
	"testing"
)

func TestAdds(t *testing.T) {}

func TestCarries(t *testing.T) { t.Errorf("got %d, want 11", 5+5) }

func TestDivides(t *testing.T) { t.Skip("later") }

func TestFlaky(t *testing.T) {
	if os.Mkdir("tried", 0o700) == nil {
		t.Error("first try")
	}
}
