# The course as a site. The root Makefile includes this file.

.PHONY: book test-book

BOOK_TOOLS = $(BUILD_DIR)/book-tools

## book: write the course as a site, build/book/index.html; it needs micromamba or conda
book:
	@sh tools/book/fetch.sh "$(BOOK_TOOLS)"
	@"$(BOOK_TOOLS)/env/bin/python" -m tools.book --build-dir="$(BUILD_DIR)"

## test-book: make the book, read it in Chromium, and check the workflow that publishes it
test-book: book
	@"$(BOOK_TOOLS)/env/bin/actionlint" .github/workflows/*.yml
	@BUILD_DIR="$(BUILD_DIR)" "$(BOOK_TOOLS)/env/bin/python" -m unittest discover -s tools/book/tests -t .
