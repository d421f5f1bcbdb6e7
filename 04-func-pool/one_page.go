// Lesson 04 in Go 1.25 or later: give the pool its function once, and queue only the arguments.
//
//	go run one_page.go [items] [workers]
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
)

// One goroutine calls invoke, so workers needs no lock.
type funcPool[Arg any] struct {
	function          func(Arg)
	queue             chan Arg
	capacity, workers int
	unfinished        atomic.Int64 // queued or running
	wg                sync.WaitGroup
}

func (p *funcPool[Arg]) invoke(arg Arg) {
	if int(p.unfinished.Add(1)) > p.workers && p.workers < p.capacity {
		p.workers++
		p.wg.Go(p.work)
	}
	p.queue <- arg
}

func (p *funcPool[Arg]) work() {
	for arg := range p.queue {
		p.function(arg)
		p.unfinished.Add(-1)
	}
}

func runAll(results []string, workers int, job func(int) string) {
	store := func(i int) { results[i] = job(i) }
	p := funcPool[int]{function: store, queue: make(chan int, 1024), capacity: workers}
	for i := range results {
		p.invoke(i)
	}
	close(p.queue)
	p.wg.Wait()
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

	right, peak, limit := 0, 0, workers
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
