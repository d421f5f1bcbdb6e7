# $pool: capacity, seconds, peak MiB, the law's seconds. $no_pool: capacity, seconds, peak MiB
eval svg . "860,420"
set multiplot layout 1,2 title "Time for space: 100,000 jobs that sleep 10 ms"
set logscale x
set xlabel "the pool's capacity (workers)"
set xrange [90:11000]
set xtics ("100" 100, "300" 300, "1,000" 1e3, "3,000" 3e3, "10,000" 1e4)

set ylabel "total time (s)"
set logscale y
set yrange [0.1:100]
set key top right
plot $pool using 1:2 linetype 1 title "BasicPool", \
     $no_pool using 1:2 with lines linetype 2 title "no pool: a thread each", \
     $pool using 1:4 with lines linecolor rgb grey linewidth 2 dashtype 2 \
       title "items ÷ capacity × job time"

set ylabel "peak resident memory (MiB)"
unset logscale y
set yrange [0:*]; set offsets 0, 0, graph 0.05, 0
unset key
plot $pool using 1:3 linetype 1, $no_pool using 1:3 with lines linetype 2
unset multiplot
