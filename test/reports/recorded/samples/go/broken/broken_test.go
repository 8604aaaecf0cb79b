package broken

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(3) }
