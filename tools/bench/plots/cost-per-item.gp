# $times: label, median, fastest, slowest, 1 if ours, the median as text
eval svg . "860,520"
set title "Time an item: the bare job on 2 workers (shorter is better)"
set xlabel "the median, on a log scale; the line spans all the runs"
set logscale x
set xrange [10:200000]
set xtics ("10 ns" 10, "100 ns" 100, "1 µs" 1e3, "10 µs" 1e4, "100 µs" 1e5)
set yrange [|$times| - 0.4:-0.6]
set ytics scale 0
set grid noytics
set key top right
set style fill solid noborder
plot $times using 2:0:(10):2:($0 - 0.35):($0 + 0.35):ytic(1) with boxxyerror \
       linecolor rgb orange title "peers", \
     $times using 2:0:(10):($5 == 1 ? $2 : NaN):($0 - 0.35):($0 + 0.35) with boxxyerror \
       linecolor rgb blue title "pool-lessons", \
     $times using 3:0:($4 - $3):(0) with vectors nohead linecolor rgb "#222222" notitle, \
     $times using 4:0:6 with labels left offset 0.5,0 notitle
