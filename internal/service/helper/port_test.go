package helper

import "testing"

// Without reservations, two of so many would be the same in all but one of 10,000 tries.
func TestNoReservedPortIsGivenOutTwice(t *testing.T) {
	given := map[int]bool{}
	for range 310 {
		port, release, err := TakePort(0)
		if err != nil || given[port] {
			t.Fatalf("got port %d after %d others, and %v", port, len(given), err)
		}
		t.Cleanup(release)
		given[port] = true
	}
}
