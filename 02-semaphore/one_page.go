// Lesson 02 in Go 1.25 or later: a goroutine for every item, but it needs a permit to start.
//
//	go run one_page.go [items] [workers]
package main

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
)

func runAll(results []string, workers int, job func(int) string) {
	inUse := make(chan struct{}, workers) // Each value in it is a permit that has been taken.
	var wg sync.WaitGroup
	for i := range results {
		inUse <- struct{}{} // The loop stops here while all the permits are in use.
		wg.Go(func() {
			defer func() { <-inUse }()
			results[i] = job(i)
		})
	}
	wg.Wait()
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
	var running atomic.Int64 // A goroutine outlives its permit, so only the jobs have a limit.
	runAll(results, workers, func(i int) string {
		counts[i] = int(running.Add(1))
		defer running.Add(-1)
		return "hello: " + strconv.Itoa(i+1)
	})

	right, peak, limit := 0, 0, workers
	for i, result := range results {
		if result == fmt.Sprint("hello: ", i+1) {
			right++
		}
		peak = max(peak, counts[i])
	}
	verdict := map[bool]string{true: "ok  ", false: "FAIL"}
	fmt.Printf("%s  right results: %d of %d\n", verdict[right == items], right, items)
	fmt.Printf("%s  peak jobs: %d, limit %d\n", verdict[peak <= limit], peak, limit)
	if right != items || peak > limit {
		os.Exit(1)
	}
}
