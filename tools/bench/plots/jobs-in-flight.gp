# $threads, $pool, $coroutines: jobs in flight, peak threads, peak MiB
eval svg . "860,400"
set multiplot layout 1,2 title "What it costs to hold many jobs at once"
set logscale xy
set xlabel "jobs in flight (accepted and unfinished)"
set xrange [8:1.2e6]
set xtics ("10" 10, "100" 100, "1k" 1e3, "10k" 1e4, "100k" 1e5, "1M" 1e6)

set ylabel "peak threads"
set yrange [1:1e6]
set ytics ("1" 1, "10" 10, "100" 100, "1k" 1e3, "10k" 1e4)
set key top left Left reverse
plot $threads using 1:2 linetype 2 title "a thread each (to 8,000)", \
     $pool using 1:2 linetype 1 title "a pool of 16 with a queue", \
     $coroutines using 1:2 linetype 3 title "coroutines on 2 threads"

set ylabel "peak resident memory (MiB)"
set yrange [1:1000]
unset key
plot $threads using 1:3 linetype 2, $pool using 1:3 linetype 1, $coroutines using 1:3 linetype 3
unset multiplot
