.PHONY: test ci long bench release

test:
	go test ./...

ci:
	bash .ci/run

# The slow checks at their full size. They take about an hour on two cores.
long:
	bash .ci/install
	bash test/bridge/homeassistant/install
	MYCELIUM_TEST_EXTERNAL=1 MYCELIUM_TEST_LONG=1 go test -timeout 3h ./...

# Speed at three sizes, beside FTS5 and the peers. docs/benchmarks.md has the others.
bench:
	bash bench/install-peers
	go run ./bench speed -messages 1000,10000,100000,1000000 -peers .cache/peers
	for size in 10000 100000 1000000; do go run ./bench meaning -messages $$size || exit; done

release:
	go run ./tools/release $(if $(VERSION),-version $(VERSION))
