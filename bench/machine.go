package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/redis/go-redis/v9"
)

// machine describes the hardware and the versions.
func machine(ctx context.Context) (string, error) {
	rdb := connect(endpoint.Addr)
	defer func() { _ = rdb.Close() }()
	info := rdb.InfoMap(ctx, "server")
	cpu := runtime.GOARCH
	cpus, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpus); model != nil {
		cpu = string(model[1])
	}
	parts := []string{fmt.Sprintf("%d cores of %s, %s, with %s, Redis %s, go-redis %s",
		runtime.NumCPU(), cpu, runtime.GOOS, runtime.Version(), info.Item("Server", "redis_version"), redis.Version())}
	if build, ok := debug.ReadBuildInfo(); ok {
		peer := regexp.MustCompile(`asynq|centrifuge|redis_rate|ulule/limiter`)
		for _, module := range build.Deps {
			if name := peer.FindString(module.Path); name != "" {
				parts = append(parts, name+" "+module.Version)
			}
		}
	}
	return strings.Join(parts, ", "), info.Err()
}
