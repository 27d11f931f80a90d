// Command bench times redkit beside its peers. docs/performance.md describes it.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"regexp"
	"runtime/pprof"
	"slices"
	"syscall"
	"time"

	"github.com/redkit/redkit/throttle"
)

var (
	only       = flag.String("run", "", "run only the rows whose name matches this `regexp`")
	onlyCase   = flag.String("case", "", "run only this use `case`: deployed, leaderboard, queue, api, chat, cache or site")
	setCallers = flag.Int("callers", 0, "time each job with `n` callers, in place of the usual rows")
	setDelay   = flag.Duration("delay", 0, "time each job with this added to each round trip, in place of the usual rows")
	existing   = flag.String("server", "", "use the Redis at this `address` (host:port or redis:// URL), in a random namespace")
	span       = flag.Duration("time", time.Second, "the length of one round")
	rounds     = flag.Int("rounds", 5, "rounds for each side; the median counts")
	asJSON     = flag.Bool("json", false, "print the results as JSON")
	pagePath   = flag.String("report", "", "rewrite the parts of this Markdown `file` that the run measures, and its chart")
	everyCall  = flag.Bool("wide", false, "time every call beside plain go-redis code, in place of the usual rows")
	profile    = flag.String("cpuprofile", "", "write a CPU profile to this `file`")
)

// A benchmark measures itself and adds the results to a sheet.
type benchmark interface {
	fmt.Stringer
	topic() topic
	run(ctx context.Context, out *sheet) error
}

// A step is a benchmark of a use case.
type step struct {
	benchmark
	useCase string
}

// plan returns the steps that the flags choose.
func plan(match *regexp.Regexp) []step {
	var steps []step
	add := func(name, title string, rows []row, figures []figure, large ...benchmark) {
		if *onlyCase != "" && *onlyCase != name {
			return
		}
		if *setCallers > 0 || *setDelay > 0 {
			rows, figures, large = reshape(rows, cmp.Or(*setCallers, 64), *setDelay), nil, nil
		}
		for _, r := range rows {
			steps = append(steps, step{r, title})
		}
		for _, f := range figures {
			steps = append(steps, step{f, title})
		}
		for _, b := range large {
			steps = append(steps, step{b, title})
		}
	}
	add("deployed", "As deployed", deployedRows(), nil)
	add("leaderboard", "Leaderboard", leaderboardRows(), []figure{itemMemory("board member", incrementing(redkitBoard))}, growth{"members", manyMembers})
	add("queue", "Queue", queueRows(), queueFigures(), growth{"jobs", manyJobs}, crowdedQueue{})
	add("api", "Rate-limited API", throttleRows(), []figure{
		itemMemory("token bucket", redkitAllow(throttle.TokenBucket(1, period, burst))),
		itemMemory("fixed window", redkitAllow(throttle.FixedWindow(burst, period))),
	})
	add("chat", "Chat room", chatwallRows(), append(chatwallFigures(), itemMemory("post, with its event", posting(redkitChat))), growth{"posts", manyPosts})
	add("cache", "Object cache", cacheRows(), []figure{itemMemory("cached object", redkitCache)})
	add("site", "Front page of a site", slices.Concat(frontPageRows(), topstoryRows(), routingRows()),
		[]figure{itemMemory("story", redkitHeadlines(0)), itemMemory("route", redkitLookup(0))}, growth{"routes", manyRoutes}, sqlPage{64}, sqlPage{1})
	return slices.DeleteFunc(steps, func(s step) bool { return !match.MatchString(s.String()) })
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, stdout io.Writer) error {
	match, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if *rounds < 1 || *span <= 0 || *setCallers < 0 || *setDelay < 0 || flag.NArg() > 0 {
		return errors.New("-rounds and -time must be positive, -callers and -delay not negative, and every argument a flag")
	}
	if *pagePath != "" {
		if err := checkPage(*pagePath); err != nil {
			return err
		}
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if *everyCall {
		if shared() || *asJSON || *onlyCase != "" || *setCallers > 0 || *setDelay > 0 {
			return errors.New("-wide does not go with -server, -json, -case, -callers or -delay")
		}
		return runWide(ctx, match, stdout)
	}
	steps := plan(match)
	if len(steps) == 0 {
		return fmt.Errorf("no row matches -case %q and -run %q; -help lists the use cases", *onlyCase, *only)
	}
	out := &sheet{Command: commandLine(), text: stdout}
	if *asJSON {
		out.text = io.Discard
	}
	if err = out.fill(ctx, steps); len(out.Rows) > 0 && *asJSON {
		err = errors.Join(err, json.NewEncoder(stdout).Encode(out))
	}
	if err == nil && *pagePath != "" {
		return out.writePage(*pagePath)
	}
	return err
}

func commandLine() string {
	line := "go run ."
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "server" { // it may hold a password
			line += " -server=..."
		} else {
			line += fmt.Sprintf(" -%s=%s", f.Name, f.Value)
		}
	})
	return line
}

// fill runs the steps, and leaves no keys behind.
func (s *sheet) fill(ctx context.Context, steps []step) (err error) {
	stop, err := openEndpoint()
	if err != nil {
		return err
	}
	defer stop()
	if s.Machine, err = machine(ctx); err != nil {
		return err
	}
	if shared() {
		log.Printf("keys are under %s and rate:%[1]s", root.Prefix())
		defer func() { err = errors.Join(err, empty(context.WithoutCancel(ctx))) }()
	}
	began := time.Now()
	for i, step := range steps {
		log.Printf("[%d/%d, %v] %s", i+1, len(steps), time.Since(began).Round(time.Second), step)
		s.useCase, s.topic = step.useCase, step.topic()
		err := step.run(ctx, s)
		if reason, ok := errors.AsType[skip](err); ok {
			s.add(entry{Name: step.String(), Skipped: string(reason)})
		} else if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	return nil
}
