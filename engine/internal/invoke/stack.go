package invoke

// GrowStack gives a new goroutine the stack that goja or a driver needs, at once and while there is nothing on
// it to move. Doubling it again and again from deep inside them is a thirtieth of a small task's time.
func GrowStack() { touchStack(0) }

//go:noinline
func touchStack(i int) byte {
	var room [24 << 10]byte
	return room[i]
}
