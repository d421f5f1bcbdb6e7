# What the two languages share. __main__.py adds the language, the folders and the reading order.
site_name: pool-lessons
use_directory_urls: false
hooks: [hooks.py]
extra_css: [assets/book.css]

theme:
  name: material
  custom_dir: theme
  font: false # The reader's own fonts: the theme's are on another host.
  features: [navigation.footer, navigation.indexes, navigation.prune, content.code.copy, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Dark / 深色}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Light / 浅色}

plugins:
  - offline
  - search:
      lang: en
      separator: '[\s\u200b\-,.:;!?=()\[\]{}"/*+|#“”、。，：；！？（）]+|&[lg]t;'
      pipeline: [] # The trimmer would remove every Chinese word, and the stemmer loses "semaphore".

extra:
  alternate: true # theme/partials/alternate.html is the switch.
  polyfills: [assets/iframe-worker.js]

validation:
  nav: {omitted_files: ignore, not_found: ignore} # links.py checks the finished site.
