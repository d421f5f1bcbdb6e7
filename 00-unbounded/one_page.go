// Lesson 00 in Go 1.25 or later: start a goroutine for every item, and wait for them all.
//
//	go run one_page.go [items] [workers]
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

func runAll(results []string, _ int, job func(int) string) {
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() { results[i] = job(i) }) // Each job writes only its own slot.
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
	runtime.GC() // Let the collector start its own goroutines now, so that they are never counted.
	runAll(results, workers, func(i int) string {
		time.Sleep(10 * time.Millisecond)      // The job is slow, as in the post.
		counts[i] = runtime.NumGoroutine() - 1 // All but main.
		return "hello: " + strconv.Itoa(i+1)
	})

	right, peak, limit := 0, 0, items // Nothing but the input limits the goroutines.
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
