# What `make book` fetches. fetch.sh adds two scripts from npm.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - mkdocs=1.6.1
  - mkdocs-material=9.7.6
  - markdown-it-py=4.2.0 # reads Markdown as GitHub does
  - jieba=0.42.1 # splits Chinese into words, for the search
  - nodejs=22 # for npm
  - actionlint=1.7.12
