package numbers_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/loc-host/loc-host/engine/internal/vm/globals/numbers"
)

// exactPow gives the float64 nearest to x to the power of a number of quarters.
func exactPow(x float64, quarters int) float64 {
	const bits = 300
	root := new(big.Float).SetPrec(bits).SetFloat64(x)
	for roots := 0; roots < 2; roots++ {
		if quarters%2 == 0 {
			quarters /= 2
		} else {
			root.Sqrt(root)
		}
	}
	power := new(big.Float).SetPrec(bits).SetInt64(1)
	for range max(quarters, -quarters) {
		power.Mul(power, root)
	}
	if quarters < 0 {
		power.Quo(big.NewFloat(1), power)
	}
	nearest, _ := power.Float64()
	return nearest
}

// Node.js is no measure of the last digit here, as it changes from one version to the next.
func TestPowGivesTheNearestNumber(t *testing.T) {
	check := func(x float64, quarters int) {
		t.Helper()
		y := float64(quarters) / 4
		got := numbers.Pow(x, y)
		want := exactPow(x, quarters)
		if got != want {
			t.Errorf("Pow(%v, %v) is %v, want %v", x, y, got, want)
		}
	}
	for exponent := -307; exponent <= 308; exponent++ {
		check(10, 4*exponent)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		check(1+random.Float64()/50, 4*(random.IntN(720)-360))
		check(random.Float64()*1000, random.IntN(200)-100)
		check(-float64(1+random.IntN(40)), 4*random.IntN(40))
	}
}

func TestLog2IsExactForPowersOfTwo(t *testing.T) {
	for exponent := -1074; exponent <= 1023; exponent++ {
		power, _ := new(big.Float).SetMantExp(big.NewFloat(1), exponent).Float64()
		got := numbers.Log2(power)
		if got != float64(exponent) {
			t.Errorf("Log2(%v) is %v, want %v", power, got, exponent)
		}
	}
}
