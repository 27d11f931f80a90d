package e2e_test

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/dashboard"
)

// openBrowser starts headless Chromium. chromedp's defaults turn off background
// networking, and turn off the sandbox only for root.
func openBrowser(t *testing.T) context.Context {
	t.Helper()
	chosen := os.Getenv("REDKIT_TEST_BROWSER")
	path, err := exec.LookPath(cmp.Or(chosen, "chromium"))
	if err != nil && chosen == "" && os.Getenv("CI") != "true" {
		t.Skip("install chromium, or set REDKIT_TEST_BROWSER")
	}
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WindowSize(1200, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-domain-reliability", true),
		chromedp.Flag("no-pings", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func TestDashboardInABrowser(t *testing.T) {
	const payload = `<script>document.title = "ran"</script>`
	ctx, env := openBrowser(t), testenv.Real(t)
	q, err := queue.New(env.Client, "mail", nil)
	require.NoError(t, err)
	send := queue.NewKind[[]byte]("send", queue.ForTenant("acme & co"))
	add := func() string {
		job, err := send.Enqueue(ctx, q, []byte(payload))
		require.NoError(t, err)
		return job.ID
	}
	id := add()
	w, err := queue.NewWorker(q, &queue.WorkerOptions{Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	send.Handle(w, func(context.Context, *queue.Job[[]byte]) error { return queue.Permanent(errors.New("mailbox full")) })
	_, err = w.Drain(ctx)
	require.NoError(t, err)

	h, err := dashboard.New(func(*http.Request) bool { return true }, nil, q)
	require.NoError(t, err)
	server := httptest.NewServer(http.StripPrefix("/admin/jobs", h))
	defer server.Close()

	load := func(step chromedp.Action[chromedp.Void]) {
		t.Helper()
		response, err := chromedp.RunResponse(ctx, step)
		require.NoError(t, err)
		require.EqualValues(t, http.StatusOK, response.Status)
	}
	eval := func(expression string) string {
		t.Helper()
		value, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")"))
		require.NoError(t, err)
		return value
	}
	waitFor := func(condition string) {
		t.Helper()
		require.Eventually(t, func() bool { return eval(condition) == "true" }, time.Minute, 50*time.Millisecond, condition)
	}

	load(chromedp.Navigate(server.URL + "/admin/jobs"))
	assert.Equal(t, "grid", eval(`getComputedStyle(document.querySelector(".tabs")).display`), "the policy allows the style")
	load(chromedp.Click(`//a[span="dead"]`))
	assert.Contains(t, eval(`document.body.innerText`), "mailbox full")
	load(chromedp.Click(`//a[code="` + id + `"]`))
	assert.Equal(t, payload, eval(`document.getElementById("payload").innerText`))
	assert.Contains(t, eval(`document.title`), id)

	load(chromedp.Click(`//button[.="Retry"]`))
	job, err := q.Get(ctx, id)
	require.NoError(t, err)
	assert.Equal(t, queue.Ready, job.State)

	// The rest is by keyboard, and a refresh comes between focusing and pressing.
	load(chromedp.SendKeys(`//input[@name="find"]`, "acme & co"+kb.Enter))
	require.NoError(t, chromedp.Do(ctx, chromedp.Focus(`//button[.="Pause tenant"]`)))
	eval(`window.held = document.activeElement`)
	add()
	waitFor(`document.querySelector(".tabs b").innerText === "2"`)
	assert.Equal(t, "true", eval(`document.activeElement === held`))
	load(chromedp.KeyEvent(kb.Enter))
	tenant, err := q.Tenant("acme & co").Stats(ctx)
	require.NoError(t, err)
	assert.True(t, tenant.Paused)

	// The focus does not slide to another job when its own goes away.
	require.NoError(t, chromedp.Do(ctx, chromedp.Focus(`//a[code="`+id+`"]`)))
	require.NoError(t, q.Cancel(ctx, id))
	eval(`document.dispatchEvent(new Event("visibilitychange"))`)
	waitFor(`document.getElementById("stale").innerText.includes("focused item is gone")`)
	assert.Contains(t, eval(`document.activeElement.innerText`), id)
}
