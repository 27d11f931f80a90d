package e2e_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/queue"
)

// With these variables set, the test binary is a worker.
const (
	addrVariable  = "REDKIT_E2E_WORKER_ADDR"
	leaseVariable = "REDKIT_E2E_WORKER_LEASE"
)

const queueName = "e2e"

var numbered = queue.NewKind[int]("numbered")

func TestMain(m *testing.M) {
	addr := os.Getenv(addrVariable)
	if addr == "" {
		os.Exit(m.Run())
	}
	if err := work(addr); err != nil {
		log.Fatal(err)
	}
}

// work prints the number of each job that it runs, unbuffered so that a kill loses
// none. It stops when its input closes, and so does not outlive the test.
func work(addr string) error {
	lease, err := time.ParseDuration(os.Getenv(leaseVariable))
	if err != nil {
		return err
	}
	q, err := queue.New(redis.NewClient(&redis.Options{Addr: addr}), queueName, nil)
	if err != nil {
		return err
	}
	w, err := queue.NewWorker(q, &queue.WorkerOptions{Concurrency: 32, Lease: lease})
	if err != nil {
		return err
	}
	numbered.Handle(w, func(_ context.Context, job *queue.Job[int]) error {
		_, err := fmt.Println(job.Args)
		return err
	})
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	return w.Run(ctx)
}

// runWorker runs a worker process until ctx ends, and tells ran of each job. If
// life is not 0, the process gets SIGKILL once it has run so many jobs.
func runWorker(ctx context.Context, addr string, lease time.Duration, life int, ran func(job int)) (killed bool, err error) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), addrVariable+"="+addr, leaseVariable+"="+lease.String(), "GORACE=halt_on_error=1 atexit_sleep_ms=0")
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return false, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return false, err
	}
	if err := cmd.Start(); err != nil {
		return false, err
	}
	defer context.AfterFunc(ctx, func() { _ = input.Close() })()

	for lines := bufio.NewScanner(output); lines.Scan(); {
		if job, err := strconv.Atoi(lines.Text()); err == nil {
			ran(job)
		}
		if life--; life == 0 {
			killed = cmd.Process.Kill() == nil
		}
	}
	if err := cmd.Wait(); err != nil && (!killed || cmd.ProcessState.Exited()) {
		return false, err
	}
	return killed, nil
}
