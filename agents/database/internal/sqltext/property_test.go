package sqltext

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/agents/database/internal/dialect"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// TestMain fixes the seed, so that a failure repeats. -rapid.seed=0 picks one at random.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// hidingPlaces gives the ways in which a dialect can hold any text without its meaning anything.
func hidingPlaces(d *dialect.Dialect) []func(string) string {
	quote := func(q string) func(string) string {
		return func(text string) string { return q + strings.ReplaceAll(text, q, q+q) + q }
	}
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	places := []func(string) string{
		func(text string) string { return "-- " + strings.ReplaceAll(text, "\n", "") + "\n" },
		func(text string) string { return "/* " + strings.ReplaceAll(text, "*", "") + " */" },
	}
	switch d {
	case sqlite:
		return append(places, quote("'"), quote(`"`), quote("`"),
			func(text string) string { return "[" + strings.ReplaceAll(text, "]", "") + "]" })
	case postgres:
		return append(places, quote("'"), quote(`"`),
			func(text string) string { return "E'" + escape(text) + "'" },
			func(text string) string { return "$tag$" + text + "$tag$" })
	default:
		return append(places, quote("`"), func(text string) string { return "'" + escape(text) + "'" })
	}
}

func TestOnlyBareMarksArePlaceholders(t *testing.T) {
	awkward := rapid.StringOf(rapid.RuneFrom([]rune("?$1;'\"`\\[]()/*-#\n Eé")))
	testenv.Check(t, func(t *rapid.T) {
		syntax := rapid.SampledFrom([]*dialect.Dialect{sqlite, postgres, mysql}).Draw(t, "syntax")
		sql, want, count := "SELECT", "SELECT", 0
		for _, isMark := range rapid.SliceOf(rapid.Bool()).Draw(t, "parts") {
			part, sent := "?", "?"
			if !isMark {
				part = rapid.SampledFrom(hidingPlaces(syntax)).Draw(t, "place")(awkward.Draw(t, "text"))
				sent = part
			} else if count++; syntax == postgres {
				sent = fmt.Sprint("$", count)
			}
			sql, want = sql+" "+part, want+" "+sent
		}
		statements := Parse(syntax, "SELECT 1;"+sql)
		if len(statements) != 2 {
			t.Fatalf("%q is %d statements", sql, len(statements)-1)
		}
		if got, n := statements[1].Placeholders(true); got != want || n != count {
			t.Fatalf("got %q with %d placeholders, want %q with %d", got, n, want, count)
		}
	})
}

// FuzzParse checks that any text can be read, that splitting it loses no token, and that numbering
// the placeholders leaves no ? and changes no other token.
func FuzzParse(f *testing.F) {
	for _, sql := range []string{
		"SELECT '?', \"?\", `?`, [?], ? -- ?\n; /* /* ? */ ? */ $a$ ? $a$ E'\\'?' LIMIT?OFFSET?",
		"CREATE TRIGGER t BEGIN SELECT ?1; END; CREATE FUNCTION f() BEGIN ATOMIC SELECT $1; END",
		"/*!50000 SET @@autocommit = 1 */; ((", "'", "$", "/*", "?$",
	} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for _, syntax := range []*dialect.Dialect{sqlite, postgres, mysql} {
			kept := 0
			for _, statement := range Parse(syntax, sql) {
				kept += significant(statement.tokens)
				checkPlaceholders(t, syntax, statement)
				statement.Targets()
			}
			if want := significant((scanner{&syntax.Text}).scan(sql)); kept != want {
				t.Errorf("%+v: the statements have %d tokens, want %d", syntax, kept, want)
			}
		}
	})
}

func significant(all tokens) (count int) {
	for _, token := range all {
		if token.text != ";" {
			count++
		}
	}
	return count
}

func checkPlaceholders(t *testing.T, syntax *dialect.Dialect, statement Statement) {
	text, count := statement.Placeholders(true)
	if syntax != postgres || statement.tokens.hasKind(numbered) {
		if text != statement.Text {
			t.Errorf("%q became %q", statement.Text, text)
		}
		return
	}
	after, marks := scanner{&syntax.Text}.scan(text), 0
	for i, before := range statement.tokens {
		want := before.text
		if before.kind == mark {
			marks++
			want = fmt.Sprint("$", marks)
		}
		if len(after) != len(statement.tokens) || after[i].text != want {
			t.Fatalf("%q became %q", statement.Text, text)
		}
	}
	if count != marks {
		t.Errorf("%q has %d placeholders, want %d", statement.Text, count, marks)
	}
}
