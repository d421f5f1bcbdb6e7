// Lesson 03 in Go 1.25 or later: keep the goroutines, and hand each one task after another.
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

type pool struct {
	tasks   chan func()   // It has no buffer, so a send needs an idle worker.
	started chan struct{} // It holds a value for each worker, and is full at the capacity.
	wg      sync.WaitGroup
}

func (p *pool) submit(task func()) {
	select {
	case p.tasks <- task: // A worker is idle now.
		return
	default:
	}
	select {
	case p.tasks <- task: // Wait for an idle worker,
	case p.started <- struct{}{}: // or for room to start one.
		p.wg.Go(func() { p.work(task) })
	}
}

func (p *pool) work(first func()) {
	first()
	for task := range p.tasks {
		task()
	}
}

func runAll(results []string, workers int, job func(int) string) {
	p := pool{tasks: make(chan func()), started: make(chan struct{}, workers)}
	for i := range results {
		p.submit(func() { results[i] = job(i) })
	}
	close(p.tasks)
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
