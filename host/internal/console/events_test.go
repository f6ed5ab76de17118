package console_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

func TestFromATaskToItsLineageAndBack(t *testing.T) {
	b, s := newBrowser(t), newSite(t, "")
	s.serve(code("ship", "1.js", `import { EventAgent } from "@fstnetwork/loc-logic-sdk";
		const event = (labelName, sourceDID, targetDID) => ({ labelName, sourceDID, targetDID });
		export const run = () => EventAgent.emit([
			...Array.from({ length: 60 }, (_, i) => event("viewed", "visitor-" + i, "home")),
			event("placed", "Ädä", "order-1"), event("paid", "Ädä", "order-1"), event("packed", "order-1", "parcel"),
			event("<b>billed\0\ud83d", "order-1", "<b>invoice"), event("delivered", "parcel", "Ädä")]);`))
	task := s.run(post("{}", "ship"))
	count := func(selector, want string) {
		t.Helper()
		b.want("document.querySelectorAll('"+selector+"').length", want)
	}

	if task.Task.Error != nil {
		t.Fatal(task.Task.Error.Stack)
	}
	b.open(s.URL + pathOf(task))
	if wantAll(t, b.text("main"), "65 emitted"); t.Failed() {
		return
	}
	b.click(`main a[href^="/events"]`)
	count("tbody tr", "50")
	count(".node", "30")
	count("main b", "0")
	s.run(post("{}", "ship"))
	b.click("a[rel=next]")
	count("tbody tr", "15")

	b.open(s.URL + "/events?words=äDÄ+paid")
	count("tbody tr", "2")
	b.click(".node rect")
	count(".node", "4")
	count(".arrow", "5")
	if *screenshots != "" {
		b.emulate(1280, "light")
		must.Do(os.WriteFile(filepath.Join(*screenshots, "events.png"), must.Get(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))), 0o600))
	}
	b.emulate(375, "dark")
	b.wantNoSidewaysScrolling()
	b.click(".label text")
	b.want("document.querySelector('h1 .status').textContent", "Complete")
}
