// Built together with a lesson's one_page.go, this measures the page's runAll for `make compare`.
// It takes the flags and prints the JSON of a lesson's C++ program, as far as compare needs them.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// The page has a main of its own, which must never start. The measuring needs a new goroutine,
// because this one is locked to its thread during init, and would be slow to wake.
func init() {
	go func() { os.Exit(measure()) }()
	select {}
}

func measure() int {
	items := flag.Int("items", 1, "how many items")
	workers := flag.Int("workers", 1, "how many jobs may run at once")
	work := flag.Duration("work", 0, "each job also sleeps this long")
	flag.String("variant", "", "ignored: a page has one")
	flag.Bool("json", true, "ignored: it always prints JSON")
	flag.Parse()

	inputs, results := make([]string, *items), make([]string, *items)
	for i := range inputs {
		inputs[i] = strconv.Itoa(i + 1)
	}
	const sampleEvery = 16 // Counting goroutines would add much to the bare job.
	goroutines := make([]int, *items/sampleEvery+1)

	cpuBefore, start := cpuTime(), time.Now()
	runAll(results, *workers, func(i int) string {
		time.Sleep(*work)
		if i%sampleEvery == 0 {
			goroutines[i/sampleEvery] = runtime.NumGoroutine() - 1 // All but the one in init.
		}
		return "hello: " + inputs[i]
	})
	elapsed, cpu := time.Since(start), cpuTime()-cpuBefore

	threads, _ := runtime.ThreadCreateProfile(nil)
	json.NewEncoder(os.Stdout).Encode(map[string]any{
		"items":        *items,
		"seconds":      elapsed.Seconds(),
		"ns_per_item":  float64(elapsed) / float64(*items),
		"cpu_seconds":  cpu.Seconds(),
		"peak_threads": slices.Max(goroutines),
		"threads_used": threads,
		"peak_rss_kib": peakMemoryKiB(),
	})
	for i, result := range results {
		if result != fmt.Sprint("hello: ", i+1) {
			return 1
		}
	}
	return 0
}

func usage() (used syscall.Rusage) {
	syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return used
}

func cpuTime() time.Duration {
	used := usage()
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func peakMemoryKiB() (kib int) {
	if runtime.GOOS == "darwin" {
		return int(usage().Maxrss / 1024) // A Mac gives it in bytes.
	}
	// On Linux, Maxrss starts from the size of the program that launched this one.
	status, _ := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Sscan(peak, &kib)
	return kib
}
