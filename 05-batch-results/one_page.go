// Lesson 05 in Go 1.25 or later: one goroutine queues a batch, and another reads the results.
//
//	go run one_page.go [items] [workers]
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
)

type result struct {
	index int
	text  string
}

func runAll(results []string, workers int, job func(int) string) {
	queued, finished := make(chan int, workers), make(chan result, workers)
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for i := range queued {
				finished <- result{i, job(i)}
			}
		})
	}
	go func() { // The producer queues the batch, and ends the stream after the last worker.
		for i := range results {
			queued <- i
		}
		close(queued)
		wg.Wait()
		close(finished)
	}()
	for r := range finished {
		results[r.index] = r.text
	}
}

func argument(n, usual, least, most int) int {
	if n >= len(os.Args) {
		return usual
	}
	number, err := strconv.Atoi(os.Args[n])
	if err != nil || number < least || number > most || len(os.Args) > 3 {
		fmt.Fprintln(os.Stderr, "Usage: one_page [items, 0 to 10000000] [workers, 1 to 1000]")
		os.Exit(2)
	}
	return number
}

func main() {
	items, workers := argument(1, 100_000, 0, 10_000_000), argument(2, 4, 1, 1000)
	results, counts := make([]string, items), make([]int, items)
	runtime.GC() // Let the collector start its own goroutines now, so that they are never counted.
	runAll(results, workers, func(i int) string {
		counts[i] = runtime.NumGoroutine() - 1 // All but main.
		return "hello: " + strconv.Itoa(i+1)
	})

	right, peak, limit := 0, 0, workers+1 // The producer is a goroutine too.
	for i, result := range results {
		if result == fmt.Sprint("hello: ", i+1) {
			right++
		}
		peak = max(peak, counts[i])
	}
	verdict := map[bool]string{true: "ok  ", false: "FAIL"}
	fmt.Printf("%s  right results: %d of %d\n", verdict[right == items], right, items)
	fmt.Printf("%s  peak goroutines: %d, limit %d\n", verdict[peak <= limit], peak, limit)
	if right != items || peak > limit {
		os.Exit(1)
	}
}
