# Each figure brings its own white background, so it reads the same on light and dark pages.
# The colours stay distinct to colour-blind readers.
set encoding utf8
svg = "set terminal svg font 'sans-serif,13' noenhanced background '#ffffff' size "
blue = "#0072b2"; orange = "#e69f00"; green = "#009e73"; grey = "#666666"
set border 3 linecolor rgb grey
set tics nomirror textcolor rgb "#222222"
set grid linecolor rgb "#dddddd" dashtype solid
set style data linespoints
set linetype 1 linecolor rgb blue linewidth 2 pointtype 7 pointsize 0.6
set linetype 2 linecolor rgb orange linewidth 2 pointtype 5 pointsize 0.6
set linetype 3 linecolor rgb green linewidth 2 pointtype 9 pointsize 0.8
