# The puzzles in docs/play, and the tests of the viewer. The root Makefile includes this file.

.PHONY: pages test-pages

## pages: make the puzzles' graphs again, from their programs
pages:
	@$(PYTHON) -m tools.pages write --build-dir="$(BUILD_DIR)"

## test-pages: check that the puzzles are fresh, and play them and a story in Chromium and Firefox
test-pages:
	@$(PYTHON) -m tools.pages check --build-dir="$(BUILD_DIR)"
	@BUILD_DIR="$(BUILD_DIR)" $(PYTHON) -m unittest discover -s tools/pages/tests -t .
	@BUILD_DIR="$(BUILD_DIR)" ENGINE=firefox $(PYTHON) -m unittest tools.pages.tests.test_play \
		tools.pages.tests.test_story
