.PHONY: test ci long fuzz bench release

test:
	go test ./...

ci:
	bash .ci/run

# The slow checks at their full size. The soak alone takes ten minutes.
long:
	bash .ci/install
	bash test/bridge/homeassistant/install
	MYCELIUM_TEST_EXTERNAL=1 MYCELIUM_TEST_LONG=1 go test -timeout 3h -skip TestSoak ./...
	go test -race -short -timeout 1h ./...
	MYCELIUM_TEST_LONG=1 go test -race -timeout 1h -run TestSoak ./test/faults

# Every fuzz target in turn. Left to minimise what it finds, the fuzzer spends its time on that.
FUZZTIME ?= 30s
fuzz:
	git grep -o '^func Fuzz[A-Za-z0-9]*' -- '*_test.go' | sed 's|/[^/]*:func | |' | while read -r package name; do \
		go test ./$$package -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5x || exit; \
	done

# Speed and recall on real chats. docs/benchmarks.md says what the three files are, and has the other benchmarks.
CHATS ?= .
bench:
	go run ./bench speed -text $(CHATS)/locomo.json -messages 100000,1000000
	go run ./bench speed -text $(CHATS)/500K.json -messages 30000,300000
	go run ./bench recall $(addprefix $(CHATS)/,100K.json 500K.json locomo.json)
	for size in 100000 1000000; do go run ./bench meaning -real 10000 -messages $$size || exit; done

release:
	go run ./tools/release $(if $(VERSION),-version $(VERSION))
