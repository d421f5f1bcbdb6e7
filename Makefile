# A thin front for CMake. `make help` prints the lines that start with ##.

BUILD_DIR ?= build
PREFIX ?= /usr/local
PYTHON ?= python3
CMAKE_FLAGS ?=

LESSONS := $(sort $(wildcard [0-9][0-9]-*))

# "03", "3" and "03-reusable-pool" all name the same lesson.
lesson = $(or $(firstword $(filter $1 $1-% 0$1-%,$(LESSONS))),\
	$(error There is no lesson $1. The lessons are $(LESSONS)))
number = $(firstword $(subst -, ,$(call lesson,$1)))

BUILD = sh common/cmake/build.sh "$(BUILD_DIR)" "$(CMAKE_FLAGS)"
BUILD_TESTS = sh common/cmake/build.sh "$(BUILD_DIR)" "$(CMAKE_FLAGS) -DPOOLS_TESTS=ON"
CTEST = ctest --output-on-failure --no-tests=error --no-label-summary \
	--parallel "$${JOBS:-$$(getconf _NPROCESSORS_ONLN)}"

# Targets share one build folder, and runs must not disturb each other's timing. Each target's own
# build still uses every core.
.NOTPARALLEL:
.PHONY: cksum help build run-all test test-schedules test-sanitizers soak lint format clean
.PHONY: compare bench figures install package test-package test-one-pages test-docs
.PHONY: test-go test-platforms

help:
	@awk -F': ' '/^## / { printf "make %-34s %s\n", substr($$1, 4), \
		substr($$0, length($$1) + 3) }' $(MAKEFILE_LIST)

## one-page-03 [ARGS="1000000 8"]: build and run a lesson's one_page.cpp, with [items] [workers]
one-page-%:
	@mkdir -p "$(BUILD_DIR)/one-page"
	@$(CXX) -std=c++20 -O2 -pthread -Wall -Wextra $(CXXFLAGS) $(call lesson,$*)/one_page.cpp \
		-o "$(BUILD_DIR)/one-page/$(call number,$*)"
	@"$(BUILD_DIR)/one-page/$(call number,$*)" $(ARGS)

## run-03 [ARGS="--items 1M"]: build one lesson and run it; ARGS=--help lists its flags
run-%:
	@$(BUILD) $(call lesson,$*)
	@"$(BUILD_DIR)/bin/$(call lesson,$*)" $(ARGS)

## run-all [ARGS=...]: run all seven
run-all: build
	@worst=0; for lesson in $(LESSONS); do \
		"$(BUILD_DIR)/bin/$$lesson" $(ARGS) || worst=$$?; echo >&2; \
	done; exit $$worst

## cksum ARGS=folder: lesson 05's example, a checksum of every file in the folder
cksum:
	@$(BUILD) cksum-example
	@"$(BUILD_DIR)/examples/cksum" $(ARGS)

## build: build the seven programs, into build/bin
build:
	@$(BUILD) all

## test: build and run the tests, fetching doctest if it is missing
test:
	@$(BUILD_TESTS) tests-all
	@$(CTEST) --test-dir "$(BUILD_DIR)"

## test-03: the tests of one lesson
test-%:
	@$(BUILD_TESTS) tests-$(call number,$*)
	@$(CTEST) --test-dir "$(BUILD_DIR)" -L '^$(call number,$*)$$'

## test-schedules [SEED=n TEST=name]: the scheduler's tests alone, or one schedule again
test-schedules:
	@$(BUILD_TESTS) tests-schedules
	@$(CTEST) --test-dir "$(BUILD_DIR)" -L schedules

## test-sanitizers: the tests under TSan, then under ASan with UBSan
# TSan cannot start where the kernel spreads addresses very widely; setarch -R turns that off.
test-sanitizers:
	@set -e; for sanitizer in thread address,undefined; do \
		dir="$(BUILD_DIR)/$${sanitizer%,*}-sanitizer"; \
		sh common/cmake/build.sh "$$dir" "$(CMAKE_FLAGS) -DPOOLS_TESTS=ON \
			-DCMAKE_BUILD_TYPE=None -DPOOLS_SANITIZE=$$sanitizer" tests-all; \
		$$(setarch -R true 2>/dev/null && echo setarch -R) $(CTEST) --test-dir "$$dir" \
			$$([ $$sanitizer != thread ] || echo -LE schedules); \
	done

## soak: the long stress run, over a million schedules and 10M tasks a pool
soak:
	@$(BUILD_TESTS) tests-all
	@sh tools/checks/soak.sh "$(BUILD_DIR)"

## compare: every variant side by side, and the Go pages if Go is installed
compare: build
	@$(PYTHON) -m tools.bench.compare --build-dir="$(BUILD_DIR)"

## bench: our pools against oneTBB, Asio and moodycamel
## figures: draw the plots in docs/figures again
bench figures:
	@sh common/cmake/build.sh "$(BUILD_DIR)" "$(CMAKE_FLAGS) -DPOOLS_BENCH=ON" all
	@$(PYTHON) -m tools.bench.$@ --build-dir="$(BUILD_DIR)" $(ARGS)

include tools/classroom/classroom.mk
include tools/pages/pages.mk
include tools/book/book.mk

## install PREFIX=dir: install the programs, the headers and the CMake package
install: build
	@cmake --install "$(BUILD_DIR)" --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

## package: the same, as build/pool-lessons-*.tar.gz
package: build
	@cd "$(BUILD_DIR)" && cpack

## test-package: use the install, the archive and a git URL from another project
test-package:
	@sh tools/checks/package.sh "$(BUILD_DIR)"

## test-one-pages: build each one_page.cpp alone, run it, and break it
test-one-pages:
	@$(PYTHON) -m unittest tools.checks.tests.test_one_pages

## test-go: the same for each one_page.go, with the race detector, gofmt and go vet
test-go:
	@$(PYTHON) -m unittest tools.checks.tests.test_go_pages

## test-platforms [ARGS=windows]: other compilers and systems; it installs nothing
test-platforms:
	@sh tools/checks/platforms.sh "$(BUILD_DIR)" $(ARGS)

## test-docs: check the docs' links, code samples and translations
test-docs:
	@$(PYTHON) -m unittest -q tools.checks.tests.test_docs
	@$(PYTHON) tools/checks/docs.py "$$(sh common/cmake/find_doctest.sh "$(BUILD_DIR)")"

## lint: check all code with clang-format, clang-tidy, shellcheck, flake8 and mypy
## format: apply clang-format
lint format:
	@sh tools/checks/lint.sh $@ "$(BUILD_DIR)"

## clean: remove what can be built again; answers and grades stay
clean:
	@sh common/cmake/clean.sh "$(BUILD_DIR)"
