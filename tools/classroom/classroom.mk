# The learner's loop and the instructor's tools. The root Makefile includes this file.

PYTHON ?= python3
BUILD_DIR ?= build

# make exports the variables of its command line. The recipes read them from the environment, so
# that quotes and spaces in them stay text.
CLASSROOM = $(PYTHON) -m tools.classroom --build-dir="$(BUILD_DIR)" --jobs="$$JOBS" \
	--only="$$ONLY" --answers="$$ANSWERS" --weights="$$WEIGHTS" --partial="$$PARTIAL"

.PHONY: next watch progress exercise hint solution start-over check story
.PHONY: grade handout autograder test-exercises test-classroom

## next: go to the first exercise that you have not solved
## watch: the same, and check again whenever you save
## progress: show which exercises you have solved
next watch progress:
	@$(CLASSROOM) $@

## exercise-01a: check answers/01a.hpp, which starts as a copy of the starter
exercise-%:
	@$(CLASSROOM) exercise --id="$*"

## story-01a: write a page that steps through your answer's failure
story-%:
	@$(CLASSROOM) story --id="$*"

## hint-01a: show one more hint
hint-%:
	@$(CLASSROOM) hint --id="$*"

## solution-01a: show the model answer and why it is right; asks first if you have not solved it
solution-%:
	@$(CLASSROOM) solution --id="$*"

## start-over-01a: set your answer aside, and begin again from the starter
start-over-%:
	@$(CLASSROOM) start-over --id="$*"

## check FILE=my.cpp [ARGS="3 2"]: check a C or C++ program: a file, several, or a folder
check:
	@$(CLASSROOM) check --file="$$FILE" --args="$$ARGS"

# Without an id, these list the ids.
exercise hint solution start-over story:
	@$(CLASSROOM) $@

## grade SUBMISSIONS=download.zip: score a class; takes ROSTER, ONLY, WEIGHTS and PARTIAL
## grade SUBMISSION=dir: score one student
grade:
	@$(CLASSROOM) grade --submission="$$SUBMISSION" --submissions="$$SUBMISSIONS" \
		--roster="$$ROSTER" --column="$$COLUMN" --encoding="$$ENCODING" \
		--disposable="$$DISPOSABLE"

## handout [ONLY=00]: write the students' copy, without solutions
## autograder [ONLY=core]: write the zip for Gradescope; takes WEIGHTS, PARTIAL and MINUTES
## test-exercises [ONLY="01a 02"]: prove that solutions pass, and starters and wrong answers fail
handout autograder test-exercises:
	@$(CLASSROOM) $@ --minutes="$$MINUTES"

## test-classroom: test the tools behind the exercises and the grading
test-classroom:
	@BUILD_DIR="$(BUILD_DIR)" $(PYTHON) -m unittest discover -s tools/classroom/tests -t .
